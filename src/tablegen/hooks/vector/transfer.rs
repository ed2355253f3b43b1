//! `vector.transfer_read` and `vector.transfer_write`.

use smallvec::SmallVec;

use super::{Dimension, Dimensions, dimensions, vector_of};
use crate::define::SyntaxHook;
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::syntax::{
    Names, Result, colon_types, push_operand, segments, set_property, set_segments,
};
use crate::ir::{AffineKind, AffineMap};
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{
    AffineExpr, Attribute, Diagnostic, Effects, Error, Op, OpPrinter, SideEffects, Stage, Type,
    TypeKind, Value,
};

const MAP: &str = "permutation_map";
const IN_BOUNDS: &str = "in_bounds";

const READ: SyntaxHook =
    SyntaxHook::new("%base %indices* #permutation_map %padding %mask? #in_bounds =_")
        .syntax(parse_read, print_read)
        .printable(is_printable_read);
const WRITE: SyntaxHook =
    SyntaxHook::new("%valueToStore %base %indices* #permutation_map %mask? #in_bounds =_?")
        .syntax(parse_write, print_write)
        .printable(is_printable_write);

pub(super) fn add(stage: &mut Stage) {
    for (name, hook, access) in [
        ("vector.transfer_read", READ, Access { base: 0, effects: Effects::READ }),
        ("vector.transfer_write", WRITE, Access { base: 1, effects: Effects::WRITE }),
    ] {
        if stage.add_syntax(name, hook) && stage.declared::<dyn SideEffects>(name).is_none() {
            stage.operation(name).attach::<dyn SideEffects>(access);
        }
    }
}

/// A transfer has its effects on a buffer, and none on a tensor.
struct Access {
    base: usize,
    effects: Effects,
}

impl SideEffects for Access {
    fn effects(&self, op: Op<'_, '_>) -> Effects {
        match op.operand(self.base) {
            Some(base) if is_tensor(base.ty()) => Effects::NONE,
            _ => self.effects,
        }
    }
}

fn is_tensor(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::Tensor { .. })
}

fn rank_of_base(base: Type<'_>) -> crate::Result<usize> {
    match base.kind() {
        TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => Ok(shape.len()),
        _ => Err(Error::new("requires memref or ranked tensor type")),
    }
}

/// The map that the text may leave out: the last dimensions of the base, in order.
fn default_map<'c>(base: Type<'c>, vector: Type<'c>) -> crate::Result<Attribute<'c>> {
    let (context, rank, shape) = (base.context(), rank_of_base(base)?, dimensions(vector)?);
    let element_rank = match base.element_or_self().kind() {
        TypeKind::Vector { shape, .. } => shape.len(),
        _ => 0,
    };
    let first = shape.len().checked_sub(element_rank).and_then(|moved| rank.checked_sub(moved));
    let first = first.ok_or_else(|| {
        Error::new(format_args!("expected a custom {MAP} between '{base}' and '{vector}'"))
    })?;
    let results: SmallVec<[_; 6]> =
        (first..rank).map(|position| AffineExpr::dim(context, position as u32)).collect();
    Attribute::affine_map(context, rank as u32, 0, &results)
}

/// A mask has the dimensions of the vector that are not broadcast, in the order of the base.
fn mask_type<'c>(vector: Type<'c>, map: AffineMap<'c>) -> crate::Result<Type<'c>> {
    let shape = dimensions(vector)?;
    if shape.len() != map.results.len() {
        return Err(Error::new(format_args!(
            "expected the same rank for the vector and the results of the {MAP}"
        )));
    }
    let mut masked = SmallVec::<[_; 6]>::new();
    for (result, dimension) in map.results.iter().zip(shape) {
        match result.kind() {
            AffineKind::Dim(position) => masked.push((position, dimension)),
            AffineKind::Constant(0) => {}
            _ => return Err(Error::new(format_args!("requires a projected {MAP}"))),
        }
    }
    masked.sort_by_key(|&(position, _)| position);
    let mut shape: Dimensions = masked.into_iter().map(|(_, dimension)| dimension).collect();
    if shape.is_empty() {
        shape.push(Dimension::fixed(1));
    }
    vector_of(&shape, Type::i1(vector.context()))
}

/// `%base '[' %index, .. ']' ',' %padding (',' %mask)? dictionary? ':' type ',' vector-type`
fn parse_read<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (base, mut indices) = (parser.operand()?, Names::new());
    parser.operand_list(Delimiter::Square, &mut indices)?;
    parser.expect(",")?;
    let padding = parser.operand()?;
    let mask = parser.eat(",").then(|| parser.operand()).transpose()?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let [base_type, vector] = colon_types(parser)?;
    let map = add_defaults(op, base_type, vector)?;
    op.result_types.push(vector);
    set_segments(op, [1, indices.len(), 1, mask.iter().len()]);
    push_operand(parser, op, base, base_type)?;
    resolve_indices(parser, op, &indices)?;
    push_operand(parser, op, padding, base_type.element_or_self())?;
    mask.map_or(Ok(()), |mask| push_operand(parser, op, mask, mask_type(vector, map)?))
}

