//! The operations that list what a definition has: its parameters, operands and so on.

use super::names::{check_count, check_names, strings};
use super::values::{CONSTRAINT, Names, REGION, Variadicities, variadicities, variadicity_array};
use crate::define::*;
use crate::parser::{Delimiter, OpParser};
use crate::{Attribute, Diagnostic, Op, OpPrinter, OpView};

type Outcome = Result<(), Diagnostic>;

operations! {
    /// The parameters of a type or an attribute.
    pub struct ParametersOp("irdl.parameters") {
        operand[variadic] args: CONSTRAINT;
        attribute names: Names;
    } with {
        parents: &["irdl.attribute", "irdl.type"],
        format: "`` custom<Fields>($args, $names) attr-dict",
        directives: &[FIELDS],
        verify: |op| check_names(op, ParametersOp::wrap(op).names(), "parameter"),
    }

    /// The operands of an operation.
    pub struct OperandsOp("irdl.operands") {
        operand[variadic] args: CONSTRAINT;
        attribute names: Names;
        attribute variadicity: Variadicities;
    } with {
        parents: &["irdl.operation"],
        format: "`` custom<Groups>($args, $names, $variadicity) attr-dict",
        directives: &[GROUPS],
        verify: |op| verify_groups(op, OperandsOp::wrap(op).names(), OperandsOp::wrap(op).variadicity(), "operand"),
    }

    /// The results of an operation.
    pub struct ResultsOp("irdl.results") {
        operand[variadic] args: CONSTRAINT;
        attribute names: Names;
        attribute variadicity: Variadicities;
    } with {
        parents: &["irdl.operation"],
        format: "`` custom<Groups>($args, $names, $variadicity) attr-dict",
        directives: &[GROUPS],
        verify: |op| verify_groups(op, ResultsOp::wrap(op).names(), ResultsOp::wrap(op).variadicity(), "result"),
    }

    /// The attributes that an operation must have.
    pub struct AttributesOp("irdl.attributes") {
        operand[variadic] values as "attributeValues": CONSTRAINT;
        attribute names as "attributeValueNames": Names;
    } with {
        parents: &["irdl.operation"],
        format: "custom<Entries>($attributeValues, $attributeValueNames) attr-dict",
        directives: &[ENTRIES],
        verify: verify_attributes,
    }

    /// The regions of an operation.
    pub struct RegionsOp("irdl.regions") {
        operand[variadic] args: REGION;
        attribute names: Names;
    } with {
        parents: &["irdl.operation"],
        format: "`` custom<Fields>($args, $names) attr-dict",
        directives: &[FIELDS],
        verify: |op| check_names(op, RegionsOp::wrap(op).names(), "region"),
    }
}

fn verify_groups(
    op: Op<'_, '_>,
    names: &[Attribute<'_>],
    kinds: Attribute<'_>,
    what: &str,
) -> Outcome {
    check_count(
        op,
        format_args!("{what}s and their variadicities"),
        op.num_operands(),
        variadicities(kinds).count(),
    )?;
    check_names(op, names, what)
}

fn verify_attributes(op: Op<'_, '_>) -> Outcome {
    let (names, constraints) = (AttributesOp::wrap(op).names().len(), op.num_operands());
    if names == constraints {
        return Ok(());
    }
    Err(op.error(format_args!(
        "the number of attribute names and their constraints must be the same \
         but got {names} and {constraints} respectively"
    )))
}

/// `(name: %0, …)`
const FIELDS: Directive = Directive {
    name: "Fields",
    parse: |parser, parsing| parse_fields(parser, parsing, false),
    print: |printer, printing| print_fields(printer, printing, false),
};

/// `(name: %0, other: optional %1, …)`
const GROUPS: Directive = Directive {
    name: "Groups",
    parse: |parser, parsing| parse_fields(parser, parsing, true),
    print: |printer, printing| print_fields(printer, printing, true),
};

/// `{"name" = %0, …}`, or nothing.
const ENTRIES: Directive =
    Directive { name: "Entries", parse: parse_entries, print: print_entries };

fn parse_fields<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parsing: &mut Parsing<'_, 'c, 's>,
    groups: bool,
) -> Outcome {
    let (context, mut names, mut kinds) = (parser.context(), Vec::new(), Vec::new());
    parser.list(Delimiter::Paren, |parser| {
        names.push(Attribute::string(context, parser.keyword()?));
        parser.expect(":")?;
        if groups {
            kinds.push(Arity::eat(parser).unwrap_or_default().to_attribute(context)?);
        }
        parsing.push_operand(0, parser.operand()?);
        Ok(())
    })?;
    parsing.set_attribute(1, Attribute::array(context, &names)?);
    if groups {
        parsing.set_attribute(2, variadicity_array(context, &kinds)?);
    }
    Ok(())
}

fn print_fields<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    printing: Printing<'_, 'a, 'c>,
    groups: bool,
) {
    let mut kinds =
        groups.then(|| printing.attribute(2)).flatten().into_iter().flat_map(variadicities);
    printer.text("(");
    printer.list(strings(names(&printing)).zip(printing.operands(0)), |printer, (name, value)| {
        printer.keyword_or_string(name.as_bytes());
        printer.text(": ");
        if let Some(kind) = kinds.next().filter(|&kind| kind != Arity::Single) {
            printer.text(kind.keyword());
            printer.text(" ");
        }
        printer.operand(value);
    });
    printer.text(")");
}

fn parse_entries<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parsing: &mut Parsing<'_, 'c, 's>,
) -> Outcome {
    let mut names = Vec::new();
    if parser.eat("{") {
        loop {
            names.push(parser.attribute()?);
            parser.expect("=")?;
            parsing.push_operand(0, parser.operand()?);
            if !parser.eat(",") {
                break;
            }
        }
        parser.expect("}")?;
    }
    parsing.set_attribute(1, Attribute::array(parser.context(), &names)?);
    Ok(())
}

fn print_entries<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, printing: Printing<'_, 'a, 'c>) {
    if names(&printing).is_empty() {
        return;
    }
    printer.text("{");
    printer.list(names(&printing).iter().zip(printing.operands(0)), |printer, (&name, value)| {
        printer.attribute(name);
        printer.text(" = ");
        printer.operand(value);
    });
    printer.text("}");
}

fn names<'c>(printing: &Printing<'_, '_, 'c>) -> &'c [Attribute<'c>] {
    printing.attribute(1).and_then(Attribute::as_array).unwrap_or_default()
}
