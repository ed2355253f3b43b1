//! What stands in for the C++ of an imported operation.

use super::inference::Known;
use super::{Directive, OpDefinition, Printing, Role};
use crate::ir::NameHints;
use crate::parser::{OpParser, ParsedOperation};
use crate::{
    Contributable, Diagnostic, Error, Op, OpPrinter, OperationName, Region, Result, Stage, Type,
};

type Parse = for<'c> fn(&mut OpParser<'c, '_>, &mut ParsedOperation<'c>) -> Result<(), Diagnostic>;
type Print = for<'a, 'c> fn(Op<'a, 'c>, &mut OpPrinter<'_, 'a, 'c>);
type Infer = for<'c> fn(&str, &Known<'_, 'c>) -> Result<Vec<Type<'c>>>;
type NameResults = for<'a, 'c> fn(Op<'a, 'c>, &mut NameHints<'_, 'a, 'c>);
type NameRegion = for<'a, 'c> fn(Region<'a, 'c>, &mut NameHints<'_, 'a, 'c>);

/// What an imported operation's C++ says about its text: its parser and printer, the types that its
/// format leaves out, or the names of its values. `docs/tablegen.md` has an example.
#[derive(Clone, Copy, Debug)]
pub struct SyntaxHook {
    expects: &'static str,
    pub(super) syntax: Option<(Parse, Print)>,
    pub(super) can_print: fn(Op<'_, '_>) -> bool,
    pub(super) infer: Option<Infer>,
    pub(super) name_results: Option<NameResults>,
    pub(super) name_region: Option<NameRegion>,
}
crate::interface!(SyntaxHook);

/// Why an operation did not get its [`SyntaxHook`].
struct StoodDown(String);
crate::interface!(StoodDown);

impl SyntaxHook {
    /// A hook that does nothing yet, for operations that have the [signature] `expects`.
    ///
    /// It may leave out attributes, and write `_` for any name. An empty one fits any operation.
    ///
    /// [signature]: OpDefinition::signature
    pub const fn new(expects: &'static str) -> Self {
        SyntaxHook {
            expects,
            syntax: None,
            can_print: |_| true,
            infer: None,
            name_results: None,
            name_region: None,
        }
    }

    /// Reads and writes the whole custom form.
    #[must_use]
    pub const fn syntax(self, parse: Parse, print: Print) -> Self {
        SyntaxHook { syntax: Some((parse, print)), ..self }
    }

    /// Leaves an operation in the generic form unless it passes `test`. Only the rules in its
    /// records have been verified, so this is the place for all else that the syntax relies on.
    #[must_use]
    pub const fn printable(self, test: fn(Op<'_, '_>) -> bool) -> Self {
        SyntaxHook { can_print: test, ..self }
    }

    /// Gives the types of a part, by its name, where neither the format nor the records do. One
    /// type stands for all members of an operand.
    #[must_use]
    pub const fn infer(self, infer: Infer) -> Self {
        SyntaxHook { infer: Some(infer), ..self }
    }

    /// Suggests names for its results.
    #[must_use]
    pub const fn name_results(self, hook: NameResults) -> Self {
        SyntaxHook { name_results: Some(hook), ..self }
    }

    /// Suggests names for the blocks of a region and their arguments.
    #[must_use]
    pub const fn name_region(self, hook: NameRegion) -> Self {
        SyntaxHook { name_region: Some(hook), ..self }
    }

    fn fits(&self, signature: &str) -> bool {
        let is_attribute = |word: &&str| word.starts_with('#');
        let same = |wanted: &str, found: &str| match wanted.split_once('_') {
            Some((sigil, arity)) if sigil.len() == 1 && matches!(arity, "" | "?" | "*") => {
                let name = found.strip_prefix(sigil).and_then(|rest| rest.strip_suffix(arity));
                name.is_some_and(|name| !name.ends_with(['?', '*']))
            }
            _ => wanted == found,
        };
        let (attributes, others): (Vec<_>, Vec<_>) = signature.split(' ').partition(is_attribute);
        let mut others = others.into_iter().filter(|word| !word.is_empty());
        let is_found = |wanted: &str| match is_attribute(&wanted) {
            true => attributes.iter().any(|found| found.trim_end_matches('?') == wanted),
            false => others.next().is_some_and(|found| same(wanted, found)),
        };
        self.expects.is_empty()
            || self.expects.split_whitespace().all(is_found) && others.next().is_none()
    }
}

/// Why `name` did not get its hook, if one was offered.
pub(super) fn stood_down(name: OperationName<'_>) -> Option<&str> {
    name.interface::<StoodDown>().ok()?.map(|StoodDown(cause)| &**cause)
}

/// The error for an operation that is written in a form that needs a hook, which would `act`.
#[cold]
pub(super) fn lacks_hook(name: OperationName<'_>, act: impl std::fmt::Display) -> Error {
    let cause = stood_down(name).unwrap_or("it has none");
    Error::new(format_args!(
        "the custom form of '{name}' needs a hook to {act}, and {cause}; write the operation in \
         the generic form (mlir-opt --mlir-print-op-generic), or add a hook with an extension"
    ))
}

/// What `custom<Name>(…)` stands for in the formats of an imported dialect.
#[derive(Clone, Copy, Debug)]
pub struct DirectiveHook {
    pub(super) directive: Directive,
    pub(super) expects: &'static [&'static str],
    pub(super) can_print: fn(Printing<'_, '_, '_>) -> bool,
}
crate::interface!(DirectiveHook);
impl Contributable for DirectiveHook {}

impl DirectiveHook {
    /// `expects` has each list of arguments that it can handle, such as `"operand*, attribute"`.
    ///
    /// The words are `operand`, `type`, `region` and `successor`, with `?` or `*` if optional or
    /// variadic; `attribute`; `attr-dict`; any of these after `ref`; and a string in its quotes.
    pub const fn new(directive: Directive, expects: &'static [&'static str]) -> Self {
        DirectiveHook { directive, expects, can_print: |_| true }
    }

    /// See [`SyntaxHook::printable`].
    #[must_use]
    pub const fn printable(self, test: fn(Printing<'_, '_, '_>) -> bool) -> Self {
        DirectiveHook { can_print: test, ..self }
    }
}

impl Stage<'_> {
    /// Gives an imported operation its hook, and says whether it did. It *stands down* if this
    /// version of the dialect lacks the operation, or has it with another signature.
    pub fn add_syntax(&mut self, operation: &str, hook: SyntaxHook) -> bool {
        let definition = self.declared::<OpDefinition>(operation);
        let Some(definition) = definition.filter(|it| it.imported.is_some()) else { return false };
        if hook.expects.is_empty() || hook.fits(&definition.signature()) {
            self.operation(operation).attach::<SyntaxHook>(hook);
            return true;
        }
        let (expects, has) = (hook.expects, definition.signature());
        let cause = format!("its hook stands down, being for `{expects}` and not for `{has}`");
        let model = crate::Model::named::<StoodDown, _>(expects, expects, StoodDown(cause));
        self.operation(operation).attach_model(model);
        false
    }

    /// Gives a directive to the imported operations of a dialect.
    pub fn add_directive(&mut self, namespace: &str, hook: DirectiveHook) {
        let name = [hook.directive.name, &hook.expects.join(" or ")].join(" for ");
        self.dialect(namespace).contribute::<DirectiveHook>(&name, hook);
    }
}

impl OpDefinition {
    /// Its parts in one line, such as `%inputs* %mask? #axis =result {body ^next`. Those are
    /// operands, an attribute, a result, a region and a successor; `?` is optional and `*` variadic.
    pub fn signature(&self) -> String {
        let words = self.parts.iter().map(|part| {
            let sigil = match part.role {
                Role::Operand(_) => "%",
                Role::Attribute(..) => "#",
                Role::Result(_) => "=",
                Role::Region(_) => "{",
                Role::Successor => "^",
            };
            [sigil, &part.name, part.arity.suffix()].concat()
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// The hook of `name`, which this defines.
    #[inline]
    pub(super) fn hook<'c>(&self, name: OperationName<'c>) -> Option<&'c SyntaxHook> {
        self.imported.as_ref()?;
        name.interface::<SyntaxHook>().ok()?
    }
}