/// `%vector ',' %base '[' %index, .. ']' (',' %mask)? dictionary? ':' vector-type ',' type`
fn parse_write<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let value = parser.operand()?;
    parser.expect(",")?;
    let (base, mut indices) = (parser.operand()?, Names::new());
    parser.operand_list(Delimiter::Square, &mut indices)?;
    let mask = parser.eat(",").then(|| parser.operand()).transpose()?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let [vector, base_type] = colon_types(parser)?;
    let map = add_defaults(op, base_type, vector)?;
    op.result_types.extend(is_tensor(base_type).then_some(base_type));
    set_segments(op, [1, 1, indices.len(), mask.iter().len()]);
    push_operand(parser, op, value, vector)?;
    push_operand(parser, op, base, base_type)?;
    resolve_indices(parser, op, &indices)?;
    mask.map_or(Ok(()), |mask| push_operand(parser, op, mask, mask_type(vector, map)?))
}

/// Adds the attributes that the dictionary of `op` has left out, and gives the map.
fn add_defaults<'c>(
    op: &mut ParsedOperation<'c>,
    base: Type<'c>,
    vector: Type<'c>,
) -> Result<AffineMap<'c>> {
    rank_of_base(base)?;
    let written = op.attributes.iter().find(|entry| entry.name == MAP);
    let attribute = written.map_or_else(|| default_map(base, vector), |entry| Ok(entry.value))?;
    let map = attribute
        .as_affine_map()
        .ok_or_else(|| Diagnostic::error(format_args!("expected an affine map as the {MAP}")))?;
    // The dictionary overrides these.
    set_property(op, MAP, attribute);
    let context = base.context();
    let none = SmallVec::<[_; 6]>::from_elem(Attribute::bool(context, false), map.results.len());
    set_property(op, IN_BOUNDS, Attribute::array(context, &none)?);
    Ok(map)
}

/// What reading and writing have in common.
struct Transfer<'a, 'c> {
    op: Op<'a, 'c>,
    base: Value<'a, 'c>,
    vector: Type<'c>,
    indices: std::ops::Range<usize>,
    mask: Option<Value<'a, 'c>>,
    map: AffineMap<'c>,
}

impl<'a, 'c> Transfer<'a, 'c> {
    fn read(op: Op<'a, 'c>) -> Option<Self> {
        Transfer::new(op, 0, op.result(0)?)
    }

    fn write(op: Op<'a, 'c>) -> Option<Self> {
        Transfer::new(op, 1, op.operand(0)?)
    }

    /// `base` is the position of that operand, which the indices follow.
    fn new(op: Op<'a, 'c>, base: usize, vector: Value<'a, 'c>) -> Option<Self> {
        let sizes: [usize; 4] = segments(op)?;
        Some(Transfer {
            op,
            base: op.operand(base)?,
            vector: vector.ty(),
            indices: base + 1..base + 1 + sizes[base + 1],
            mask: op.operands().next_back().filter(|_| sizes[3] == 1),
            map: op.property(MAP)?.as_affine_map()?,
        })
    }

    fn reads_back(&self) -> bool {
        rank_of_base(self.base.ty()).is_ok()
            && self.mask.is_none_or(|mask| mask_type(self.vector, self.map) == Ok(mask.ty()))
    }

    /// ` %vector, %base[%i, %j], %padding, %mask {attributes} : `, or those parts that it has.
    fn print_up_to_types(&self, printer: &mut OpPrinter<'_, 'a, 'c>) {
        printer.text(" ");
        printer.operands(self.op.operands().take(self.indices.start));
        printer.text("[");
        printer.operands(self.op.operands().take(self.indices.end).skip(self.indices.start));
        printer.text("]");
        for operand in self.op.operands().skip(self.indices.end) {
            printer.text(", ");
            printer.operand(operand);
        }
        let mut elided = SmallVec::<[_; 3]>::from_slice(&["operandSegmentSizes"]);
        elided.extend(self.has_default_map().then_some(MAP));
        elided.extend(self.has_default_bounds().then_some(IN_BOUNDS));
        printer.attribute_dictionary(self.op.attributes(), &elided);
        printer.text(" : ");
    }

    fn has_default_map(&self) -> bool {
        default_map(self.base.ty(), self.vector).ok() == self.op.property(MAP)
    }

    fn has_default_bounds(&self) -> bool {
        self.op.property(IN_BOUNDS).and_then(Attribute::as_array).is_some_and(|flags| {
            flags.len() == self.map.results.len()
                && flags.iter().all(|flag| flag.as_bool() == Some(false))
        })
    }
}

fn is_printable_read(op: Op<'_, '_>) -> bool {
    Transfer::read(op).is_some_and(|read| {
        let padding = op.operand_types().nth(read.indices.end);
        read.reads_back() && padding == Some(read.base.ty().element_or_self())
    })
}

fn is_printable_write(op: Op<'_, '_>) -> bool {
    Transfer::write(op).is_some_and(|write| {
        let base = write.base.ty();
        write.reads_back() && op.result_types().eq(is_tensor(base).then_some(base))
    })
}

fn print_read<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some(read) = Transfer::read(op) else { return };
    read.print_up_to_types(printer);
    printer.types([read.base.ty(), read.vector]);
}

fn print_write<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some(write) = Transfer::write(op) else { return };
    write.print_up_to_types(printer);
    printer.types([write.vector, write.base.ty()]);
}
