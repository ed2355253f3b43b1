//! Dialects, extensions and passes that C code defines.
//!
//! C code describes them in a *bundle*, under a key that is their identity. A plugin is a shared
//! library that fills one. The calls that describe have no context to report to, so the first
//! mistake is kept, and is the error when the bundle is [sealed](Bundle::seal).

mod callbacks;
mod constraints;
mod contents;
mod extension;
mod interfaces;
mod member;

use std::ffi::c_void;
use std::sync::Arc;

pub use callbacks::*;
pub use constraints::*;
pub use contents::Contents;
pub use extension::*;
pub use interfaces::*;
pub use member::*;

use crate::ffi::*;
use crate::irdl::{DialectSpec, Reader};
use crate::{Context, Diagnostic, Extension, Source, c_api, c_structs};

c_structs!(
    /// Dialects, extensions and passes that are added as one unit. One thread at a time fills it.
    pub struct DrBundle {
        pub ptr: *mut c_void,
    }
);

/// Whose callbacks these are. Each of them keeps it alive.
pub struct Origin {
    /// The declared identity.
    pub key: String,
    /// What messages call it: the path of a plugin, or else the key.
    pub label: String,
    /// Released when no callback can be called any more.
    pub data: Option<OwnedData>,
}

/// What a [`DrBundle`] points at.
pub struct Bundle {
    members: Members,
    from_irdl: Vec<DialectSpec>,
    extensions: Vec<Extension>,
    passes: Vec<CallbackPass>,
}

impl Bundle {
    /// An empty one.
    pub fn new(origin: Origin) -> Self {
        let members = Members::new(Arc::new(origin));
        Bundle { members, from_irdl: Vec::new(), extensions: Vec::new(), passes: Vec::new() }
    }
}

/// Makes a C handle that points at a Rust value which keeps the first mistake made with it.
macro_rules! keeps_mistakes {
    ($handle:ident, $target:ty, $what:literal, $($mistake:ident).+) => {
        impl Handle for $handle {
            type Target = &'static mut $target;
            const WHAT: &str = $what;

            unsafe fn optional(self) -> Option<Self::Target> {
                // SAFETY: the C API's contract.
                unsafe { self.ptr.cast::<$target>().as_mut() }
            }
        }

        impl IntoC<$handle> for &mut $target {
            fn into_c(self) -> $handle {
                $handle { ptr: std::ptr::from_mut(self).cast() }
            }
        }

        impl Argument for $handle {
            unsafe fn report(self, pending: &mut Option<Diagnostic>) {
                // SAFETY: the C API's contract.
                if let Some(target) = unsafe { self.optional() } {
                    target.$($mistake).+ = target.$($mistake).+.take().or(pending.take());
                }
            }
        }
    };
}
use keeps_mistakes;

keeps_mistakes!(DrBundle, Bundle, "bundle", members.mistake);

impl DrBundle {
    /// What it describes, or its first mistake. Several threads may ask at once.
    pub unsafe fn sealed(self) -> Outcome<Contents> {
        // SAFETY: the C API's contract.
        Ok(unsafe { self.ptr.cast::<Bundle>().as_ref() }
            .ok_or_else(|| absent(Self::WHAT))?
            .seal()?)
    }
}

c_api!(
    /// Defines the dialects in an IRDL text. `drBundleFind` gives their operations traits and
    /// callbacks.
    fn drBundleAddIRDL(bundle: DrBundle, text: MlirStringRef) {
        let (bundle, context) = (bundle.get()?, Context::new());
        // What the text names is looked up when the bundle is added.
        context.allow_unregistered_dialects(true);
        let source = Source::new(&*bundle.members.origin.label, text.bytes()?);
        bundle.from_irdl.extend(Reader::new().parse(&context, source)?)
    }

    /// Defines a dialect, or an operation, type or attribute of a dialect that the bundle defines.
    /// `name` is a full name, such as `toy` or `toy.add`. The bundle owns the result.
    fn drBundleDefine(bundle: DrBundle, kind: DrKind, name: MlirStringRef) -> DrMember {
        bundle.get()?.members.add(kind, name.text()?, Role::Defined)
    }

    /// Something that is defined elsewhere, in this bundle or not, to be given callbacks and
    /// interfaces. The bundle owns the result.
    fn drBundleFind(bundle: DrBundle, kind: DrKind, name: MlirStringRef) -> DrMember {
        bundle.get()?.members.add(kind, name.text()?, Role::Found)
    }

    /// Adds an extension, which runs once in a context, when the dialects that it requires have
    /// loaded. One that requires none runs once for each dialect. `name` tells it from the others
    /// of the bundle.
    fn drBundleAddExtension(
        bundle: DrBundle,
        name: MlirStringRef,
        nRequired: isize,
        required: *const MlirStringRef,
        apply: DrExtensionCallback,
        userData: *mut c_void,
    ) {
        let (bundle, namespaces) = (bundle.get()?, items(required, nRequired)?.iter());
        let namespaces =
            namespaces.map(|name| Ok(name.text()?.to_owned())).collect::<Outcome<_>>()?;
        let callback = Callback::new(&bundle.members.origin, apply, userData)?;
        let extension = extension::from_callback(name.text()?, namespaces, callback);
        if bundle.extensions.contains(&extension) {
            return Err(misuse(format_args!(
                "two extensions are called '{}'; rename one",
                name.text()?
            )));
        }
        bundle.extensions.push(extension)
    }

    /// Adds a pass that pipeline text can call `argument`. It runs on operations called `opName`,
    /// or on any if that is empty, and on several threads at once.
    fn drBundleAddPass(
        bundle: DrBundle,
        argument: MlirStringRef,
        description: MlirStringRef,
        opName: MlirStringRef,
        run: DrPassCallback,
        userData: *mut c_void,
    ) {
        let (bundle, names) = (bundle.get()?, PassNames::new(argument, description, opName)?);
        bundle.passes.push(CallbackPass {
            names,
            run: Callback::new(&bundle.members.origin, run, userData)?,
        })
    }
);
