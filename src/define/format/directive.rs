//! Hand-written pieces of a format.

use super::parse::Gathered;
use super::{DICTIONARY, TEXT, print};
use crate::define::hook::{DirectiveHook, lacks_hook};
use crate::define::rules::of_part;
use crate::define::{Blocks, OpDefinition, Regions, Values};
use crate::parser::{OpParser, UnresolvedOperand};
use crate::{
    Attribute, BlockId, Diagnostic, NamedAttribute, Op, OpPrinter, OperationName, RegionId, Result,
    Type,
};

/// What `custom<Name>(arguments)` stands for in a format. Both functions name the arguments by
/// their position, so one directive serves several operations.
///
/// ```
/// use dialect_registry::define::*;
///
/// /// `%x : i32`, for `custom<Typed>($x, type($x))`.
/// const TYPED: Directive = Directive {
///     name: "Typed",
///     parse: |parser, parts| {
///         parts.push_operand(0, parser.operand()?);
///         parts.push_type(1, parser.colon_type()?);
///         Ok(())
///     },
///     print: |printer, parts| {
///         printer.operands(parts.operands(0));
///         printer.text(" : ");
///         printer.types(parts.types(1));
///     },
/// };
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    /// The name in the angle brackets.
    pub name: &'static str,
    /// Reads its text.
    pub parse:
        for<'c, 's> fn(&mut OpParser<'c, 's>, &mut Parsing<'_, 'c, 's>) -> Result<(), Diagnostic>,
    /// Writes its text.
    pub print: for<'a, 'c> fn(&mut OpPrinter<'_, 'a, 'c>, Printing<'_, 'a, 'c>),
}

/// One use of a directive.
#[derive(Debug)]
pub(super) struct Custom {
    pub(super) name: Box<str>,
    /// `None` in an imported format, where it is looked for in each context.
    pub(super) directive: Option<&'static Directive>,
    pub(super) arguments: Vec<usize>,
    /// What each argument is, as [`DirectiveHook::new`] spells it, and all of those together.
    pub(super) kinds: Vec<String>,
    pub(super) signature: String,
}

impl Custom {
    /// The parts that it reads itself.
    pub(super) fn own_parts(&self) -> impl Iterator<Item = usize> {
        let own = self.arguments.iter().zip(&self.kinds).filter(|(_, it)| !it.starts_with("ref "));
        own.map(|(&part, _)| part).filter(|&part| part != TEXT && part != DICTIONARY)
    }

    /// The directive, in the format of the operation `name`.
    #[inline]
    pub(super) fn find<'c>(&self, name: OperationName<'c>) -> Result<&'c Directive> {
        self.directive.map_or_else(|| Ok(&self.hook(name)?.directive), Ok)
    }

    pub(super) fn hook<'c>(&self, name: OperationName<'c>) -> Result<&'c DirectiveHook> {
        let hooks = name.dialect()?.map(|it| it.contributions::<DirectiveHook>()).transpose()?;
        let mut namesakes =
            hooks.into_iter().flatten().filter(|it| it.directive.name == &*self.name);
        let found = namesakes.clone().find(|hook| hook.expects.contains(&&*self.signature));
        found.ok_or_else(|| {
            let other = namesakes.next().map(|hook| {
                format!(" (the one for `{}` stands down)", hook.expects.join("` or `"))
            });
            let (directive, other) = (&self.name, other.unwrap_or_default());
            lacks_hook(name, format_args!("read custom<{directive}>({}){other}", self.signature))
        })
    }

    fn text(&self, argument: usize) -> Option<&str> {
        self.kinds.get(argument)?.strip_prefix('"')?.strip_suffix('"')
    }
}

/// Takes what a [`Directive`] reads. Its methods panic on a position that the format does not give.
pub struct Parsing<'p, 'c, 's> {
    pub(super) definition: &'p OpDefinition,
    pub(super) gathered: &'p mut Gathered<'c, 's>,
    pub(super) properties: &'p mut Vec<NamedAttribute<'c>>,
    pub(super) attributes: &'p mut Vec<NamedAttribute<'c>>,
    pub(super) custom: &'p Custom,
}

