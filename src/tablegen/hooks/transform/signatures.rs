//! Directives that give the types of one operand and of the results.

use smallvec::SmallVec;

use super::{Result, is_function};
use crate::OpPrinter;
use crate::define::{Directive, DirectiveHook, Parsing, Printing};
use crate::parser::OpParser;

/// `(operand) -> results`, or only `operand` if there are no results.
pub(super) const SEMI_FUNCTION: DirectiveHook = DirectiveHook::new(
    Directive { name: "SemiFunctionType", parse: parse_semi_function, print: print_semi_function },
    &["type, type*", "type, type?", r#"type, type, "false""#],
)
.printable(|parts| parts.types(RESULTS).len() > 0 || !parts.types(OPERAND).any(is_function));

pub(super) const MULTITILE_SIZES: DirectiveHook =
    uniform("MultitileSizesTypes", &["type, type, type, type"]);
pub(super) const CONTINUOUS_TILE_SIZES: DirectiveHook =
    uniform("ContinuousTileSizeTypes", &["type, type, type"]);

const OPERAND: usize = 0;
const RESULTS: usize = 1;

/// `(operand) -> result`, where one type stands for all results.
const fn uniform(name: &'static str, expects: &'static [&'static str]) -> DirectiveHook {
    let directive = Directive { name, parse: parse_uniform, print: print_semi_function };
    DirectiveHook::new(directive, expects).printable(|parts| {
        (RESULTS..parts.argument_count()).all(|other| parts.types(other).eq(parts.types(RESULTS)))
    })
}

fn parse_semi_function<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    // A third argument says that there is exactly one result.
    if parts.text(RESULTS + 1).is_some() {
        return parse_one_result(parser, parts, RESULTS + 1);
    }
    let has_results = parser.eat("(");
    parts.push_type(OPERAND, parser.ty()?);
    if has_results {
        let mut results = SmallVec::<[_; 4]>::new();
        parser.expect(")")?;
        parser.expect("->")?;
        parser.function_results(&mut results)?;
        results.into_iter().for_each(|ty| parts.push_type(RESULTS, ty));
    }
    Ok(())
}

fn parse_uniform<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    parse_one_result(parser, parts, parts.argument_count())
}

/// Reads `(operand) -> result`, and gives the result's type to the arguments before `end`.
fn parse_one_result<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
    end: usize,
) -> Result {
    let start = parser.offset();
    let Some((&[operand], &[result])) = parser.ty()?.as_function() else {
        return Err(parser.error_at(start, "expected a function type of one input and one result"));
    };
    parts.push_type(OPERAND, operand);
    (RESULTS..end).for_each(|argument| parts.push_type(argument, result));
    Ok(())
}

fn print_semi_function<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    match parts.types(RESULTS).len() {
        0 => printer.types(parts.types(OPERAND)),
        _ => printer.function_type(parts.types(OPERAND), parts.types(RESULTS)),
    }
}
