//! Extensions: callbacks that add to dialects from outside.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::callback::{Callback, Counted};
use super::{Dialect, Initialized, Key, Model, Stage, Staged, Text, Watchers};
use crate::core::error::{Result, catch_panic};
use crate::core::sync::hash_bytes;

/// A callback that runs once in a context and its forks, by the time that all the dialects it
/// requires are loaded.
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
/// fn mark(stage: &mut Stage, _: &Builtin) -> Result<()> {
///     stage.dialect("builtin").attach::<Scope>(Scope);
///     Ok(())
/// }
///
/// let registry = DialectRegistry::new();
/// assert!(registry.add_extension(Extension::new(mark)));
/// assert!(!registry.add_extension(Extension::new(mark)));
/// let context = Context::with_registry(&registry)?;
/// assert!(context.load::<Builtin>()?.interface::<Scope>()?.is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone)]
pub struct Extension(Callback<Header, Function>);

type Function = dyn Fn(&mut Stage<'_>) -> Result<()> + Send + Sync;

struct Header {
    key: Key,
    requires: Requires,
    /// A hook's dialect must be registered; any other extension just stays pending.
    is_hook: bool,
    hash: IdentityHash,
}

/// The hash of a key and its requirements.
enum IdentityHash {
    /// A constant cannot call the hasher, but the optimizer reduces this function to a number.
    Constant(fn() -> u64),
    Computed(u64),
}

#[inline]
fn identity_hash(key: &Key, required: &[Text]) -> u64 {
    let mut hash = key.hash_value();
    for namespace in required {
        hash = hash.rotate_left(7) ^ hash_bytes(namespace.as_bytes());
    }
    hash
}

/// Namespaces, none twice. Nearly every extension requires one.
enum Requires {
    Static(&'static [Text]),
    Listed(SmallVec<[Text; 1]>),
}

impl Requires {
    #[inline]
    fn namespaces(&self) -> &[Text] {
        match self {
            Self::Static(namespaces) => namespaces,
            Self::Listed(namespaces) => namespaces,
        }
    }
}

/// A function that takes a [`Stage`] and then up to six dialects by reference.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as an extension",
    note = "write it as `|stage: &mut Stage, first: &SomeDialect, …| -> Result<()>`, with the types spelled out"
)]
pub trait ExtensionFn<Dialects>: Send + Sync + 'static {
    /// The namespaces of the dialect parameters.
    const REQUIRES: &'static [Cow<'static, str>];

    /// Calls the function with the stage's dialects.
    fn apply(&self, stage: &mut Stage<'_>) -> Result<()>;
}

