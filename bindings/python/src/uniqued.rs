//! What `Type` and `Attribute` have in common. Each is a base class that holds a context and a
//! handle, with empty subclasses for the builtin kinds.

/// Defines the base class `$base`.
macro_rules! uniqued {
    ($(#[$meta:meta])* $base:ident, $noun:literal, $cast_from:ident, $parse:path) => {
        $(#[$meta])*
        #[pyclass(frozen, subclass, module = "dialect_registry.ir")]
        pub(crate) struct $base {
            #[pyo3(get)]
            pub(crate) context: Py<Context>,
            pub(crate) raw: lib::$base<'static>,
        }
        $crate::objects::holds_context!($base, |this| &this.context);

        impl $base {
            /// `raw`, as an instance of the most specific class, or what a caster makes of that.
            /// A caster may do anything, so no module must be borrowed meanwhile.
            #[inline]
            pub(crate) fn wrap<'py>(
                py: Python<'py>,
                context: &Py<Context>,
                raw: lib::$base<'static>,
            ) -> PyResult<Object<'py>> {
                use $crate::typeid::{Family, TYPE_CASTERS, import_casters};

                let object = Self::wrap_uncast(py, context, raw)?;
                if let Kind::Dialect { name, .. } = raw.kind() {
                    import_casters(py, name.as_str())?;
                }
                match TYPE_CASTERS.is_used() {
                    true => TYPE_CASTERS.apply(Family::$base, raw.name().as_str(), object),
                    false => Ok(object),
                }
            }

            #[inline]
            pub(crate) fn wrap_uncast<'py>(
                py: Python<'py>,
                context: &Py<Context>,
                raw: lib::$base<'static>,
            ) -> PyResult<Object<'py>> {
                context.get().check(raw.context(), $noun)?;
                Self { context: context.clone_ref(py), raw }.downcast(py)
            }

            /// The outcome of a constructor. It is not cast, so casters may call constructors.
            #[inline]
            pub(crate) fn made<'py>(
                py: Python<'py>,
                context: &Py<Context>,
                raw: lib::Result<lib::$base<'static>>,
            ) -> PyResult<Object<'py>> {
                let message = concat!("Invalid ", $noun);
                let raw = raw.map_err(|error| $crate::diagnostics::mlir_error(py, context, message, vec![error.into()]))?;
                Self::wrap_uncast(py, context, raw)
            }

            /// Makes one in the given context, or else the thread's.
            #[inline]
            pub(crate) fn make(
                py: Python<'_>,
                context: Option<Py<Context>>,
                make: impl FnOnce(&'static lib::Context) -> lib::Result<lib::$base<'static>>,
            ) -> PyResult<Object<'_>> {
                let context = $crate::context::defaults::context(py, context)?;
                Self::made(py, &context, make(context.get().raw()))
            }

            /// The handle in `object`, which must be of `context`: then it outlives `object`.
            #[inline]
            pub(crate) fn in_context(context: &Py<Context>, object: &Object<'_>) -> PyResult<lib::$base<'static>> {
                let raw = object.cast::<Self>()?.get().raw;
                context.get().check(raw.context(), $noun).map(|()| raw)
            }

            /// A copy for the class `name`, whose test gave `fits`.
            fn cast(&self, py: Python<'_>, fits: bool, name: &str) -> PyResult<Self> {
                match fits {
                    true => Ok(Self::new(py, self)),
                    false => Err(pyo3::exceptions::PyValueError::new_err(format!(
                        "Cannot cast {} to {name} (from {}({}))", $noun, stringify!($base), self.raw
                    ))),
                }
            }
        }

        #[pymethods]
        impl $base {
            #[new]
            fn new(py: Python<'_>, $cast_from: &Self) -> Self {
                Self { context: $cast_from.context.clone_ref(py), raw: $cast_from.raw }
            }

            #[staticmethod]
            #[pyo3(signature = (asm, context=None))]
            fn parse<'py>(py: Python<'py>, asm: &str, context: Option<Py<Context>>) -> PyResult<Object<'py>> {
                let context = $crate::context::defaults::context(py, context)?;
                // As in MLIR, a short text is its own file name.
                let source = lib::Source::new(if asm.len() <= 200 { asm } else { "-" }, asm);
                Self::wrap(py, &context, Context::parsed(&context, py, $noun, |raw| $parse(raw, source))?)
            }

            #[getter]
            fn typeid(&self) -> $crate::typeid::TypeID {
                $crate::typeid::TypeID::new($crate::typeid::Family::$base, self.raw.name().as_str())
            }

            #[classattr]
            fn static_typeid() -> $crate::typeid::StaticTypeID {
                $crate::typeid::StaticTypeID($crate::typeid::Family::$base)
            }

            fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
                Self::wrap(py, &self.context, self.raw)
            }

            fn dump(slf: &Bound<'_, Self>) -> PyResult<()> {
                $crate::objects::dump(slf)
            }

            fn __eq__(&self, other: &Self) -> bool {
                self.raw == other.raw
            }

            fn __hash__(&self) -> u64 {
                $crate::objects::hash_of(self.raw)
            }

            fn __str__(&self, py: Python<'_>) -> String {
                py.detach(|| self.raw.to_string())
            }

            fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
                $crate::objects::labelled(slf, slf.get().raw)
            }
        }
    };
}
pub(crate) use uniqued;

