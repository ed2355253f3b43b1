//! Asking about a buffer, and stating facts about it.

use smallvec::SmallVec;

use super::constraints::*;
use super::layout::Ranked;
use super::{AllocOp, AllocaOp, SubViewOp, ViewOp, patterns, suggest_name};
use crate::define::*;
use crate::dialects::shared::index_list::count_dynamic;
use crate::dialects::shared::require;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{
    Attribute, DYNAMIC, Effects, FoldResults, Folded, Op, OpPrinter, OpView, Result, Type, Value,
};

const WITH_DIMENSIONS: TypeConstraint = TypeConstraint::new(
    "unranked.memref of any type values or non-0-ranked.memref of any type values",
    |ty| is_memref(ty) && Ranked::of(ty).is_none_or(|ty| ty.rank() > 0),
);

attribute_kind! {
    /// A positive number of 32 bits.
    pub struct Positive("32-bit signless integer attribute whose value is positive"): attr::I32, |value| value > 0;
}

operations! {
    /// The size of one dimension.
    pub struct DimOp("memref.dim") {
        operand source: WITH_DIMENSIONS;
        operand index: INDEX;
        result result: INDEX;
    } with {
        effects: Effects::NONE,
        format: "attr-dict $source `,` $index `:` type($source)",
        name_results: |op, hints| suggest_name(op, hints, "dim"),
        fold: fold_dim,
        patterns: patterns::dim,
    }

    /// The number of dimensions.
    pub struct RankOp("memref.rank") {
        operand memref: ANY_MEMREF;
        result result: INDEX;
    } with {
        effects: Effects::NONE,
        format: "$memref attr-dict `:` type($memref)",
        fold: fold_rank,
    }

    /// The address of the underlying allocation, before any offset.
    pub struct ExtractAlignedPointerAsIndexOp("memref.extract_aligned_pointer_as_index") {
        operand source: ANY_MEMREF;
        result aligned_pointer: INDEX;
    } with {
        effects: Effects::NONE,
        format: "$source `:` type($source) `->` type(results) attr-dict",
        name_results: |op, hints| suggest_name(op, hints, "intptr"),
    }

    /// The underlying allocation, the offset, and the size and stride of each dimension.
    pub struct ExtractStridedMetadataOp("memref.extract_strided_metadata") {
        operand source: STRIDED;
        result base_buffer: RANKED;
        result offset: INDEX;
        result[variadic] sizes: INDEX;
        result[variadic] strides: INDEX;
    } with {
        equal_sizes: true,
        effects: Effects::NONE,
        format: "$source `:` type($source) `->` type(results) attr-dict",
        verify: verify_metadata,
        patterns: patterns::metadata,
    }

    /// Its operand, which is promised to be aligned to so many bytes.
    pub struct AssumeAlignmentOp("memref.assume_alignment") {
        operand memref: RANKED;
        attribute alignment: Positive;
        result result: RANKED;
    } with {
        effects: Effects::NONE,
        types: &[Same(&["memref", "result"])],
        format: "$memref `,` $alignment attr-dict `:` type($memref)",
        verify: verify_assumption,
        name_results: |op, hints| suggest_name(op, hints, "assume_align"),
        fold: fold_assumption,
    }

    /// Its operands, which are promised not to overlap.
    pub struct DistinctObjectsOp("memref.distinct_objects") {
        operand[variadic] memrefs as "operands": RANKED;
        result[variadic] results: RANKED;
    } with {
        effects: Effects::NONE,
        parse: parse_distinct,
        print: print_distinct,
        verify: verify_distinct,
    }
}

fn verify_metadata(op: Op<'_, '_>) -> Checked {
    let view = ExtractStridedMetadataOp::wrap(op);
    let source = Ranked::declared(view.source());
    let (base, given) = (source.view(&[], None)?, view.base_buffer().ty());
    require!(op, base == given, "expected the base buffer to be '{base}' but found '{given}'");
    let (needed, given) = (2 + 2 * source.rank(), op.num_results());
    require!(
        op,
        needed == given,
        "expected {needed} results for '{}' but found {given}",
        source.ty
    );
    Ok(())
}

fn verify_assumption(op: Op<'_, '_>) -> Checked {
    require!(
        op,
        AssumeAlignmentOp::wrap(op).alignment().count_ones() == 1,
        "alignment must be power of 2"
    );
    Ok(())
}

fn verify_distinct(op: Op<'_, '_>) -> Checked {
    require!(
        op,
        op.operand_types().eq(op.result_types()),
        "operand types and result types must match"
    );
    require!(op, op.num_operands() > 0, "expected at least one operand");
    Ok(())
}

/// `operands ':' types`
fn parse_distinct<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Checked {
    let mut operands = SmallVec::<[_; 4]>::new();
    parser.operand_list(Delimiter::None, &mut operands)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    parser.expect(":")?;
    parser.type_list(&mut op.result_types)?;
    parser.resolve_all(&operands, &op.result_types, &mut op.operands)
}

fn print_distinct<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    printer.text(" ");
    printer.operands(op.operands());
    printer.attribute_dictionary(op.attributes(), &[]);
    printer.text(" : ");
    printer.types(op.operand_types());
}

fn fold_rank<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let ty = Ranked::of(RankOp::wrap(op).memref().ty());
    ty.into_iter().map(|ty| index_constant(op, ty.rank() as i64)).collect()
}

fn fold_dim<'c>(op: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let source = DimOp::wrap(op).source();
    let dim = operands.get(1).and_then(|&index| usize::try_from(index?.as_i64()?).ok());
    // A dimension that does not exist is undefined behaviour, which may never be reached.
    let Some((dim, ty)) = dim.zip(Ranked::of(source.ty())).filter(|(dim, ty)| *dim < ty.rank())
    else {
        return Ok(FoldResults::new());
    };
    match ty.shape[dim] {
        DYNAMIC => match dynamic_size(source, count_dynamic(&ty.shape[..dim])) {
            Some(size) => Ok(std::iter::once(size.into()).collect()),
            None => patterns::fold_casts::<0>(op, operands),
        },
        size => std::iter::once(index_constant(op, size)).collect(),
    }
}

/// The value that fills in the `nth` `?` of the shape of `memref`. A subview drops no such
/// dimension.
fn dynamic_size<'a, 'c>(memref: Value<'a, 'c>, nth: usize) -> Option<Value<'a, 'c>> {
    let op = memref.defining_op()?;
    let mut sizes = (op.cast().map(AllocOp::dynamic_sizes))
        .or_else(|| op.cast().map(AllocaOp::dynamic_sizes))
        .or_else(|| op.cast().map(ViewOp::sizes))
        .or_else(|| op.cast().map(SubViewOp::sizes))?;
    sizes.nth(nth)
}

fn index_constant<'c>(op: Op<'_, 'c>, value: i64) -> Result<Folded<'c>> {
    Attribute::integer(Type::index(op.context()), value).map(Folded::Constant)
}

/// Drops a promise that has just been made.
fn fold_assumption<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let view = AssumeAlignmentOp::wrap(op);
    let earlier = view.memref().defining_op().and_then(Op::cast::<AssumeAlignmentOp>);
    Ok(earlier
        .iter()
        .filter(|it| it.alignment() == view.alignment())
        .map(|it| it.result().into())
        .collect())
}
