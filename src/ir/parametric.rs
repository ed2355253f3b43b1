//! Types and attributes of other dialects: those that a dialect declares, and opaque ones.

use super::uniquer::{Arena, Child, HAS_REFERENCE, MAY_ALIAS, ensure};
use super::{Attribute, AttributeKind, Printer, StringAttr, Type, TypeKind};
use crate::core::suggest::did_you_mean;
use crate::core::sync::{Table, hash_number};
use crate::{AttributeName, Error, LoadedDialect, Name, NameKind, Result, TypeName};

/// How a dialect's type or attribute checks and prints its parameters. Without it, any parameters
/// are accepted and print as `!toy.ptr<i32, 4 : i64>`.
///
/// Parameters are a list of attributes, among which a type is [`Attribute::from_type`].
pub trait Parametric: Send + Sync {
    /// Checks the parameters before an instance is interned. Threads that race to make one instance
    /// may each call it.
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        let _ = parameters;
        Ok(())
    }

    /// Prints what follows the name, angle brackets included. Anything but `<…>` or nothing makes
    /// the whole print as `#toy<name …>`.
    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.parameters(parameters);
    }

    /// A name to define at the top of a file and to print in place of this instance.
    fn alias(&self, parameters: &[Attribute<'_>]) -> Option<String> {
        let _ = parameters;
        None
    }
}
crate::interface!(dyn Parametric);

/// The text of a type or attribute that no registered dialect declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque<'c> {
    /// The namespace of the dialect.
    pub dialect: StringAttr<'c>,
    /// `ptr<i32>` for both `!d.ptr<i32>` and `!d<ptr<i32>>`.
    pub body: &'c [u8],
    /// The parts of `body` that refer to the rest of the file, in order.
    pub mentions: &'c [Mention<'c>],
}

/// A part of an opaque body whose meaning depends on the file around it: an alias, a distinct
/// attribute or a resource. The printer writes it anew, and defines what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mention<'c> {
    /// Where in the body `#alias`, `!alias`, `distinct[..]<..>` or `dense_resource<..> : type`
    /// starts.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
    /// What it stands for. For `!alias`, the type as an attribute.
    pub value: Attribute<'c>,
}

impl<'c> Opaque<'c> {
    pub(super) fn copy_into(&mut self, arena: &Arena<'c>) {
        arena.keep(&mut self.body);
        arena.keep(&mut self.mentions);
    }

    pub(super) fn for_each_child(self, mut visit: impl FnMut(Child<'c>)) {
        visit(Child::Attribute(self.dialect.into()));
        visit(Child::Text(self.body.len()));
        self.mentions.iter().for_each(|mention| visit(Child::Attribute(mention.value)));
    }

    /// The flags of its node.
    pub(super) fn flags(self) -> u8 {
        let alias = if self.mentions.is_empty() { 0 } else { MAY_ALIAS };
        alias | if self.body.contains(&b'@') { HAS_REFERENCE } else { 0 }
    }

    /// What was interned while its dialect was unregistered must not be found once that dialect is
    /// registered, or once unregistered dialects are not allowed.
    fn recheck(self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let context = self.dialect.context();
        let is_as_before = context.allows_unregistered_dialects()
            && context.find_dialect(&self.dialect.to_str_lossy())?.is_none();
        if is_as_before { Ok(()) } else { check() }
    }

    fn check(self, what: &str, allows: fn(LoadedDialect<'c>) -> bool) -> Result<()> {
        let (context, namespace) = (self.dialect.context(), self.dialect.to_str_lossy());
        let mut letters = namespace.chars();
        ensure!(
            letters.next().is_some_and(|first| first.is_ascii_alphabetic() || first == '_')
                && letters
                    .all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$')),
            "invalid dialect namespace '{namespace}'"
        );
        let mut done = 0;
        for mention in self.mentions {
            ensure!(
                done <= mention.start
                    && mention.start < mention.end
                    && mention.end <= self.body.len(),
                "the mentions of an opaque {what} must be parts of its body, in order"
            );
            done = mention.end;
        }
        match context.find_dialect(&namespace)? {
            Some(dialect) => {
                ensure!(
                    allows(dialect),
                    "dialect '{namespace}' does not allow {what}s that it has not declared"
                )
            }
            None => ensure!(
                context.allows_unregistered_dialects(),
                "{what} created with unregistered dialect '{namespace}': register it, or allow \
                 unregistered dialects in the context (-allow-unregistered-dialect)"
            ),
        }
        Ok(())
    }
}

impl<'c> Type<'c> {
    /// An instance of the type that a dialect declares as `name`. The dialect loads if need be.
    pub fn dialect(name: TypeName<'c>, parameters: &[Attribute<'c>]) -> Result<Self> {
        recheck_instance(name, parameters)?;
        Self::intern(name.context(), TypeKind::Dialect { name, parameters }, || {
            check_instance("type", name, parameters, LoadedDialect::types)
        })
    }

    /// [`Type::opaque`], for a body that is known to read back.
    pub(crate) fn from_opaque_text(
        dialect: StringAttr<'c>,
        body: &[u8],
        mentions: &[Mention<'c>],
    ) -> Result<Self> {
        let text = Opaque { dialect, body, mentions };
        let check = || text.check("type", LoadedDialect::allows_unknown_types);
        text.recheck(check)?;
        Self::intern(dialect.context(), TypeKind::Opaque(text), check)
    }

    /// The parameters, if this is an instance of the dialect type called `name`.
    pub fn parameters_of(self, name: &str) -> Option<&'c [Attribute<'c>]> {
        match self.kind() {
            TypeKind::Dialect { name: own, parameters } if own.as_str() == name => Some(parameters),
            _ => None,
        }
    }
}

impl<'c> Attribute<'c> {
    /// An instance of the attribute that a dialect declares as `name`, followed by `: ty` if there
    /// is one. The dialect loads if need be.
    pub fn dialect(
        name: AttributeName<'c>,
        parameters: &[Self],
        ty: Option<Type<'c>>,
    ) -> Result<Self> {
        let ty = ty.and_then(Type::unless_none);
        recheck_instance(name, parameters)?;
        Self::intern(name.context(), AttributeKind::Dialect { name, parameters, ty }, || {
            check_instance("attribute", name, parameters, LoadedDialect::attributes)
        })
    }

