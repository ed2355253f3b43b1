//! Loads, stores and prefetches, which name a place in memory as `%buffer[%i + 1, symbol(%n)]`.

use super::maps::{BoundMap, WrittenMap, map_of};
use crate::define::SyntaxHook;
use crate::dialects::shared::syntax::{Result, push_operand, set_property};
use crate::parser::{Delimiter, OpParser, ParsedOperation, UnresolvedOperand};
use crate::{Attribute, Op, OpPrinter, Type, TypeKind, Value};

pub(super) const LOAD: SyntaxHook = transfer::<false, false>();
pub(super) const STORE: SyntaxHook = transfer::<true, false>();
pub(super) const VECTOR_LOAD: SyntaxHook = transfer::<false, true>();
pub(super) const VECTOR_STORE: SyntaxHook = transfer::<true, true>();
pub(super) const PREFETCH: SyntaxHook =
    SyntaxHook::new("%memref %indices* #isWrite #localityHint #isDataCache #map")
        .syntax(parse_prefetch, print_prefetch)
        .printable(|op| Place::last(op, 0).is_some_and(|place| place.reads_back()));

/// A place that has been read, before the type of its buffer.
pub(super) struct WrittenPlace<'c, 's> {
    buffer: UnresolvedOperand<'s>,
    subscripts: WrittenMap<'c, 's>,
}

impl<'c, 's> WrittenPlace<'c, 's> {
    pub(super) fn parse(parser: &mut OpParser<'c, 's>) -> Result<Self> {
        let (buffer, mut subscripts) = (parser.operand()?, WrittenMap::default());
        subscripts.read(parser, Delimiter::Square)?;
        Ok(WrittenPlace { buffer, subscripts })
    }

    /// Adds the buffer, which has the type `ty`, and the indices to `op`, and gives the map.
    pub(super) fn resolve(
        &self,
        parser: &mut OpParser<'c, 's>,
        op: &mut ParsedOperation<'c>,
        ty: Type<'c>,
    ) -> Result<Attribute<'c>> {
        if !has_rank(ty, self.subscripts.results.len()) {
            let count = self.subscripts.results.len();
            let message = format_args!("expected a memref of rank {count}, but found '{ty}'");
            return Err(parser.error_at(self.buffer.offset(), message));
        }
        push_operand(parser, op, self.buffer, ty)?;
        self.subscripts.resolve(parser, op)
    }
}

fn has_rank(ty: Type<'_>, rank: usize) -> bool {
    matches!(ty.kind(), TypeKind::MemRef { shape, .. } if shape.len() == rank)
}

/// A place among the operands of an operation.
pub(super) struct Place<'a, 'c> {
    pub(super) buffer: Value<'a, 'c>,
    subscripts: BoundMap<'a, 'c>,
}

impl<'a, 'c> Place<'a, 'c> {
    /// Takes a buffer from `operands`, and then the inputs of the map called `name` in `op`.
    pub(super) fn take(
        op: Op<'a, 'c>,
        name: &str,
        operands: &mut impl Iterator<Item = Value<'a, 'c>>,
    ) -> Option<Self> {
        let buffer = operands.next()?;
        Some(Place { buffer, subscripts: BoundMap::take(map_of(op, name)?, operands)? })
    }

    /// The place that takes up all operands from `first` on.
    fn last(op: Op<'a, 'c>, first: usize) -> Option<Self> {
        let mut operands = op.operands().skip(first);
        Place::take(op, "map", &mut operands).filter(|_| operands.next().is_none())
    }

    pub(super) fn reads_back(&self) -> bool {
        has_rank(self.buffer.ty(), self.subscripts.map.results.len())
            && self.subscripts.reads_back()
    }

    pub(super) fn print(&self, printer: &mut OpPrinter<'_, 'a, 'c>) {
        printer.operand(self.buffer);
        printer.text("[");
        self.subscripts.print(printer, self.subscripts.map.results);
        printer.text("]");
    }
}

