//! Affine expressions, maps and integer sets.

mod expr;
mod map;
mod set;

use dialect_registry as lib;
use pyo3::prelude::*;

pub(crate) use self::map::AffineMap;
use crate::objects::add_classes;

/// Gives a class that holds an attribute, `$keyword<text>`, what maps and sets have in common.
macro_rules! held_in_attribute {
    ($class:ident, $attribute:ident, $parameter:ident, $keyword:literal) => {
        $crate::objects::holds_context!($class, |this| &this.context);

        #[pymethods]
        impl $class {
            #[getter]
            fn n_dims(&self) -> PyResult<u32> {
                Ok(self.parts()?.dims)
            }

            #[getter]
            fn n_symbols(&self) -> PyResult<u32> {
                Ok(self.parts()?.symbols)
            }

            #[getter]
            fn n_inputs(&self) -> PyResult<u32> {
                Ok(self.n_dims()? + self.n_symbols()?)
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

            fn __str__(&self) -> String {
                super::between_brackets(self.raw, $keyword)
            }

            fn __repr__(&self) -> String {
                format!("{}({})", stringify!($class), self.__str__())
            }
        }

        #[pymethods]
        impl $attribute {
            #[staticmethod]
            fn get<'py>(py: Python<'py>, $parameter: &$class) -> PyResult<Object<'py>> {
                Attribute::wrap_uncast(py, &$parameter.context, $parameter.raw)
            }

            #[getter]
            fn value(slf: &Bound<'_, Self>) -> $class {
                let base = slf.as_super().get();
                $class { context: base.context.clone_ref(slf.py()), raw: base.raw }
            }
        }
    };
}
use held_in_attribute;

fn between_brackets(attribute: lib::Attribute<'_>, keyword: &str) -> String {
    let text = attribute.to_string();
    let inner =
        text.strip_prefix(keyword).and_then(|rest| rest.strip_prefix('<')?.strip_suffix('>'));
    inner.unwrap_or(&text).to_owned()
}

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; AffineMap, set::IntegerSet, set::IntegerSetConstraint);
    expr::add_to(module)
}
