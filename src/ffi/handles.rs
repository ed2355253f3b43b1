//! Handles to a context and to what it interns. Each is the one word that the Rust handle is.

use std::ffi::c_void;
use std::mem::transmute;

use smallvec::SmallVec;

use super::{Argument, Failure, IntoC, Outcome, items, misuse, report_to};
use crate::{
    Attribute, Context, Diagnostic, Dictionary, LoadedDialect, Location, NamedAttribute,
    StringAttr, Type, c_structs,
};

c_structs!(
    /// A context. Every call on it is safe from any thread.
    pub struct MlirContext {
        pub ptr: *mut c_void,
    }

    /// A dialect that a context has loaded. The context owns it.
    pub struct MlirDialect {
        pub ptr: *mut c_void,
    }

    /// A type. Its context owns it.
    pub struct MlirType {
        pub ptr: *const c_void,
    }

    /// An attribute. Its context owns it.
    pub struct MlirAttribute {
        pub ptr: *const c_void,
    }

    /// An interned string. Its context owns it.
    pub struct MlirIdentifier {
        pub ptr: *const c_void,
    }

    /// A place in the source. Its context owns it.
    pub struct MlirLocation {
        pub ptr: *const c_void,
    }

    /// An attribute under a name.
    pub struct MlirNamedAttribute {
        pub name: MlirIdentifier,
        pub attribute: MlirAttribute,
    }
);

/// A C handle, and what it stands for.
pub trait Handle: Copy {
    /// The Rust side, with its lifetimes erased.
    type Target;
    /// What messages call it.
    const WHAT: &str;

    /// What it stands for, unless it is null.
    unsafe fn optional(self) -> Option<Self::Target>;

    /// What it stands for.
    #[inline]
    unsafe fn get(self) -> Outcome<Self::Target> {
        // SAFETY: the C API's contract.
        unsafe { self.optional() }.ok_or_else(|| absent(Self::WHAT))
    }
}

/// The failure of a handle that stands for nothing.
#[cold]
#[inline(never)]
pub fn absent(what: &str) -> Failure {
    misuse(format_args!("the {what} is null or no longer exists"))
}

/// What each of a list of handles stands for.
#[inline]
pub unsafe fn each<H: Handle>(first: *const H, count: isize) -> Outcome<SmallVec<[H::Target; 8]>> {
    let mut all = SmallVec::new();
    // SAFETY: the C API's contract.
    for handle in unsafe { items(first, count) }? {
        // SAFETY: as above.
        all.push(unsafe { handle.get() }?);
    }
    Ok(all)
}

impl MlirContext {
    /// The context, borrowed for as long as the handle is.
    #[inline]
    pub unsafe fn get(&self) -> Outcome<&Context> {
        // SAFETY: the C API's contract.
        unsafe { self.optional() }.ok_or_else(|| absent("context"))
    }

    /// Like [`get`](Self::get), for a handle that may be null.
    #[inline]
    pub unsafe fn optional(&self) -> Option<&Context> {
        // SAFETY: a `Context` is transparently this word, and a reference does not drop it.
        (!self.ptr.is_null()).then(|| unsafe { &*(&raw const self.ptr).cast() })
    }

    /// Takes back a context that was given to C.
    pub unsafe fn into_owned(self) -> Option<Context> {
        // SAFETY: a `Context` is transparently this word, and is not null.
        (!self.ptr.is_null()).then(|| unsafe { transmute::<*mut c_void, Context>(self.ptr) })
    }
}

impl IntoC<MlirContext> for &Context {
    #[inline]
    fn into_c(self) -> MlirContext {
        // SAFETY: a `Context` is transparently one pointer.
        MlirContext { ptr: unsafe { std::ptr::from_ref(self).cast::<*mut c_void>().read() } }
    }
}

impl IntoC<MlirContext> for Context {
    #[inline]
    fn into_c(self) -> MlirContext {
        (&*std::mem::ManuallyDrop::new(self)).into_c()
    }
}

impl Argument for MlirContext {
    unsafe fn report(self, pending: &mut Option<Diagnostic>) {
        // SAFETY: the C API's contract.
        report_to(unsafe { self.optional() }, pending);
    }
}

macro_rules! interned {
    ($handle:ident, $target:ident, $what:literal, $from_word:expr, $to_word:expr) => {
        impl Handle for $handle {
            type Target = $target<'static>;
            const WHAT: &str = $what;

            #[inline]
            #[allow(clippy::missing_transmute_annotations)]
            unsafe fn optional(self) -> Option<Self::Target> {
                // SAFETY: the word came from `into_c`, and what it wraps is one reference.
                (!self.ptr.is_null()).then(|| $from_word(unsafe { transmute(self.ptr) }))?
            }
        }

        impl IntoC<$handle> for $target<'_> {
            #[inline]
            #[allow(clippy::missing_transmute_annotations)]
            fn into_c(self) -> $handle {
                // SAFETY: it is one reference.
                $handle { ptr: unsafe { transmute($to_word(self)) } }
            }
        }

        impl IntoC<$handle> for Option<$target<'_>> {
            #[inline]
            fn into_c(self) -> $handle {
                self.map($target::into_c).unwrap_or_default()
            }
        }

        impl Argument for $handle {
            unsafe fn report(self, pending: &mut Option<Diagnostic>) {
                // SAFETY: the C API's contract.
                report_to(unsafe { self.optional() }.map($target::context), pending);
            }
        }
    };
}

interned!(MlirDialect, LoadedDialect, "dialect", Some::<LoadedDialect>, std::convert::identity);
interned!(MlirType, Type, "type", Some::<Type>, std::convert::identity);
interned!(MlirAttribute, Attribute, "attribute", Some::<Attribute>, std::convert::identity);
interned!(MlirIdentifier, StringAttr, "identifier", Some::<StringAttr>, std::convert::identity);
interned!(MlirLocation, Location, "location", Attribute::as_location, Location::to_attribute);

impl IntoC<MlirAttribute> for Dictionary<'_> {
    fn into_c(self) -> MlirAttribute {
        Attribute::from(self).into_c()
    }
}

impl Handle for MlirNamedAttribute {
    type Target = NamedAttribute<'static>;
    const WHAT: &str = "name or value of the attribute";

    #[inline]
    unsafe fn optional(self) -> Option<Self::Target> {
        // SAFETY: the C API's contract.
        unsafe {
            Some(NamedAttribute { name: self.name.optional()?, value: self.attribute.optional()? })
        }
    }
}

impl IntoC<MlirNamedAttribute> for NamedAttribute<'_> {
    #[inline]
    fn into_c(self) -> MlirNamedAttribute {
        MlirNamedAttribute { name: self.name.into_c(), attribute: self.value.into_c() }
    }
}
