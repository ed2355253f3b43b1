//! `linalg.generic` and `linalg.yield`.

use smallvec::SmallVec;

use super::Result;
use super::operands::{self, Operands, SEGMENT_SIZES, Types, stated_inputs};
use crate::define::SyntaxHook;
use crate::ir::literal;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Diagnostic, NamedAttribute, Op, OpPrinter, RegionStyle};

pub(super) const GENERIC: SyntaxHook =
    SyntaxHook::new("%_* %_* #indexing_maps #iterator_types =_* {_")
        .syntax(parse, print)
        .printable(is_printable)
        .name_region(|region, hints| operands::name_arguments(region, hints, stated_inputs, "out"));

pub(super) const YIELD: SyntaxHook = SyntaxHook::new("%_*").syntax(parse_yield, print_yield);

const ITERATOR_TYPES: &str = "iterator_types";

/// The attributes that do not follow `attrs =`. All but the first are in the leading dictionary.
const OWN: [&str; 5] = [SEGMENT_SIZES, "doc", "indexing_maps", ITERATOR_TYPES, "library_call"];

/// Each kind of loop, as the custom form writes it and as the operation stores it.
const ITERATORS: [(&str, &str); 2] = [
    ("parallel", "#linalg.iterator_type<parallel>"),
    ("reduction", "#linalg.iterator_type<reduction>"),
];

/// `dictionary operands ('attrs' '=' dictionary)? region ('->' types)?`
fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let start = parser.offset();
    // It is often an alias.
    let Some(leading) = parser.attribute()?.as_dictionary() else {
        return Err(parser.error_at(start, "expected a dictionary of attributes"));
    };
    let iterators = parser.blame(start, stored_iterators(leading.get(ITERATOR_TYPES)))?;
    op.attributes.extend(leading.entries().iter().map(|&entry| {
        if entry.name == ITERATOR_TYPES {
            NamedAttribute { value: iterators, ..entry }
        } else {
            entry
        }
    }));
    Operands::parse(parser, op)?.state_sizes(op);
    if parser.eat_keyword("attrs") {
        parser.expect("=")?;
        parser.optional_attribute_dictionary(&mut op.attributes)?;
    }
    op.regions.push(parser.region(&[])?);
    parser.optional_arrow_type_list(&mut op.result_types)
}

fn stored_iterators(written: Option<Attribute<'_>>) -> Result<Attribute<'_>> {
    let Some((context, words)) = written.and_then(|it| Some((it.context(), it.as_array()?))) else {
        return Err(Diagnostic::error("expected \"iterator_types\" array attribute"));
    };
    let mut stored = SmallVec::<[_; 8]>::new();
    for word in words {
        let text = word.as_string();
        let Some((_, case)) = ITERATORS.iter().find(|it| text.is_some_and(|text| text == it.0))
        else {
            return Err(Diagnostic::error(format_args!("unexpected iterator_type ({word})")));
        };
        stored.push(literal(context, case)?);
    }
    Ok(Attribute::array(context, &stored)?)
}

fn iterator_word(stored: Attribute<'_>) -> Option<&'static str> {
    let found = ITERATORS.iter().find(|(_, case)| literal(stored.context(), case) == Ok(stored));
    found.map(|&(word, _)| word)
}

fn is_printable(op: Op<'_, '_>) -> bool {
    let iterators = op.property(ITERATOR_TYPES).and_then(Attribute::as_array);
    iterators.is_some_and(|all| all.iter().all(|&it| iterator_word(it).is_some()))
        && operands::has_body(op)
        // Without operands, the region would be read as the dictionary that may precede them.
        && op.num_operands() > 0
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let is_among =
        |names: &[&str], entry: &NamedAttribute| names.iter().any(|it| entry.name == *it);
    printer.text(" {");
    printer.list(op.attributes().filter(|entry| is_among(&OWN[1..], entry)), |printer, entry| {
        match entry.value.as_array().filter(|_| entry.name == ITERATOR_TYPES) {
            Some(iterators) => print_iterators(iterators, printer),
            None => printer.named_attribute(entry),
        }
    });
    printer.text("}");
    operands::print(op, stated_inputs(op), printer);
    if !op.attributes().all(|entry| is_among(&OWN, &entry)) {
        printer.text(" attrs = ");
        printer.attribute_dictionary(op.attributes(), &OWN);
    }
    for region in op.regions() {
        printer.text(" ");
        printer.region(region, RegionStyle::PLAIN);
    }
    operands::print_results(op, printer);
}

fn print_iterators<'c>(iterators: &[Attribute<'c>], printer: &mut OpPrinter<'_, '_, 'c>) {
    printer.text("iterator_types = [");
    printer.list(iterators.iter().copied().filter_map(iterator_word), |printer, word| {
        ["\"", word, "\""].into_iter().for_each(|text| printer.text(text));
    });
    printer.text("]");
}

/// `operands dictionary? (':' types)?`
fn parse_yield<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (mut names, mut types) = (SmallVec::<[_; 4]>::new(), Types::new());
    parser.operand_list(Delimiter::None, &mut names)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    if !names.is_empty() {
        parser.expect(":")?;
        parser.type_list(&mut types)?;
    }
    parser.resolve_all(&names, &types, &mut op.operands)
}

fn print_yield<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let has_operands = op.num_operands() > 0;
    printer.text(if has_operands { " " } else { "" });
    printer.operands(op.operands());
    printer.attribute_dictionary(op.attributes(), &[]);
    printer.text(if has_operands { " : " } else { "" });
    printer.types(op.operand_types());
}
