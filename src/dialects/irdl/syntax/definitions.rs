//! The operations that define a dialect, a type, an attribute and an operation.

use foldhash::HashMap;

use super::names::{check_name, strings};
use super::{AttributesOp, OperandsOp, ParametersOp, RegionsOp, ResultsOp};
use crate::define::*;
use crate::dialects::irdl::spec::is_namespace;
use crate::parser::OpParser;
use crate::{Diagnostic, Op, OpPrinter, OpView, RegionStyle, Traits};

type Outcome = Result<(), Diagnostic>;

const FORMAT: &str = "$sym_name attr-dict-with-keyword custom<Body>($body)";
const MEMBER: Traits =
    Traits::SYMBOL.union(Traits::NO_TERMINATOR).union(Traits::NO_REGION_ARGUMENTS);

operations! {
    /// Defines a dialect.
    pub struct DialectOp("irdl.dialect") {
        attribute sym_name: attr::SymbolName;
        region body: SINGLE_BLOCK;
    } with {
        traits: Traits::SYMBOL | Traits::SYMBOL_TABLE | Traits::ISOLATED | Traits::NO_TERMINATOR,
        format: FORMAT,
        directives: &[BODY],
        verify: verify_dialect,
    }

    /// Defines a type.
    pub struct TypeOp("irdl.type") {
        attribute sym_name: attr::SymbolName;
        region body: SINGLE_BLOCK;
    } with {
        traits: MEMBER,
        parents: &["irdl.dialect"],
        format: FORMAT,
        directives: &[BODY],
        verify: |op| verify_member(op, "type", b"!", &[ParametersOp::NAME]),
    }

    /// Defines an attribute.
    pub struct AttributeOp("irdl.attribute") {
        attribute sym_name: attr::SymbolName;
        region body: SINGLE_BLOCK;
    } with {
        traits: MEMBER,
        parents: &["irdl.dialect"],
        format: FORMAT,
        directives: &[BODY],
        verify: |op| verify_member(op, "attribute", b"#", &[ParametersOp::NAME]),
    }

    /// Defines an operation.
    pub struct OperationOp("irdl.operation") {
        attribute sym_name: attr::SymbolName;
        region body: SINGLE_BLOCK;
    } with {
        traits: MEMBER,
        parents: &["irdl.dialect"],
        format: FORMAT,
        directives: &[BODY],
        verify: |op| {
            verify_member(op, "operation", b"", &[OperandsOp::NAME, ResultsOp::NAME, AttributesOp::NAME, RegionsOp::NAME])
        },
        verify_regions: verify_distinct_names,
    }
}

/// A region of one block, which is left out if it is empty.
const BODY: Directive = Directive { name: "Body", parse: parse_body, print: print_body };

fn parse_body<'c, 's>(parser: &mut OpParser<'c, 's>, parsing: &mut Parsing<'_, 'c, 's>) -> Outcome {
    let written = parser.optional_region(&[])?;
    let module = parser.module_mut();
    let body = written.unwrap_or_else(|| module.create_region());
    ensure_block(module, body)?;
    parsing.push_region(0, body);
    Ok(())
}

fn print_body<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, printing: Printing<'_, 'a, 'c>) {
    for body in printing.regions(0).filter(|body| body.ops().next().is_some()) {
        printer.region(body, RegionStyle::PLAIN);
    }
}

fn verify_dialect(op: Op<'_, '_>) -> Outcome {
    let name = DialectOp::wrap(op).sym_name();
    if !name.to_str().is_some_and(is_namespace) {
        return Err(op.error("invalid dialect name"));
    }
    check_name(op, name.as_bytes(), "dialect")
}

/// Its name may start with `sigil`, and it holds at most one of each of `lists`.
fn verify_member(op: Op<'_, '_>, what: &str, sigil: &[u8], lists: &[&str]) -> Outcome {
    for list in lists {
        if op.children().filter(|child| child.name().as_str() == *list).nth(1).is_some() {
            return Err(op.plain_error(format_args!(
                "failed to verify AtMostOneChildOf trait: the operation contains at least two \
                 operations of type {list}"
            )));
        }
    }
    let name = op.symbol_name().map_or(&[][..], |name| name.as_bytes());
    check_name(op, name.strip_prefix(sigil).unwrap_or(name), what)
}

fn verify_distinct_names(op: Op<'_, '_>) -> Outcome {
    let mut owners = HashMap::default();
    for child in op.children() {
        let list @ (OperandsOp::NAME | ResultsOp::NAME | RegionsOp::NAME) = child.name().as_str()
        else {
            continue;
        };
        let list = list.trim_start_matches("irdl.");
        for name in
            strings(child.property("names").and_then(|names| names.as_array()).unwrap_or_default())
        {
            if let Some(first) = owners.insert(name, list) {
                return Err(op.error(format_args!(
                    "contains a value named '{name}' for both its {first} and {list}"
                )));
            }
        }
    }
    Ok(())
}
