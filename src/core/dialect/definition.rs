//! Dialects before they are loaded.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::callback::{Callback, Counted};
use super::{Built, DialectBuilder, Key, Text, Watchers, invalid};
use crate::core::error::{Error, ErrorKind, Result, catch_panic};

/// A dialect defined by a Rust type.
///
/// ```
/// use dialect_registry::{Context, Dependency, Dialect, DialectBuilder, Result};
///
/// struct Scalar;
/// impl Dialect for Scalar {
///     const NAMESPACE: &'static str = "scalar";
///     fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
///         dialect.operation("scalar.add");
///         Ok(Scalar)
///     }
/// }
///
/// struct Loops;
/// impl Dialect for Loops {
///     const NAMESPACE: &'static str = "loops";
///     const DEPENDENCIES: &'static [Dependency] = &[Dependency::on::<Scalar>()];
///     fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
///         dialect.operation("loops.for");
///         Ok(Loops)
///     }
/// }
///
/// let context = Context::new();
/// context.load::<Loops>()?;
/// assert!(context.loaded::<Scalar>().is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub trait Dialect: Any + Send + Sync + Sized {
    /// The prefix of the dialect's names. It is not empty and has no dot.
    const NAMESPACE: &'static str;

    /// The dialects that load with this one. Cycles are allowed.
    const DEPENDENCIES: &'static [Dependency] = &[];

    /// Declares what the dialect has, and makes its value. It succeeds at most once in a context
    /// and all its forks.
    fn initialize(dialect: &mut DialectBuilder) -> Result<Self>;
}

/// A dialect that loads whenever another does.
#[derive(Clone, Debug)]
pub struct Dependency {
    namespace: Text,
    /// A function, so that dialects can name each other in a cycle.
    definition: Option<fn() -> DialectDefinition>,
}

impl Dependency {
    /// Depends on `D`, which need not be registered.
    pub const fn on<D: Dialect>() -> Self {
        Self {
            namespace: Cow::Borrowed(D::NAMESPACE),
            definition: Some(DialectDefinition::of::<D>),
        }
    }

    /// Depends on whichever dialect is registered under `namespace`.
    pub const fn named(namespace: &'static str) -> Self {
        Self { namespace: Cow::Borrowed(namespace), definition: None }
    }

    /// The namespace of the dialect depended on.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub(crate) fn definition(&self) -> Option<DialectDefinition> {
        self.definition.map(|make| make())
    }
}

/// Like [`Dependency::named`], for a namespace known only at run time.
impl From<String> for Dependency {
    fn from(namespace: String) -> Self {
        Self { namespace: Cow::Owned(namespace), definition: None }
    }
}

/// A dialect's namespace, identity, dependencies and constructor: what a registry holds.
///
/// Clones are cheap and are the same dialect.
///
/// ```
/// use dialect_registry::{Context, Dependency, DialectDefinition, DialectRegistry};
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("base", |_| Ok(()))?;
/// let dependencies = vec![Dependency::named("base")];
/// registry.insert_definition(DialectDefinition::new("top", "top v1", dependencies, |top| {
///     top.operation("top.run");
///     Ok(())
/// }))?;
/// let context = Context::with_registry(&registry)?;
/// assert!(context.is_registered_operation("top.run")?);
/// assert!(context.loaded_by_name("base").is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone)]
pub struct DialectDefinition(Callback<Header, Constructor>);

type Value = Box<dyn Any + Send + Sync>;
type Constructor = dyn Fn(&mut DialectBuilder) -> Result<Value> + Send + Sync;

struct Header {
    namespace: Text,
    key: Key,
    dependencies: Cow<'static, [Dependency]>,
}

impl DialectDefinition {
    /// The dialect `D`.
    pub fn of<D: Dialect>() -> Self {
        let header = const {
            &Header {
                namespace: Cow::Borrowed(D::NAMESPACE),
                key: Key::of::<D>(),
                dependencies: Cow::Borrowed(D::DEPENDENCIES),
            }
        };
        Self(Callback::Static(header, &|builder| Ok(Box::new(D::initialize(builder)?))))
    }

