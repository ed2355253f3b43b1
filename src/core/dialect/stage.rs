//! What an extension asks for, and the immutable result.

use std::borrow::Cow;
use std::sync::Arc;

use super::members::{Attachments, Members};
use super::{
    Dialect, Extension, Initialized, Interface, Key, Kind, Target, Text, invalid, mnemonic,
    namespace_of,
};
use crate::core::error::{Error, Result};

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
    received: &'a [Initialized<'a>],
    staged: Staged,
    mistake: Option<Error>,
}

/// The changes that one extension makes, to all the dialects it received.
#[derive(Default)]
pub(crate) struct Staged {
    pub(crate) added: Members,
    /// On what the dialects declared, numbered as they number their targets.
    pub(crate) attached: Attachments,
    requests: Option<Box<Requests>>,
}

/// Few extensions have any.
#[derive(Default)]
struct Requests {
    loads: Vec<Text>,
    nested: Vec<Extension>,
}

impl Staged {
    #[inline]
    pub(crate) fn loads(&self) -> &[Text] {
        self.requests.as_ref().map_or(&[], |requests| &requests.loads)
    }

    #[inline]
    pub(crate) fn nested(&self) -> &[Extension] {
        self.requests.as_ref().map_or(&[], |requests| &requests.nested)
    }
}

impl<'a> Stage<'a> {
    #[inline]
    pub(super) fn new(received: &'a [Initialized<'a>]) -> Self {
        Self { received, staged: Staged::default(), mistake: None }
    }

    /// The namespaces of the dialects received, in the order they were required.
    pub fn namespaces(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.received.iter().map(|dialect| dialect.namespace())
    }

    /// The value of a dialect received.
    pub fn received<D: Dialect>(&self) -> Result<&'a D> {
        let Initialized { definition, built } =
            self.received[self.position(Kind::Dialect, D::NAMESPACE)?];
        built.value.downcast_ref().ok_or_else(|| definition.clash_with(&Key::of::<D>()))
    }

    /// The model of `I` that a received dialect declared `operation` with. `None` if it has no such
    /// operation, or that no such model.
    pub fn declared<I: Interface + ?Sized>(&self, operation: &str) -> Option<&'a I> {
        let built = self.received[self.position(Kind::Operation, operation).ok()?].built;
        let attached = built.attached_to(built.find(Kind::Operation, operation)?);
        attached.iter().find_map(|attachment| attachment.model.get())
    }

    /// The names of the operations, types or attributes that the received dialects declared.
    pub fn declared_names(&self, kind: Kind) -> impl Iterator<Item = &'a str> + use<'a> {
        let members = self.received.iter().flat_map(|dialect| dialect.built.members());
        members.filter(move |member| member.kind == kind).map(|member| &*member.name)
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
        self.staged.requests.get_or_insert_default().loads.push(namespace.into());
    }

    /// Has another extension applied along with this one. It must require one or more of the
    /// dialects received, and no others.
    pub fn add_extension(&mut self, extension: Extension) {
        let outside = |namespace: &str| self.namespaces().all(|ours| ours != namespace);
        if extension.requires().len() == 0 || extension.requires().any(outside) {
            let ours = self.namespaces().collect::<Vec<_>>().join(", ");
            self.fail(invalid(format_args!(
                "it adds {extension:?}, but may only add extensions on the dialects it requires \
                 ({ours}); add that one to the registry instead"
            )));
        } else {
            self.staged.requests.get_or_insert_default().nested.push(extension);
        }
    }

    #[inline]
    fn existing(&mut self, kind: Kind, name: &str) -> Target<'_> {
        let found = self
            .position(kind, name)
            .and_then(|position| Ok((position, self.received[position].expect(kind, name)?)));
        match found {
            Ok((position, number)) => {
                Target::new(&mut self.staged.attached, position as u32, number)
            }
            Err(mistake) => self.fail(mistake),
        }
    }

    fn add(&mut self, kind: Kind, name: Text) -> Target<'_> {
        match self.position(kind, &name) {
            Ok(position) if self.received[position].built.find(kind, &name).is_none() => {
                self.staged.added.declare(kind, name)
            }
            Ok(_) => self.fail(invalid(format_args!(
                "it adds {kind} '{name}', which the dialect already declares; rename it"
            ))),
            Err(mistake) => self.fail(mistake),
        }
    }

    /// Which of the received dialects `name` belongs to.
    #[inline]
    fn position(&self, kind: Kind, name: &str) -> Result<usize> {
        self.namespaces()
            .position(|ours| mnemonic(name, ours).is_some() || name == ours)
            .ok_or_else(|| {
                let namespace = namespace_of(name);
                invalid(format_args!(
                    "it uses {kind} '{name}' but does not require dialect '{namespace}'; make it \
                 require '{namespace}'"
                ))
            })
    }

    #[cold]
    fn fail(&mut self, mistake: Error) -> Target<'_> {
        self.mistake.get_or_insert(mistake);
        Target::mistaken()
    }

    #[inline]
    pub(super) fn finish(self) -> Result<Arc<Staged>> {
        self.mistake.map_or(Ok(()), Err)?;
        self.staged.added.check(namespace_of)?;
        Ok(Arc::new(self.staged))
    }
}
