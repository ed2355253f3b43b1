//! The syntax of the operations that match payload.

use super::Result;
use crate::define::{Directive, DirectiveHook, Parsing, Printing, SyntaxHook, ints};
use crate::parser::{Delimiter, OpParser};
use crate::{Attribute, OpPrinter};

pub(super) const FOREACH_MATCH: SyntaxHook =
    SyntaxHook::new("%_ %_* =_ =_*").name_results(|op, hints| {
        for (index, result) in op.results().enumerate() {
            hints.value(result, if index == 0 { "updated_root" } else { "yielded" });
        }
    });

/// `'all' | integers | 'except' '(' integers ')'`
pub(super) const DIMENSIONS: DirectiveHook = DirectiveHook::new(
    Directive { name: "TransformMatchDims", parse: parse_dimensions, print: print_dimensions },
    &["attribute, attribute, attribute"],
)
.printable(are_printable_dimensions);

const LIST: usize = 0;
const IS_INVERTED: usize = 1;
const IS_ALL: usize = 2;

/// `@matcher -> @action, …`
pub(super) const SYMBOL_PAIRS: DirectiveHook = DirectiveHook::new(
    Directive { name: "ForeachMatchSymbols", parse: parse_pairs, print: print_pairs },
    &["attribute, attribute"],
)
.printable(are_printable_pairs);

const MATCHERS: usize = 0;
const ACTIONS: usize = 1;

fn parse_dimensions<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    let (context, mut list) = (parser.context(), Vec::new());
    if parser.eat_keyword("all") {
        parts.set_attribute(IS_ALL, Attribute::unit(context));
    } else {
        let is_inverted = parser.eat_keyword("except");
        if is_inverted {
            parts.set_attribute(IS_INVERTED, Attribute::unit(context));
            parser.expect("(")?;
        }
        parser.list(Delimiter::None, |parser| parser.integer().map(|it| list.push(it)))?;
        if is_inverted {
            parser.expect(")")?;
        }
    }
    parts.set_attribute(LIST, Attribute::i64_array(context, &list));
    Ok(())
}

fn are_printable_dimensions(parts: Printing<'_, '_, '_>) -> bool {
    let is_empty = parts.attribute(LIST).map(|list| ints(list).next().is_none());
    match parts.attribute(IS_ALL) {
        Some(_) => is_empty == Some(true) && parts.attribute(IS_INVERTED).is_none(),
        None => is_empty == Some(false),
    }
}

fn print_dimensions<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    if parts.attribute(IS_ALL).is_some() {
        return printer.text("all");
    }
    let is_inverted = parts.attribute(IS_INVERTED).is_some();
    printer.text(if is_inverted { "except(" } else { "" });
    let list = parts.attribute(LIST).into_iter().flat_map(ints);
    printer.list(list, |printer, dimension| printer.integer(dimension));
    printer.text(if is_inverted { ")" } else { "" });
}

fn parse_pairs<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let (mut matchers, mut actions) = (Vec::new(), Vec::new());
    parser.list(Delimiter::None, |parser| {
        matchers.push(Attribute::symbol_ref(parser.symbol_name()?, &[])?);
        parser.expect("->")?;
        actions.push(Attribute::symbol_ref(parser.symbol_name()?, &[])?);
        Ok(())
    })?;
    parts.set_attribute(MATCHERS, Attribute::array(parser.context(), &matchers)?);
    parts.set_attribute(ACTIONS, Attribute::array(parser.context(), &actions)?);
    Ok(())
}

fn symbols<'c>(parts: Printing<'_, '_, 'c>, argument: usize) -> &'c [Attribute<'c>] {
    parts.attribute(argument).and_then(Attribute::as_array).unwrap_or_default()
}

fn are_printable_pairs(parts: Printing<'_, '_, '_>) -> bool {
    let (matchers, actions) = (symbols(parts, MATCHERS), symbols(parts, ACTIONS));
    !matchers.is_empty()
        && matchers.len() == actions.len()
        && matchers.iter().chain(actions).all(|symbol| symbol.as_flat_symbol_ref().is_some())
}

fn print_pairs<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let pairs = symbols(parts, MATCHERS).iter().zip(symbols(parts, ACTIONS));
    printer.list(pairs, |printer, (&matcher, &action)| {
        printer.indented(|printer| printer.indented(OpPrinter::newline));
        printer.attribute(matcher);
        printer.text(" -> ");
        printer.attribute(action);
    });
}