    /// The dialect `D`, made by `constructor` in place of [`Dialect::initialize`].
    pub fn with_constructor<D: Dialect>(
        constructor: impl Fn(&mut DialectBuilder) -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        Self::from_parts(D::NAMESPACE.into(), Key::of::<D>(), D::DEPENDENCIES.into(), constructor)
    }

    /// A dialect made from a name and a closure, which also [identifies](Key) it.
    pub fn dynamic<F>(namespace: impl Into<Cow<'static, str>>, initialize: F) -> Self
    where
        F: Fn(&mut DialectBuilder) -> Result<()> + Send + Sync + 'static,
    {
        Self::new(namespace, Key::for_value::<F>(), Vec::new(), initialize)
    }

    /// A dynamic dialect with a declared identity and dependencies.
    #[inline]
    pub fn new(
        namespace: impl Into<Cow<'static, str>>,
        key: impl Into<Key>,
        dependencies: impl Into<Cow<'static, [Dependency]>>,
        initialize: impl Fn(&mut DialectBuilder) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::from_parts(namespace.into(), key.into(), dependencies.into(), initialize)
    }

    #[inline]
    fn from_parts<T: Any + Send + Sync>(
        namespace: Text,
        key: Key,
        dependencies: Cow<'static, [Dependency]>,
        constructor: impl Fn(&mut DialectBuilder) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        let constructor =
            move |builder: &mut DialectBuilder| Ok(Box::new(constructor(builder)?) as Value);
        Self(Callback::Counted(Counted::new(Header { namespace, key, dependencies }, constructor)))
    }

    /// The prefix of the dialect's names.
    #[inline]
    pub fn namespace(&self) -> &str {
        &self.0.header().namespace
    }

    /// The identity that tells this dialect from another of the same namespace.
    pub fn key(&self) -> &Key {
        &self.0.header().key
    }

    /// The dialects that load with this one.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.0.header().dependencies
    }

    /// `None` for a Rust type with its own initializer, which never drops.
    pub(crate) fn watchers(&self) -> Option<&Watchers> {
        self.0.watchers()
    }

    #[inline]
    pub(crate) fn check_namespace(&self) -> Result<()> {
        let namespace = self.namespace();
        if namespace.is_empty() || namespace.bytes().any(|byte| byte == b'.') {
            return Err(invalid(format_args!(
                "dialect `{}` has the namespace '{namespace}'; give it one that is not empty and \
                 has no dot",
                self.key()
            )));
        }
        Ok(())
    }

    /// Refuses a namesake that is another dialect.
    pub(crate) fn check_same(&self, namesake: &Self) -> Result<()> {
        match self.key() == namesake.key() {
            true => Ok(()),
            false => Err(self.clash_with(namesake.key())),
        }
    }

    #[cold]
    pub(crate) fn clash_with(&self, other: &Key) -> Error {
        let cure = match self.key().is_instance() && other.is_instance() {
            true => {
                "closures that capture data cannot be compared, so if these are one dialect, give \
                 it a key with `DialectDefinition::new`"
            }
            false => "register only one of them, or rename one",
        };
        // Sorted, so that the message is the same whichever came first.
        let mut keys = [self.key().to_string(), other.to_string()];
        keys.sort();
        let ([first, second], namespace) = (keys, self.namespace());
        Error::with_kind(
            ErrorKind::NamespaceClash,
            format_args!(
                "two different dialects for the same namespace '{namespace}': `{first}` and \
                 `{second}`; {cure}"
            ),
        )
    }

    /// Runs the initializer.
    pub(crate) fn build(&self) -> Result<Arc<Built>> {
        let mut builder = DialectBuilder::new(self.clone());
        catch_panic(|| self.0.function()(&mut builder))
            .flatten()
            .and_then(|value| Built::new(self, builder.declared, value).map(Arc::new))
            .map_err(|error| {
                error.during(format_args!("while initializing dialect '{}'", self.namespace()))
            })
    }
}

impl PartialEq for DialectDefinition {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0.header(), other.0.header())
            || (self.key() == other.key() && self.namespace() == other.namespace())
    }
}

impl Eq for DialectDefinition {}

impl fmt::Debug for DialectDefinition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dialect '{}' (`{}`)", self.namespace(), self.key())
    }
}