/// Defines subclasses of `$base`, each with its parent, its name in `builtin` if it stands for one
/// kind, and the pattern that its kind matches. Where several match, a handle gets the first.
macro_rules! kinds {
    ($base:ident, $name_key:ident; $($(#[$meta:meta])* $class:ident($parent:ident $(, $name:literal)?) = $pattern:pat $(if $guard:expr)?,)*) => {
        impl $base {
            #[inline]
            fn downcast(self, py: Python<'_>) -> PyResult<Object<'_>> {
                #[allow(unreachable_patterns, reason = "some classes are only ever parents")]
                match self.raw.kind() {
                    $($pattern $(if $guard)? => Ok(Bound::new(py, $class::around(self))?.into_any()),)*
                    _ => Ok(Bound::new(py, self)?.into_any()),
                }
            }

            #[inline]
            fn around(self) -> PyClassInitializer<Self> {
                self.into()
            }
        }

        pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $crate::objects::add_classes!(module; $base, $($class),*);
            Ok(())
        }

        $(
            $(#[$meta])*
            #[pyclass(frozen, subclass, extends = $parent, module = "dialect_registry.ir")]
            pub(crate) struct $class;

            impl $class {
                #[inline]
                fn around(base: $base) -> PyClassInitializer<Self> {
                    $parent::around(base).add_subclass(Self)
                }

                /// The part of an instance that holds the handle.
                #[allow(dead_code, reason = "some classes have no methods of their own")]
                #[inline]
                pub(crate) fn base<'a>(slf: &'a Bound<'_, Self>) -> &'a $base {
                    slf.cast::<$base>().expect("it is a subclass").get()
                }
            }

            #[pymethods]
            impl $class {
                #[new]
                fn new(py: Python<'_>, cast_from: &$base) -> PyResult<PyClassInitializer<Self>> {
                    Ok(Self::around(cast_from.cast(py, Self::isinstance(cast_from), stringify!($class))?))
                }

                $(
                    #[classattr]
                    fn $name_key() -> &'static str {
                        concat!("builtin.", $name)
                    }
                )?

                #[staticmethod]
                fn isinstance(other: &$base) -> bool {
                    matches!(other.raw.kind(), $pattern $(if $guard)?)
                }
            }
        )*
    };
}
pub(crate) use kinds;

/// Takes apart the handle of `$slf`, an instance of the class whose kind is `$pattern`.
macro_rules! parts {
    ($base:ident, $pattern:pat = $slf:ident) => {
        let $base = Self::base($slf);
        let $pattern = $base.raw.kind() else { return Err($crate::uniqued::wrong_class()) };
    };
}
pub(crate) use parts;

/// Python lets a program assign to `__class__`, so a class is no proof of a kind.
#[cold]
pub(crate) fn wrong_class() -> pyo3::PyErr {
    pyo3::exceptions::PyTypeError::new_err("the object's class does not match what it holds")
}
