//! The named operations, whose region follows from their name and the types of their operands.
//!
//! ```text
//! ('kind' '=' attribute)? ('indexing_maps' '=' attribute)? operands dictionary? ('->' types)?
//! ```

use smallvec::{SmallVec, smallvec};

use super::Result;
use super::formulas::Formula;
use super::operands::{self, Operands, SEGMENT_SIZES, stated_inputs};
use super::recipe::Recipe;
use super::scalar::Sign;
use crate::define::SyntaxHook;
use crate::ir::literal;
use crate::parser::{OpParser, ParsedOperation};
use crate::{
    Attribute, Context, Error, Location, NamedAttribute, Op, OpPrinter, OperationName, Type,
};

const CAST: &str = "cast";
const KIND: &str = "kind";
const MAPS: &str = "indexing_maps";
/// MLIR caches here the maps that follow from the other attributes, and prints them only in the
/// generic form.
const CACHED_MAPS: &str = "linalg.memoized_indexing_maps";

const ELEMENTWISE: &str = "elementwise";

/// The hook of the operation `name`, if we know its formula.
pub(super) fn hook(name: &str) -> Option<SyntaxHook> {
    let name = name.strip_prefix("linalg.")?;
    let expects = match (name, Maps::of(name)) {
        (ELEMENTWISE, _) => "%_* %_* #kind #indexing_maps =_* {_",
        _ if Formula::of_operation(name, Sign::Signed).is_none() => return None,
        (_, Some(_)) => "%_* %_* #indexing_maps =_* {_",
        (_, None) => "%_* %_* =_* {_",
    };
    Some(SyntaxHook::new(expects).syntax(parse, print).printable(is_printable))
}

/// What the indexing maps of an operation that stores them are, unless the text gives them.
#[derive(Clone, Copy)]
enum Maps {
    Required,
    Spelled(&'static str),
    /// For each operand, the identity of the rank of the output.
    Identities,
}

impl Maps {
    fn of(name: &str) -> Option<Self> {
        Some(match name {
            "contract" => Maps::Required,
            ELEMENTWISE => Maps::Identities,
            "matmul" => Maps::Spelled(
                "[affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, \
                 affine_map<(m, n, k) -> (m, n)>]",
            ),
            "batch_matmul" => Maps::Spelled(
                "[affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, \
                 affine_map<(b, m, n, k) -> (b, m, n)>]",
            ),
            "batch_reduce_matmul" => Maps::Spelled(
                "[affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, \
                 affine_map<(b, m, n, k) -> (m, n)>]",
            ),
            _ => return None,
        })
    }

    fn default<'c>(
        self,
        context: &'c Context,
        operands: impl ExactSizeIterator<Item = Type<'c>>,
    ) -> Option<Attribute<'c>> {
        match self {
            Maps::Required => None,
            Maps::Spelled(text) => literal(context, text).ok(),
            Maps::Identities => {
                let count = operands.len();
                let rank = operands.last()?.as_shaped()?.shape?.len();
                let identity = Attribute::identity_map(context, rank as u32).ok()?;
                let all: SmallVec<[_; 4]> = smallvec![identity; count];
                Attribute::array(context, &all).ok()
            }
        }
    }
}

fn short_name(name: OperationName<'_>) -> &str {
    name.as_str().strip_prefix("linalg.").unwrap_or_default()
}

/// The region of the operation `name`, given its attributes `kind` and `cast`.
fn recipe<'c>(
    name: OperationName<'c>,
    [kind, cast]: [Option<Attribute<'c>>; 2],
    operands: impl Iterator<Item = Type<'c>>,
) -> crate::Result<Recipe<'static, 'c>> {
    let context = name.context();
    let is_unsigned = |cast| literal(context, "#linalg.type_fn<cast_unsigned>") == Ok(cast);
    let sign = if cast.is_some_and(is_unsigned) { Sign::Unsigned } else { Sign::Signed };
    let formula = match short_name(name) {
        ELEMENTWISE => kind.and_then(formula_of_kind),
        name => Formula::of_operation(name, sign),
    };
    let formula = formula.ok_or_else(|| Error::new("expected a known elementwise kind"))?;
    let mut recipe = Recipe::new(context, operands);
    formula.write(&mut recipe)?;
    Ok(recipe)
}

/// Goes by the name of the kind, since the numbers change between versions.
fn formula_of_kind(kind: Attribute<'_>) -> Option<Formula> {
    Formula::of_kind(kind.to_string().strip_prefix("#linalg.elementwise_kind<")?.strip_suffix('>')?)
}

fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (context, name) = (parser.context(), short_name(op.name));
    let kind = (name == ELEMENTWISE).then(|| parse_setting(parser, op, KIND)).transpose()?;
    let maps = Maps::of(name);
    let is_written = maps.is_some_and(|it| matches!(it, Maps::Required) || parser.at_keyword(MAPS));
    if is_written {
        parse_setting(parser, op, MAPS)?;
    }
    let operands = Operands::parse(parser, op)?;
    operands.state_sizes(op);
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    parser.optional_arrow_type_list(&mut op.result_types)?;

    let types = operands.types.iter().copied();
    if let Some(maps) = maps.filter(|_| op.properties.iter().all(|entry| entry.name != MAPS)) {
        let default = maps.default(context, types.clone());
        op.properties.extend(default.map(|maps| NamedAttribute::new(MAPS, maps)));
    }
    let cast = op.attributes.iter().find(|entry| entry.name == CAST).map(|entry| entry.value);
    let recipe = recipe(op.name, [kind, cast], types)?;
    op.regions.push(recipe.build(parser.module_mut(), Location::unknown(context))?);
    Ok(())
}

/// `name '=' attribute`
fn parse_setting<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    name: &str,
) -> Result<Attribute<'c>> {
    parser.expect_keyword(name)?;
    parser.expect("=")?;
    let value = parser.attribute()?;
    op.properties.push(NamedAttribute::new(name, value));
    Ok(value)
}

fn is_printable(op: Op<'_, '_>) -> bool {
    let recipe = recipe(op.name(), [op.property(KIND), op.attribute(CAST)], op.operand_types());
    recipe.is_ok_and(|recipe| recipe.describes_region_of(op))
        && (Maps::of(short_name(op.name())).is_none() || op.property(MAPS).is_some())
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let name = short_name(op.name());
    let mut elided: SmallVec<[&str; 4]> = smallvec![SEGMENT_SIZES];
    if let Some(kind) = op.property(KIND).filter(|_| name == ELEMENTWISE) {
        printer.text(" kind=");
        printer.attribute(kind);
        elided.push(KIND);
    }
    let maps = Maps::of(name);
    if let Some((maps, own)) = maps.zip(op.property(MAPS)) {
        if maps.default(op.context(), op.operand_types()) != Some(own) {
            printer.text(" indexing_maps = ");
            printer.attribute(own);
        }
        elided.push(MAPS);
    }
    if !matches!(maps, Some(Maps::Required)) {
        elided.push(CACHED_MAPS);
    }
    printer.attribute_dictionary(op.attributes(), &elided);
    operands::print(op, stated_inputs(op), printer);
    operands::print_results(op, printer);
}