    /// [`Attribute::opaque`], for a body that is known to read back.
    pub(crate) fn from_opaque_text(
        dialect: StringAttr<'c>,
        body: &[u8],
        mentions: &[Mention<'c>],
        ty: Option<Type<'c>>,
    ) -> Result<Self> {
        let text = Opaque { dialect, body, mentions };
        let check = || text.check("attribute", LoadedDialect::allows_unknown_attributes);
        text.recheck(check)?;
        Self::intern(
            dialect.context(),
            AttributeKind::Opaque { text, ty: ty.and_then(Type::unless_none) },
            check,
        )
    }

    /// The parameters, if this is an instance of the dialect attribute called `name`.
    pub fn parameters_of(self, name: &str) -> Option<&'c [Self]> {
        match self.kind() {
            AttributeKind::Dialect { name: own, parameters, .. } if own.as_str() == name => {
                Some(parameters)
            }
            _ => None,
        }
    }
}

/// The alias that a dialect wants for an instance that has been verified.
pub(super) fn chosen_alias<K: NameKind>(
    name: Name<'_, K>,
    parameters: &[Attribute<'_>],
) -> Option<String> {
    name.interface::<dyn Parametric>().ok()??.alias(parameters)
}

/// Whether an instance has an alias, or could get one from a later append.
pub(super) fn may_alias<K: NameKind>(name: Name<'_, K>, parameters: &[Attribute<'_>]) -> bool {
    name.interface::<dyn Parametric>()
        .ok()
        .flatten()
        .is_none_or(|hooks| hooks.alias(parameters).is_some())
}

/// Checks that a dialect declares `name`, loading it if need be, and that it accepts `parameters`.
fn check_instance<'c, K: NameKind>(
    what: &str,
    name: Name<'c, K>,
    parameters: &[Attribute<'c>],
    declared: fn(LoadedDialect<'c>) -> Result<Vec<Name<'c, K>>>,
) -> Result<()> {
    let (text, namespace) = (name.as_str(), name.namespace());
    ensure!(namespace != "builtin", "the {what} `{text}` is made by its own constructor");
    if !name.is_registered()? {
        let dialect = name.context().load_by_name(namespace);
        let dialect = dialect
            .map_err(|error| error.during(format_args!("cannot make the {what} `{text}`")))?;
        let mnemonic = text.split_once('.').map_or(text, |(_, mnemonic)| mnemonic);
        let hint = did_you_mean(text, declared(dialect)?.into_iter().map(|name| name.as_str()));
        return Err(Error::new(format_args!(
            "unknown {what} `{mnemonic}` in dialect `{namespace}`{hint}"
        )));
    }
    match name.interface::<dyn Parametric>()? {
        Some(hooks) => hooks.verify(parameters),
        None => {
            Unverified::note(name);
            Ok(())
        }
    }
}

/// Verifies an instance that may have been interned before an append brought its verifier.
#[inline]
fn recheck_instance<K: NameKind>(name: Name<'_, K>, parameters: &[Attribute<'_>]) -> Result<()> {
    match name.interface::<dyn Parametric>() {
        Ok(Some(hooks)) if Unverified::has(name) => hooks.verify(parameters),
        _ => Ok(()),
    }
}

/// The names that have had an instance interned while they had no [`Parametric`], by address.
#[derive(Default)]
struct Unverified(Table<Box<u64>>);

impl Unverified {
    fn find<K: NameKind>(name: Name<'_, K>) -> (&Table<Box<u64>>, u64, bool) {
        let (Self(names), address) = (name.context().state(), name.as_str().as_ptr().addr() as u64);
        (names, address, names.find(hash_number(address), |other| *other == address).is_some())
    }

    fn has<K: NameKind>(name: Name<'_, K>) -> bool {
        Self::find(name).2
    }

    fn note<K: NameKind>(name: Name<'_, K>) {
        if let (names, address, false) = Self::find(name) {
            names.insert(Box::new(address), |other| hash_number(*other), |other| *other == address);
        }
    }
}