macro_rules! extension_fn {
    ($($dialect:ident)*) => {
        impl<Body, $($dialect: Dialect),*> ExtensionFn<($($dialect,)*)> for Body
        where
            Body: Fn(&mut Stage<'_>, $(&$dialect),*) -> Result<()> + Send + Sync + 'static,
        {
            const REQUIRES: &'static [Cow<'static, str>] = &[$(Cow::Borrowed($dialect::NAMESPACE)),*];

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
    /// An extension that requires the dialects that `callback` takes, and is [identified](Key) by
    /// it.
    pub fn new<Dialects, F: ExtensionFn<Dialects>>(callback: F) -> Self {
        if size_of::<F>() != 0 {
            return Self::keyed(Key::for_value::<F>(), callback);
        }
        let header = const {
            let hash = IdentityHash::Constant(|| identity_hash(&Key::of::<F>(), F::REQUIRES));
            &Header {
                key: Key::of::<F>(),
                requires: Requires::Static(F::REQUIRES),
                is_hook: false,
                hash,
            }
        };
        // Boxing a function without data allocates nothing.
        Self(Callback::Static(
            header,
            Box::leak(Box::new(move |stage: &mut Stage<'_>| callback.apply(stage))),
        ))
    }

    /// Like [`Extension::new`], identified by a string or by [`Key::of`] a type.
    pub fn keyed<Dialects, F: ExtensionFn<Dialects>>(key: impl Into<Key>, callback: F) -> Self {
        Self::from_parts(key.into(), Requires::Static(F::REQUIRES), false, move |stage| {
            callback.apply(stage)
        })
    }

    /// An extension that requires whichever dialects have these namespaces.
    #[inline]
    pub fn by_name(
        key: impl Into<Key>,
        requires: impl IntoIterator<Item = impl Into<Cow<'static, str>>>,
        callback: impl Fn(&mut Stage<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let mut distinct = SmallVec::new();
        for namespace in requires.into_iter().map(Into::into) {
            if !distinct.contains(&namespace) {
                distinct.push(namespace);
            }
        }
        Self::from_parts(key.into(), Requires::Listed(distinct), false, callback)
    }

    /// Attaches `model` to a dialect, which must be registered.
    pub(crate) fn hook(namespace: Text, model: Model) -> Self {
        Self::from_parts(
            model.key(),
            Requires::Listed(smallvec![namespace.clone()]),
            true,
            move |stage| {
                stage.dialect(&namespace).attach_model(model.clone());
                Ok(())
            },
        )
    }

    #[inline]
    fn from_parts(
        key: Key,
        requires: Requires,
        is_hook: bool,
        callback: impl Fn(&mut Stage<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        let hash = IdentityHash::Computed(identity_hash(&key, requires.namespaces()));
        Self(Callback::Counted(Counted::new(Header { key, requires, is_hook, hash }, callback)))
    }

    /// The identity that makes adding the extension again a no-op.
    #[inline]
    pub fn key(&self) -> &Key {
        &self.0.header().key
    }

    /// The namespaces of the required dialects.
    #[inline]
    pub fn requires(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.required().iter().map(|namespace| &**namespace)
    }

    #[inline]
    fn required(&self) -> &[Text] {
        self.0.header().requires.namespaces()
    }

    pub(crate) fn is_hook(&self) -> bool {
        self.0.header().is_hook
    }

    /// Whether it requires several dialects.
    #[inline]
    pub(crate) fn is_joint(&self) -> bool {
        self.required().len() > 1
    }

    /// `None` for a plain function, which never drops.
    #[inline]
    pub(crate) fn watchers(&self) -> Option<&Watchers> {
        self.0.watchers()
    }

    /// Whether a context takes the two for one extension. Unlike `==`, it always compares what they
    /// require, so that what one dialect gets never depends on what another has got.
    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.is_clone_of(other)
            || (self.key() == other.key() && self.required() == other.required())
    }

    #[inline]
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.0.header(), other.0.header())
    }

    /// Whether this is the only handle to a closure.
    #[inline]
    pub(crate) fn has_no_clones(&self) -> bool {
        matches!(&self.0, Callback::Counted(counted) if Arc::strong_count(counted) == 1)
    }

    /// The hash that goes with [`is`](Self::is).
    #[inline]
    pub(crate) fn identity_hash(&self) -> u64 {
        match self.0.header().hash {
            IdentityHash::Constant(hash) => hash(),
            IdentityHash::Computed(hash) => hash,
        }
    }

    /// Runs the callback on its required dialects.
    pub(crate) fn stage(&self, received: &[Initialized<'_>]) -> Result<Arc<Staged>> {
        let mut stage = Stage::new(received);
        catch_panic(|| self.0.function()(&mut stage))
            .flatten()
            .and_then(|()| stage.finish())
            .map_err(|error| {
                error.during(format_args!("while applying extension `{}`", self.key()))
            })
    }
}

/// A type can key one extension for each list of requirements; a string keys one extension.
impl PartialEq for Extension {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if self.key().is_declared() { self.key() == other.key() } else { self.is(other) }
    }
}

impl Eq for Extension {}

impl Hash for Extension {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(if self.key().is_declared() {
            self.key().hash_value()
        } else {
            self.identity_hash()
        });
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.required() {
            [] => write!(f, "extension `{}` on every dialect", self.key()),
            requires => write!(f, "extension `{}` on {}", self.key(), requires.join(", ")),
        }
    }
}
