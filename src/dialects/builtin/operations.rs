//! `builtin.module` and `builtin.unrealized_conversion_cast`.

use crate::ir::{
    Block, Diagnostic, InherentAttribute, Op, OpHooks, OpPrinter, OpView, RegionStyle, StringAttr,
    Traits,
};

/// A view of `builtin.module`: an isolated symbol table, with an optional name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModuleOp<'a, 'c>(Op<'a, 'c>);

impl<'a, 'c> OpView<'a, 'c> for ModuleOp<'a, 'c> {
    const NAME: &'static str = "builtin.module";

    fn wrap(op: Op<'a, 'c>) -> Self {
        ModuleOp(op)
    }

    fn op(self) -> Op<'a, 'c> {
        self.0
    }
}

impl<'a, 'c> ModuleOp<'a, 'c> {
    /// Its one block, which it has if it verifies.
    pub fn body(self) -> Option<Block<'a, 'c>> {
        self.0.body()
    }

    /// Its name, if it has one.
    pub fn name(self) -> Option<StringAttr<'c>> {
        self.0.symbol_name()
    }
}

pub(super) struct ModuleHooks;

impl OpHooks for ModuleHooks {
    fn traits(&self) -> Traits {
        Traits::ISOLATED
            | Traits::OPTIONAL_SYMBOL
            | Traits::SYMBOL_TABLE
            | Traits::NO_TERMINATOR
            | Traits::SINGLE_BLOCK
            | Traits::GRAPH_REGIONS
            | Traits::NO_REGION_ARGUMENTS
    }

    fn inherent_attributes(&self) -> &[InherentAttribute] {
        const { &[InherentAttribute::new("sym_name"), InherentAttribute::new("sym_visibility")] }
    }

    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        require(op, op.num_regions() == 1, "requires one region")?;
        require(op, op.num_results() == 0, "requires zero results")?;
        require_no_successors(op)?;
        require(op, op.num_operands() == 0, "requires zero operands")?;
        require(
            op,
            op.body().is_some(),
            "region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks",
        )?;
        for name in self.inherent_attributes().iter().map(InherentAttribute::name) {
            if op.property(name).is_some_and(|value| value.as_string().is_none()) {
                return Err(op.error(format_args!(
                    "attribute '{name}' failed to satisfy constraint: string attribute"
                )));
            }
        }
        match op
            .discardable_attributes()
            .iter()
            .find(|entry| !entry.name.as_bytes().contains(&b'.'))
        {
            Some(entry) => Err(op.error(format_args!(
                "can only contain attributes with dialect-prefixed names, found: '{}'",
                entry.name
            ))),
            None => Ok(()),
        }
    }

    fn has_custom_form(&self) -> bool {
        true
    }

    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
        if let Some(name) = op.symbol_name() {
            printer.text(" ");
            printer.symbol_name(name.as_bytes());
        }
        printer.attribute_dictionary_with_keyword(op.attributes(), &["sym_name"]);
        for region in op.regions() {
            printer.text(" ");
            printer.region(region, RegionStyle::PLAIN);
        }
    }

    fn default_dialect(&self) -> &str {
        "builtin"
    }
}

pub(super) struct CastHooks;

impl OpHooks for CastHooks {
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        require(op, op.num_regions() == 0, "requires zero regions")?;
        require_no_successors(op)?;
        require(op, op.num_results() > 0, "expected at least one result for cast operation")
    }

    fn has_custom_form(&self) -> bool {
        true
    }

    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
        if op.num_operands() > 0 {
            printer.text(" ");
            printer.operands(op.operands());
            printer.text(" : ");
            printer.types(op.operand_types());
        }
        printer.text(" to ");
        printer.types(op.result_types());
        printer.attribute_dictionary(op.attributes(), &[]);
    }
}

fn require(op: Op<'_, '_>, holds: bool, message: &str) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(op.error(message)) }
}

fn require_no_successors(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    match op.num_successors() {
        0 => Ok(()),
        count => Err(op.error(format_args!("requires 0 successors but found {count}"))),
    }
}
