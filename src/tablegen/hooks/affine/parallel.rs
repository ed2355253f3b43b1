//! `affine.parallel`.
//!
//! One map holds the lower bounds of all its loops, and one the upper. Beside each is a list of
//! *groups*, which says how many results belong to each loop.

use super::control::YIELD;
use super::maps::{BoundMap, WrittenMap, map_of};
use crate::define::SyntaxHook;
use crate::define::attr::Kind;
use crate::dialects::arith::AtomicRmwKind;
use crate::dialects::shared::index_list::Extents;
use crate::dialects::shared::region_flow::{print_body, print_results};
use crate::dialects::shared::syntax::{
    Result, arguments, counters, set_property, terminated_region,
};
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Op, OpPrinter, Type, Value};

pub(super) const PARALLEL: SyntaxHook = SyntaxHook::new(
    "#reductions #lowerBoundsMap #lowerBoundsGroups #upperBoundsMap #upperBoundsGroups #steps \
     %_* =_* {_",
)
.syntax(parse, print)
.printable(is_printable);

/// The names that belong to the lower bounds, or to the upper.
struct Side {
    map: &'static str,
    groups: &'static str,
    keyword: &'static str,
}

const LOWER: Side = Side { map: "lowerBoundsMap", groups: "lowerBoundsGroups", keyword: "max" };
const UPPER: Side = Side { map: "upperBoundsMap", groups: "upperBoundsGroups", keyword: "min" };

/// A reduction is stored as its position here.
const REDUCTIONS: &[&str] = AtomicRmwKind::CASES;

/// `(%i, ..) '=' bounds 'to' bounds ('step' (integer, ..))? ('reduce' (string, ..))? ('->' types)?
/// region dictionary?`
fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let counters = counters(parser)?;
    parser.expect("=")?;
    parse_bounds(parser, op, &LOWER)?;
    parser.expect_keyword("to")?;
    parse_bounds(parser, op, &UPPER)?;
    let steps = match parser.eat_keyword("step") {
        true => parse_steps(parser)?,
        false => Extents::from_elem(1, counters.len()),
    };
    let reductions =
        if parser.eat_keyword("reduce") { parse_reductions(parser)? } else { Extents::new() };
    for (name, numbers) in [("steps", steps), ("reductions", reductions)] {
        let elements = integers(Type::i64(parser.context()), &numbers)?;
        set_property(op, name, Attribute::array(parser.context(), &elements)?);
    }
    parser.optional_arrow_type_list(&mut op.result_types)?;
    terminated_region(parser, op, &counters, YIELD)?;
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `(bound, ..)`, where a bound is an expression, or the keyword and `(expression, ..)`.
fn parse_bounds<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    side: &Side,
) -> Result {
    let (mut bounds, mut groups) = (WrittenMap::default(), Extents::new());
    parser.list(Delimiter::Paren, |parser| {
        let before = bounds.results.len();
        if parser.eat_keyword(side.keyword) {
            bounds.read(parser, Delimiter::Paren)?;
        } else {
            bounds.results.push(parser.affine_expr_of_values(&mut bounds.operands)?);
        }
        groups.push((bounds.results.len() - before) as i64);
        Ok(())
    })?;
    let element = Type::i32(parser.context());
    let ty = Type::tensor(&[groups.len() as i64], element)?;
    set_property(op, side.groups, Attribute::dense(ty, &integers(element, &groups)?)?);
    bounds.resolve(parser, op).map(|map| set_property(op, side.map, map))
}

fn parse_steps(parser: &mut OpParser<'_, '_>) -> Result<Extents> {
    let (start, mut steps) = (parser.offset(), WrittenMap::default());
    steps.read(parser, Delimiter::Paren)?;
    let numbers: Option<_> = steps.results.iter().map(|step| step.as_constant()).collect();
    numbers.ok_or_else(|| parser.error_at(start, "steps must be constant integers"))
}

fn parse_reductions(parser: &mut OpParser<'_, '_>) -> Result<Extents> {
    let mut reductions = Extents::new();
    parser.list(Delimiter::Paren, |parser| {
        let (start, name) = (parser.offset(), parser.attribute()?);
        let is_named = |&known: &&str| name.as_string().is_some_and(|name| name == known);
        let Some(position) = REDUCTIONS.iter().position(is_named) else {
            return Err(parser.error_at(start, format_args!("invalid reduction value: {name}")));
        };
        reductions.push(position as i64);
        Ok(())
    })?;
    Ok(reductions)
}