impl<'c, 's> Parsing<'_, 'c, 's> {
    /// How many arguments the format gives the directive.
    pub fn argument_count(&self) -> usize {
        self.custom.arguments.len()
    }

    /// A string argument without its quotes, if there is one at that position.
    pub fn text(&self, argument: usize) -> Option<&str> {
        self.custom.text(argument)
    }

    /// The attributes that `attr-dict` stands for. Inherent ones may go here too.
    pub fn dictionary(&mut self) -> &mut Vec<NamedAttribute<'c>> {
        self.attributes
    }

    /// What has been read for a `ref($operand)` argument.
    pub fn operands(&self, argument: usize) -> impl Iterator<Item = UnresolvedOperand<'s>> + Clone {
        of_part(&self.gathered.operands, self.custom.arguments[argument])
    }

    /// Adds a member to an operand argument.
    pub fn push_operand(&mut self, argument: usize, operand: UnresolvedOperand<'s>) {
        self.gathered.operands.push((self.custom.arguments[argument] as u8, operand));
    }

    /// Adds a member to a `type(…)` argument.
    pub fn push_type(&mut self, argument: usize, ty: Type<'c>) {
        self.gathered.types.push((self.custom.arguments[argument] as u8, ty));
    }

    /// Adds a member to a region argument.
    pub fn push_region(&mut self, argument: usize, region: RegionId) {
        self.gathered.regions.push((self.custom.arguments[argument] as u8, region));
    }

    /// Adds a member to a successor argument.
    pub fn push_successor(&mut self, argument: usize, block: BlockId) {
        self.gathered.successors.push((self.custom.arguments[argument] as u8, block));
    }

    /// Sets an attribute argument, once.
    pub fn set_attribute(&mut self, argument: usize, value: Attribute<'c>) {
        self.properties.push(NamedAttribute::new(
            &*self.definition.parts[self.custom.arguments[argument]].name,
            value,
        ));
    }

    /// What has been read for a `ref(type(…))` argument.
    pub fn types(&self, argument: usize) -> impl Iterator<Item = Type<'c>> + Clone {
        of_part(&self.gathered.types, self.custom.arguments[argument])
    }

    /// What has been read for a `ref($attribute)` argument.
    pub fn attribute(&self, argument: usize) -> Option<Attribute<'c>> {
        let name = &*self.definition.parts[self.custom.arguments[argument]].name;
        self.properties.iter().find(|entry| entry.name == name).map(|entry| entry.value)
    }
}

/// Gives a [`Directive`] what to write. Its methods panic on a position that the format does not
/// give.
#[derive(Clone, Copy)]
pub struct Printing<'p, 'a, 'c> {
    pub(super) definition: &'p OpDefinition,
    pub(super) op: Op<'a, 'c>,
    pub(super) custom: &'p Custom,
}

impl<'a, 'c> Printing<'_, 'a, 'c> {
    /// How many arguments the format gives the directive.
    pub fn argument_count(&self) -> usize {
        self.custom.arguments.len()
    }

    /// A string argument without its quotes, if there is one at that position.
    pub fn text(&self, argument: usize) -> Option<&str> {
        self.custom.text(argument)
    }

    /// The operation that is being printed.
    pub fn op(self) -> Op<'a, 'c> {
        self.op
    }

    /// The members of an operand argument.
    pub fn operands(self, argument: usize) -> Values<'a, 'c> {
        print::values(self.definition, self.op, self.custom.arguments[argument])
    }

    /// The members of a `type(…)` argument.
    pub fn types(self, argument: usize) -> impl ExactSizeIterator<Item = Type<'c>> + Clone {
        self.operands(argument).types()
    }

    /// The members of a region argument.
    pub fn regions(self, argument: usize) -> Regions<'a, 'c> {
        self.definition.regions(self.op, self.custom.arguments[argument])
    }

    /// The members of a successor argument.
    pub fn successors(self, argument: usize) -> Blocks<'a, 'c> {
        self.definition.successors(self.op, self.custom.arguments[argument])
    }

    /// An attribute argument, if the operation has it.
    pub fn attribute(self, argument: usize) -> Option<Attribute<'c>> {
        self.op.property(&self.definition.parts[self.custom.arguments[argument]].name)
    }
}
