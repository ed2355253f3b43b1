//! Extensions: callbacks that add to dialects from outside.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Built, Dialect, Key, Model, Stage, Staged, Text};
use crate::error::{Result, catch_panic};
use crate::sync::hash_text;

/// A callback that runs once in a context, when all the dialects it requires are loaded.
///
/// It stages changes to those dialects, and they are published together with them. One that
/// requires nothing runs once for each dialect. Clones are cheap and are the same extension.
///
/// ```
/// use dialect_registry::{Builtin, Context, DialectRegistry, Extension, Result, Stage, interface};
///
/// struct Scope;
/// interface!(Scope);
///
/// fn mark_modules(stage: &mut Stage, _: &Builtin) -> Result<()> {
///     stage.operation("builtin.module").attach::<Scope>(Scope);
///     Ok(())
/// }
///
/// let registry = DialectRegistry::new();
/// assert!(registry.add_extension(Extension::new(mark_modules)));
/// assert!(!registry.add_extension(Extension::new(mark_modules)));
/// let context = Context::with_registry(&registry)?;
/// assert!(context.operation_name("builtin.module").has_interface::<Scope>()?);
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone)]
pub struct Extension(Arc<Parts<Callback>>);

type Callback = dyn Fn(&mut Stage<'_>) -> Result<()> + Send + Sync;

struct Parts<F: ?Sized> {
    key: Key,
    hash: u64,
    requires: SmallVec<[Text; 1]>,
    /// A hook's dialect must be registered; any other extension just stays pending.
    is_hook: bool,
    callback: F,
}

/// A function that takes a [`Stage`] and then up to six dialects by reference.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as an extension",
    note = "write it as `|stage: &mut Stage, first: &SomeDialect, …| -> Result<()>`, with the types spelled out"
)]
pub trait ExtensionFn<Dialects>: Send + Sync + 'static {
    /// The namespaces of the dialect parameters.
    const REQUIRES: &'static [&'static str];

    /// Calls the function with the stage's dialects.
    fn apply(&self, stage: &mut Stage<'_>) -> Result<()>;
}

macro_rules! extension_fn {
    ($($dialect:ident)*) => {
        impl<Function, $($dialect: Dialect),*> ExtensionFn<($($dialect,)*)> for Function
        where
            Function: Fn(&mut Stage<'_>, $(&$dialect),*) -> Result<()> + Send + Sync + 'static,
        {
            const REQUIRES: &'static [&'static str] = &[$($dialect::NAMESPACE),*];

            #[allow(non_snake_case)]
            fn apply(&self, stage: &mut Stage<'_>) -> Result<()> {
                $(let $dialect = stage.received::<$dialect>()?;)*
                self(stage, $($dialect),*)
            }
        }
    };
}
extension_fn!();
extension_fn!(A);
extension_fn!(A B);
extension_fn!(A B C);
extension_fn!(A B C D);
extension_fn!(A B C D E);
extension_fn!(A B C D E F);

impl Extension {
    /// An extension that requires the dialects that `callback` takes, and is [identified](Key) by it.
    pub fn new<Dialects, F: ExtensionFn<Dialects>>(callback: F) -> Self {
        Self::keyed(Key::for_value::<F>(), callback)
    }

    /// Like [`Extension::new`], identified by a string or by [`Key::of`] a type.
    pub fn keyed<Dialects, F: ExtensionFn<Dialects>>(key: impl Into<Key>, callback: F) -> Self {
        Self::by_name(key, F::REQUIRES.iter().copied(), move |stage| callback.apply(stage))
    }

    /// An extension that requires whichever dialects have these namespaces.
    #[inline]
    pub fn by_name(
        key: impl Into<Key>,
        requires: impl IntoIterator<Item = impl Into<Cow<'static, str>>>,
        callback: impl Fn(&mut Stage<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::from_parts(key.into(), requires.into_iter().map(Into::into), false, callback)
    }

    /// Attaches `model` to a dialect, which must be registered.
    pub(crate) fn hook(namespace: Text, model: Model) -> Self {
        Self::from_parts(model.key_on(&namespace), [namespace.clone()], true, move |stage| {
            stage.dialect(&namespace).attach_model(model.clone());
            Ok(())
        })
    }

    #[inline]
    fn from_parts(
        key: Key,
        namespaces: impl IntoIterator<Item = Text>,
        is_hook: bool,
        callback: impl Fn(&mut Stage<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let mut requires = SmallVec::<[Text; 1]>::new();
        for namespace in namespaces {
            if !requires.contains(&namespace) {
                requires.push(namespace);
            }
        }
        let mut hash = key.hash_value();
        if !key.is_declared() {
            hash = requires.iter().fold(hash, |hash, namespace| hash ^ hash_text(namespace));
        }
        Self(Arc::new(Parts { key, hash, requires, is_hook, callback }))
    }

    /// The identity that makes adding the extension again a no-op.
    pub fn key(&self) -> &Key {
        &self.0.key
    }

    /// The namespaces of the required dialects.
    pub fn requires(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.requires.iter().map(|namespace| &**namespace)
    }

    pub(crate) fn is_hook(&self) -> bool {
        self.0.is_hook
    }

    pub(crate) fn hash_value(&self) -> u64 {
        self.0.hash
    }

    /// Runs the callback on its required dialects.
    pub(crate) fn stage(&self, received: &[&Built]) -> Result<Arc<Staged>> {
        let mut stage = Stage::new(self.clone(), received);
        catch_panic(|| (self.0.callback)(&mut stage))
            .flatten()
            .and_then(|()| stage.finish())
            .map_err(|error| error.during(format_args!("while applying extension `{}`", self.key())))
    }
}

/// A type can key one extension for each list of requirements; a string keys one extension.
impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.0, &other.0);
        Arc::ptr_eq(ours, theirs)
            || (ours.hash == theirs.hash
                && ours.key == theirs.key
                && (ours.key.is_declared() || ours.requires == theirs.requires))
    }
}

impl Eq for Extension {}

impl Hash for Extension {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0.requires {
            [] => write!(f, "extension `{}` on every dialect", self.key()),
            requires => write!(f, "extension `{}` on {}", self.key(), requires.join(", ")),
        }
    }
}
