//! A small dialect, and helpers for the tests.

use dialect_registry::ir::{InherentAttribute, NameHints, RegionStyle};
use dialect_registry::parser::{ParseOptions, parse_module_with};
use dialect_registry::*;

pub(crate) type Checked = std::result::Result<(), Diagnostic>;

pub(crate) struct Toy;

impl Dialect for Toy {
    const NAMESPACE: &str = "toy";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.operation("toy.op").attach::<dyn OpHooks>(Traits::NONE);
        dialect.operation("toy.end").attach::<dyn OpHooks>(Traits::TERMINATOR);
        dialect.operation("toy.func").attach::<dyn OpHooks>(Traits::ISOLATED | Traits::SYMBOL);
        dialect
            .operation("toy.island")
            .attach::<dyn OpHooks>(Traits::ISOLATED | Traits::NO_TERMINATOR);
        dialect
            .operation("toy.scope")
            .attach::<dyn OpHooks>(Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK);
        dialect.operation("toy.call").attach::<dyn OpHooks>(Call);
        dialect.operation("toy.named").attach::<dyn OpHooks>(Named);
        Ok(Toy)
    }
}

/// Refers to the symbol `callee`, and has `tail = false` by default.
struct Call;

impl OpHooks for Call {
    fn traits(&self) -> Traits {
        Traits::SYMBOL_USER
    }

    fn inherent_attributes(&self) -> &[InherentAttribute] {
        const {
            &[
                InherentAttribute::new("callee"),
                InherentAttribute::with_default("tail", |context| {
                    Ok(Attribute::bool(context, false))
                }),
            ]
        }
    }

    fn verify_symbol_uses<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        symbols: &SymbolTables<'a, 'c>,
    ) -> Checked {
        let callee = op.property("callee").and_then(|callee| symbols.lookup(op, callee));
        callee.map(drop).ok_or_else(|| op.error("has no callee"))
    }
}

/// Suggests the strings in `results`, `arguments` and `blocks` as names, by position.
struct Named;

fn suggestions<'c>(op: Op<'_, 'c>, key: &str) -> impl Iterator<Item = Option<StringAttr<'c>>> {
    op.attribute(key)
        .and_then(Attribute::as_array)
        .unwrap_or_default()
        .iter()
        .map(|name| name.as_string())
}

impl OpHooks for Named {
    fn traits(&self) -> Traits {
        Traits::NO_TERMINATOR
    }

    fn has_custom_form(&self) -> bool {
        true
    }

    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
        printer.text("(");
        printer.operands(op.operands());
        printer.text(")");
        printer.attribute_dictionary(op.attributes(), &["results", "arguments", "blocks"]);
        for region in op.regions() {
            printer.text(" ");
            printer.region(region, RegionStyle::PLAIN);
        }
    }

    fn name_results<'a, 'c>(&self, op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        for (result, name) in op.results().zip(suggestions(op, "results")) {
            name.inspect(|name| hints.value(result, name));
        }
    }

    fn name_region<'a, 'c>(&self, region: Region<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        let op = region.parent_op().unwrap();
        for (argument, name) in
            region.blocks().flat_map(Block::arguments).zip(suggestions(op, "arguments"))
        {
            name.inspect(|name| hints.value(argument, name));
        }
        for (block, name) in region.blocks().zip(suggestions(op, "blocks")) {
            name.inspect(|name| hints.block(block, name));
        }
    }

    fn default_dialect(&self) -> &str {
        "toy"
    }
}

pub(crate) fn registry() -> DialectRegistry {
    let registry = DialectRegistry::new();
    registry.insert::<Toy>().unwrap();
    registry
}

/// A context that knows `toy` and allows any other dialect.
pub(crate) fn context() -> Context {
    let context = Context::with_registry(&registry()).unwrap();
    context.allow_unregistered_dialects(true);
    context
}

/// Parses without verifying.
pub(crate) fn parse<'c>(context: &'c Context, text: &str) -> Module<'c> {
    let options = ParseOptions { verify: false, ..ParseOptions::default() };
    parse_module_with(context, &Source::new("test", text), &options).unwrap()
}

/// The first operation called `name`.
pub(crate) fn find(module: &Module<'_>, name: &str) -> OpId {
    module.root().walk().find(|op| op.name().as_str() == name).unwrap().id()
}

#[track_caller]
pub(crate) fn assert_refused<T>(outcome: Result<T>, phrase: &str) {
    let error = outcome.err().expect("it should fail").to_string();
    assert!(error.contains(phrase), "{error}");
}