/// The hook of a load or a store, of one element or of a vector.
const fn transfer<const IS_STORE: bool, const IS_VECTOR: bool>() -> SyntaxHook {
    let signature =
        if IS_STORE { "%value %memref %indices* #map" } else { "%memref %indices* #map =_" };
    SyntaxHook::new(signature)
        .syntax(parse::<IS_STORE, IS_VECTOR>, print::<IS_STORE, IS_VECTOR>)
        .printable(is_printable::<IS_STORE, IS_VECTOR>)
}

/// `(%value ',')? place dictionary? ':' memref-type (',' vector-type)?`
fn parse<'c, const IS_STORE: bool, const IS_VECTOR: bool>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result {
    let mut stored = None;
    if IS_STORE {
        stored = Some(parser.operand()?);
        parser.expect(",")?;
    }
    let place = WrittenPlace::parse(parser)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let buffer = parser.colon_type()?;
    let mut moved = buffer.element_or_self();
    if IS_VECTOR {
        parser.expect(",")?;
        moved = parser.ty()?;
    }
    match stored {
        Some(stored) => push_operand(parser, op, stored, moved)?,
        None => op.result_types.push(moved),
    }
    place.resolve(parser, op, buffer).map(|map| set_property(op, "map", map))
}

/// The type of what is loaded or stored.
fn moved_type<'c>(op: Op<'_, 'c>) -> Option<Type<'c>> {
    op.result(0).or(op.operand(0)).map(Value::ty)
}

fn is_printable<const IS_STORE: bool, const IS_VECTOR: bool>(op: Op<'_, '_>) -> bool {
    Place::last(op, IS_STORE.into()).is_some_and(|place| {
        place.reads_back()
            && (IS_VECTOR || moved_type(op) == Some(place.buffer.ty().element_or_self()))
    })
}

fn print<'a, 'c, const IS_STORE: bool, const IS_VECTOR: bool>(
    op: Op<'a, 'c>,
    printer: &mut OpPrinter<'_, 'a, 'c>,
) {
    let Some(place) = Place::last(op, IS_STORE.into()) else { return };
    printer.text(" ");
    if IS_STORE {
        printer.operands(op.operand(0));
        printer.text(", ");
    }
    place.print(printer);
    printer.attribute_dictionary(op.attributes(), &["map"]);
    printer.text(" : ");
    printer.types([place.buffer.ty()].into_iter().chain(moved_type(op).filter(|_| IS_VECTOR)));
}

/// `place ',' ('read' | 'write') ',' 'locality' '<' integer '>' ',' ('data' | 'instr') dictionary?
/// ':' type`
fn parse_prefetch<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let place = WrittenPlace::parse(parser)?;
    set_property(op, "isWrite", parse_choice(parser, "write", "read")?);
    parser.expect(",")?;
    parser.expect_keyword("locality")?;
    let locality =
        parser.in_angles(|parser| parser.attribute_of_type(Type::i32(parser.context())))?;
    set_property(op, "localityHint", locality);
    set_property(op, "isDataCache", parse_choice(parser, "data", "instr")?);
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let buffer = parser.colon_type()?;
    place.resolve(parser, op, buffer).map(|map| set_property(op, "map", map))
}

/// A comma and one of two keywords, as `true` or `false`.
fn parse_choice<'c>(parser: &mut OpParser<'c, '_>, yes: &str, no: &str) -> Result<Attribute<'c>> {
    parser.expect(",")?;
    let is_yes = parser.eat_keyword(yes);
    if !is_yes && !parser.eat_keyword(no) {
        return Err(parser.expected(format_args!("'{yes}' or '{no}'")));
    }
    Ok(Attribute::bool(parser.context(), is_yes))
}

fn print_prefetch<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some(place) = Place::last(op, 0) else { return };
    let is_set = |name| op.property(name).and_then(Attribute::as_bool) == Some(true);
    printer.text(" ");
    place.print(printer);
    printer.text(if is_set("isWrite") { ", write, locality<" } else { ", read, locality<" });
    printer.integer(op.property("localityHint").and_then(Attribute::as_i64).unwrap_or(0));
    printer.text(if is_set("isDataCache") { ">, data" } else { ">, instr" });
    printer
        .attribute_dictionary(op.attributes(), &["isDataCache", "isWrite", "localityHint", "map"]);
    printer.text(" : ");
    printer.ty(place.buffer.ty());
}
