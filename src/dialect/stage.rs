//! What an extension asks for, and the immutable result.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::members::invalid;
use super::{Attachments, Built, Dialect, Extension, Key, Kind, Members, Target, Text, namespace_of};
use crate::error::{Error, Result};

/// Collects an extension's changes to the dialects it received.
///
/// It shows nothing that other extensions did, so the order in which they run cannot matter.
/// Mistakes are reported when the extension returns, and then none of its changes happen.
///
/// ```
/// use dialect_registry::{Context, DialectRegistry, Extension};
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("transform", |_| Ok(()))?;
/// registry.insert_dynamic("loops", |_| Ok(()))?;
/// registry.add_extension(Extension::by_name("loop transforms", ["transform"], |stage| {
///     stage.add_operation("transform.unroll");
///     stage.load("loops");
///     Ok(())
/// }));
/// let context = Context::with_registry(&registry)?;
/// assert!(context.is_registered_operation("transform.unroll")?);
/// assert!(context.loaded_by_name("loops").is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub struct Stage<'a> {
    received: &'a [&'a Built],
    staged: Staged,
    mistake: Option<Error>,
}

/// The changes that one extension, or one owner of interfaces, makes.
pub(crate) struct Staged {
    pub(crate) origin: Origin,
    /// One for each dialect received, in order.
    pub(crate) effects: SmallVec<[Effects; 1]>,
    pub(crate) loads: Vec<Text>,
    pub(crate) extensions: Vec<Extension>,
}

pub(crate) enum Origin {
    Extension(Extension),
    /// The namespace of a dialect that attaches its own interfaces to a dependency.
    Owner(Text),
}

/// The changes to one dialect.
#[derive(Default)]
pub(crate) struct Effects {
    pub(crate) added: Members,
    /// Numbered as the dialect's [`Built`] numbers its targets.
    pub(crate) attached: Attachments,
}

impl<'a> Stage<'a> {
    pub(super) fn new(extension: Extension, received: &'a [&'a Built]) -> Self {
        let mut staged = Staged::new(Origin::Extension(extension));
        staged.effects.resize_with(received.len(), Effects::default);
        Self { received, staged, mistake: None }
    }

    /// The namespaces of the dialects received, in the order they were required.
    pub fn namespaces(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.received.iter().map(|built| built.namespace())
    }

    /// The value of a dialect received.
    pub fn received<D: Dialect>(&self) -> Result<&'a D> {
        let built = self.received[self.position(Kind::Dialect, D::NAMESPACE)?];
        built.value.downcast_ref().ok_or_else(|| built.definition.clash_with(&Key::of::<D>()))
    }

    /// A dialect received, to be given interfaces.
    pub fn dialect(&mut self, namespace: &str) -> Target<'_> {
        self.existing(Kind::Dialect, namespace)
    }

    /// An operation that a received dialect declares, to be given interfaces.
    pub fn operation(&mut self, name: &str) -> Target<'_> {
        self.existing(Kind::Operation, name)
    }

    /// A kind of type that a received dialect declares, to be given interfaces.
    pub fn ty(&mut self, name: &str) -> Target<'_> {
        self.existing(Kind::Type, name)
    }

    /// A kind of attribute that a received dialect declares, to be given interfaces.
    pub fn attribute(&mut self, name: &str) -> Target<'_> {
        self.existing(Kind::Attribute, name)
    }

    /// Adds an operation to a received dialect.
    pub fn add_operation(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.add(Kind::Operation, name.into())
    }

    /// Adds a kind of type to a received dialect.
    pub fn add_type(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.add(Kind::Type, name.into())
    }

    /// Adds a kind of attribute to a received dialect.
    pub fn add_attribute(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.add(Kind::Attribute, name.into())
    }

    /// Has a registered dialect loaded along with this extension.
    pub fn load(&mut self, namespace: impl Into<Cow<'static, str>>) {
        self.staged.loads.push(namespace.into());
    }

    /// Has another extension applied along with this one. It must require one or more of the
    /// dialects received, and no others.
    pub fn add_extension(&mut self, extension: Extension) {
        let outside = |namespace: &str| self.namespaces().all(|ours| ours != namespace);
        if extension.requires().len() == 0 || extension.requires().any(outside) {
            let ours = self.namespaces().collect::<Vec<_>>().join(", ");
            self.fail(invalid(format_args!(
                "it adds {extension:?}, but may only add extensions on the dialects it requires ({ours}); \
                 add that one to the registry instead"
            )));
        } else {
            self.staged.extensions.push(extension);
        }
    }

    fn existing(&mut self, kind: Kind, name: &str) -> Target<'_> {
        let found =
            self.position(kind, name).and_then(|position| Ok((position, self.received[position].expect(kind, name)?)));
        match found {
            Ok((position, number)) => self.staged.effects[position].attached.on(number),
            Err(mistake) => self.fail(mistake),
        }
    }

    fn add(&mut self, kind: Kind, name: Text) -> Target<'_> {
        match self.position(kind, &name) {
            Ok(position) if self.received[position].find(kind, &name).is_none() => {
                self.staged.effects[position].added.declare(kind, name)
            }
            Ok(_) => self
                .fail(invalid(format_args!("it adds {kind} '{name}', which the dialect already declares; rename it"))),
            Err(mistake) => self.fail(mistake),
        }
    }

    /// Which of the received dialects `name` belongs to.
    fn position(&self, kind: Kind, name: &str) -> Result<usize> {
        let namespace = namespace_of(name);
        self.namespaces().position(|ours| ours == namespace).ok_or_else(|| {
            invalid(format_args!(
                "it uses {kind} '{name}' but does not require dialect '{namespace}'; make it require '{namespace}'"
            ))
        })
    }

    fn fail(&mut self, mistake: Error) -> Target<'_> {
        self.mistake.get_or_insert(mistake);
        Target { attachments: None, number: 0 }
    }

    pub(super) fn finish(mut self) -> Result<Arc<Staged>> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        for (effects, built) in self.staged.effects.iter_mut().zip(self.received) {
            effects.added.seal(built.namespace())?;
        }
        Ok(Arc::new(self.staged))
    }
}

impl Staged {
    fn new(origin: Origin) -> Self {
        Self { origin, effects: SmallVec::new(), loads: Vec::new(), extensions: Vec::new() }
    }

    /// What `owner` attaches to the member or dialect `name` of its dependency.
    pub(crate) fn owned(
        owner: &Built,
        dependency: &Built,
        (kind, name, models): &(Kind, Text, Attachments),
    ) -> Result<Self> {
        let during = |error: Error| error.during(format_args!("while initializing dialect '{}'", owner.namespace()));
        let number = dependency.expect(*kind, name).map_err(during)?;
        let mut effects = Effects::default();
        effects.attached.models.extend(models.models.iter().map(|(_, model)| (number, model.clone())));
        Ok(Self { effects: smallvec![effects], ..Self::new(Origin::Owner(owner.definition.namespace_text())) })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Origin::Extension(extension) => write!(f, "extension `{}`", extension.key()),
            Origin::Owner(namespace) => write!(f, "dialect '{namespace}'"),
        }
    }
}