fn integers<'c>(ty: Type<'c>, numbers: &[i64]) -> crate::Result<Vec<Attribute<'c>>> {
    numbers.iter().map(|&number| Attribute::integer(ty, number)).collect()
}

/// The bounds on one side, with groups that divide the results of the map among the loops.
struct Bounds<'a, 'c> {
    map: BoundMap<'a, 'c>,
    groups: Vec<usize>,
}

impl<'a, 'c> Bounds<'a, 'c> {
    fn take(
        op: Op<'a, 'c>,
        side: &Side,
        operands: &mut impl Iterator<Item = Value<'a, 'c>>,
    ) -> Option<Self> {
        let map = BoundMap::take(map_of(op, side.map)?, operands)?;
        let (sizes, loops) = (op.property(side.groups)?.as_dense()?, op.body()?.num_arguments());
        if sizes.ty() != Type::tensor(&[loops as i64], Type::i32(op.context())).ok()? {
            return None;
        }
        let size = |index| usize::try_from(sizes.get(index)?.as_i64()?).ok();
        let groups: Vec<_> = (0..sizes.len()).map(size).collect::<Option<_>>()?;
        (groups.iter().sum::<usize>() == map.map.results.len()).then_some(Bounds { map, groups })
    }

    fn print(&self, printer: &mut OpPrinter<'_, 'a, 'c>, side: &Side) {
        let mut rest = self.map.map.results;
        printer.list(&self.groups, |printer, &size| {
            let group;
            (group, rest) = rest.split_at(size);
            if size == 1 {
                return self.map.print(printer, group);
            }
            printer.text(side.keyword);
            printer.text("(");
            self.map.print(printer, group);
            printer.text(")");
        });
    }
}

/// All that the syntax shows ahead of the body.
struct Header<'a, 'c> {
    lower: Bounds<'a, 'c>,
    upper: Bounds<'a, 'c>,
    steps: Extents,
    reductions: Vec<&'static str>,
}

impl<'a, 'c> Header<'a, 'c> {
    fn of(op: Op<'a, 'c>) -> Option<Self> {
        let numbers = |name| -> Option<Extents> {
            let is_i64 = |it: &Attribute<'c>| it.ty() == Some(Type::i64(op.context()));
            let elements = op.property(name)?.as_array()?.iter();
            elements.map(|element| element.as_i64().filter(|_| is_i64(element))).collect()
        };
        let reduction = |number| REDUCTIONS.get(usize::try_from(number).ok()?).copied();
        let mut operands = op.operands();
        let header = Header {
            lower: Bounds::take(op, &LOWER, &mut operands)?,
            upper: Bounds::take(op, &UPPER, &mut operands)?,
            steps: numbers("steps")?,
            reductions: numbers("reductions")?.into_iter().map(reduction).collect::<Option<_>>()?,
        };
        operands.next().is_none().then_some(header)
    }
}

fn is_printable(op: Op<'_, '_>) -> bool {
    Header::of(op).is_some_and(|Header { lower, upper, steps, reductions }| {
        lower.map.reads_back()
            && upper.map.reads_back()
            && steps.len() == lower.groups.len()
            && !steps.contains(&i64::MIN)
            && reductions.len() == op.num_results()
            && arguments(op).all(|counter| counter.ty().is_index())
    })
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some(Header { lower, upper, steps, reductions }) = Header::of(op) else { return };
    printer.text(" (");
    printer.operands(arguments(op));
    printer.text(") = (");
    lower.print(printer, &LOWER);
    printer.text(") to (");
    upper.print(printer, &UPPER);
    if steps.iter().any(|&step| step != 1) {
        printer.text(") step (");
        printer.list(steps, |printer, step| printer.integer(step));
    }
    if !reductions.is_empty() {
        printer.text(") reduce (");
        printer.list(reductions, |printer, name| {
            ["\"", name, "\""].into_iter().for_each(|text| printer.text(text))
        });
    }
    printer.text(")");
    print_results(printer, op);
    printer.text(" ");
    op.regions().for_each(|region| print_body(printer, region));
    let shown = [LOWER.map, LOWER.groups, UPPER.map, UPPER.groups, "steps", "reductions"];
    printer.attribute_dictionary(op.attributes(), &shown);
}
