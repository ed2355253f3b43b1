//! Views of a whole buffer under another type.

use super::constraints::*;
use super::layout::{Ranked, Strides, may_equal, memory_space};
use super::patterns::{self, made_by, uncast};
use super::{fold_to, suggest_name};
use crate::define::*;
use crate::dialects::shared::index_list::Extents;
use crate::dialects::shared::require;
use crate::parser::{OpParser, ParsedOperation};
use crate::{
    AffineKind, AffineMap, Attribute, DYNAMIC, Effects, FoldResults, Folded, NamedAttribute, Op,
    OpPrinter, OpView, Result, Type, Value,
};

const BYTES: TypeConstraint =
    TypeConstraint::new("1D memref of 8-bit signless integer values", |ty| {
        Ranked::of(ty).is_some_and(|ty| ty.rank() == 1 && ty.element.signless_width() == Some(8))
    });

const SHAPE: TypeConstraint =
    TypeConstraint::new("1D memref of signless integer or index values", |ty| {
        Ranked::of(ty).is_some_and(|ty| {
            ty.rank() == 1 && (ty.element.is_index() || ty.element.signless_width().is_some())
        })
    });

const CAST_FORMAT: &str = "$source attr-dict `:` type($source) `to` type($dest)";

attribute_kind! {
    /// An `affine_map<..>`.
    pub struct AffineMapAttr("AffineMap attribute"): attr::Any, |value| value.as_affine_map().is_some();
}

operations! {
    /// The same buffer, under a type that knows more or less of its rank, sizes and strides.
    pub struct CastOp("memref.cast") {
        operand source: ANY_MEMREF;
        result dest: ANY_MEMREF;
    } with {
        effects: Effects::NONE,
        format: CAST_FORMAT,
        verify: |op| check_cast(op, can_cast),
        name_results: |op, hints| suggest_name(op, hints, "cast"),
        fold: fold_cast,
    }

    /// The same buffer, as it is addressed in another memory space.
    pub struct MemorySpaceCastOp("memref.memory_space_cast") {
        operand source: ANY_MEMREF;
        result dest: ANY_MEMREF;
    } with {
        effects: Effects::NONE,
        format: CAST_FORMAT,
        verify: |op| check_cast(op, differ_only_in_space),
        name_results: |op, hints| suggest_name(op, hints, "memspacecast"),
        fold: fold_space_cast,
    }

    /// The same elements, under a shape that is read from another buffer.
    pub struct ReshapeOp("memref.reshape") {
        operand source: ANY_MEMREF;
        operand shape: SHAPE;
        result result: ANY_MEMREF;
    } with {
        effects: Effects::READ,
        format: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        verify: verify_reshape,
        name_results: |op, hints| suggest_name(op, hints, "reshape"),
    }

    /// The same elements, with the dimensions in another order.
    pub struct TransposeOp("memref.transpose") {
        operand source as "in": STRIDED;
        attribute permutation: AffineMapAttr;
        result result: STRIDED;
    } with {
        effects: Effects::NONE,
        parse: parse_transpose,
        print: print_transpose,
        verify: verify_transpose,
        name_results: |op, hints| suggest_name(op, hints, "transpose"),
        fold: fold_transpose,
    }

    /// Bytes, from a shift on, as a buffer of any shape and element type.
    pub struct ViewOp("memref.view") {
        operand source: BYTES;
        operand byte_shift: INDEX;
        operand[variadic] sizes: INDEX;
        result result: RANKED;
    } with {
        effects: Effects::NONE,
        format: "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
        verify: verify_view,
        name_results: |op, hints| suggest_name(op, hints, "view"),
        fold: fold_view,
        patterns: patterns::view,
    }
}

fn check_cast<'c>(op: Op<'_, 'c>, allowed: fn(Type<'c>, Type<'c>) -> bool) -> Checked {
    for (from, to) in op.operand_types().zip(op.result_types()) {
        require!(
            op,
            allowed(from, to),
            "operand type '{from}' and result type '{to}' are cast incompatible"
        );
    }
    Ok(())
}

pub(super) fn can_cast<'c>(from: Type<'c>, to: Type<'c>) -> bool {
    let fits = match (Ranked::of(from), Ranked::of(to)) {
        (Some(from), Some(to)) => {
            may_all_equal(from.shape, to.shape) && may_have_same_layout(from, to)
        }
        (from, to) => from.or(to).is_some(),
    };
    fits && from.element_or_self() == to.element_or_self() && memory_space(from) == memory_space(to)
}

fn may_have_same_layout<'c>(a: Ranked<'c>, b: Ranked<'c>) -> bool {
    a.layout == b.layout
        || a.has_foreign_layout()
        || b.has_foreign_layout()
        || (a.strides().zip(b.strides())).is_some_and(|(a, b)| {
            may_equal(a.offset, b.offset) && may_all_equal(&a.strides, &b.strides)
        })
}

fn differ_only_in_space<'c>(from: Type<'c>, to: Type<'c>) -> bool {
    let layout = |ty| Ranked::of(ty).map(|ty| ty.layout);
    from.as_shaped() == to.as_shaped() && layout(from) == layout(to)
}

fn verify_reshape(op: Op<'_, '_>) -> Checked {
    let view = ReshapeOp::wrap(op);
    let (source, result) = (view.source().ty(), view.result().ty());
    check_same_element(op, source, result)?;
    check_identity_layouts(op, source, result)?;
    if let Some(result) = Ranked::of(result) {
        let length = Ranked::declared(view.shape()).shape[0];
        require!(
            op,
            length != DYNAMIC,
            "cannot use shape operand with dynamic length to reshape to statically-ranked memref \
             type"
        );
        require!(
            op,
            length == result.rank() as i64,
            "length of shape operand differs from the result's memref rank"
        );
        let counts = Ranked::of(source)
            .and_then(|source| element_count(source.shape))
            .zip(element_count(result.shape));
        if let Some((from, to)) = counts {
            require!(
                op,
                from == to,
                "source has {from} elements and result has {to}; a reshape keeps their number"
            );
        }
    }
    Ok(())
}

fn verify_view(op: Op<'_, '_>) -> Checked {
    let view = ViewOp::wrap(op);
    let (source, result) = (view.source().ty(), view.result().ty());
    check_identity_layouts(op, source, result)?;
    check_same_space(op, source, result)?;
    let (source, result) = (Ranked::declared(view.source()), Ranked::declared(view.result()));
    check_view_fits(op, source, result)?;
    check_dynamic_sizes(op, result, view.sizes().len())
}

/// Checks that the bytes of `source` can hold `result`.
pub(super) fn check_view_fits(op: Op<'_, '_>, source: Ranked<'_>, result: Ranked<'_>) -> Checked {
    // The layout of other elements is up to the target, but none takes less than its bits.
    let bits = element_count(result.shape)
        .zip(result.element.bit_width().filter(|_| !result.element.is_index()));
    if let Some(((count, width), bytes)) = bits.zip(element_count(source.shape)) {
        let needed = count.saturating_mul(width.into()).div_ceil(8);
        require!(
            op,
            needed <= bytes,
            "result takes {needed} bytes, but the source has only {bytes}"
        );
    }
    Ok(())
}

/// The dimension that each result of `map` is, if it uses each once.
pub(super) fn permutation(map: AffineMap<'_>) -> Option<Vec<usize>> {
    let mut unused = vec![true; map.results.len()];
    let dims = map.results.iter().map(|result| match result.kind() {
        AffineKind::Dim(dim) => {
            std::mem::take(unused.get_mut(dim as usize)?).then_some(dim as usize)
        }
        _ => None,
    });
    dims.collect::<Option<Vec<_>>>().filter(|dims| dims.len() == map.dims as usize)
}

fn verify_transpose(op: Op<'_, '_>) -> Checked {
    let view = TransposeOp::wrap(op);
    let (source, result) = (Ranked::declared(view.source()), Ranked::declared(view.result()));
    let order = view.permutation().as_affine_map().and_then(permutation);
    let order = order.ok_or_else(|| op.error("expected a permutation map"))?;
    require!(
        op,
        order.len() == source.rank(),
        "expected a permutation map of same rank as the input"
    );
    let permuted = |extents: &[i64]| order.iter().map(|&dim| extents[dim]).collect::<Extents>();
    let strides =
        source.strides().map(|layout| Strides { strides: permuted(&layout.strides), ..layout });
    let shape = permuted(source.shape);
    require!(
        op,
        (result.shape, result.element, result.space) == (&shape, source.element, source.space)
            && strides
                .as_ref()
                .zip(result.strides())
                .is_none_or(|(expected, given)| *expected == given),
        "result type '{}' is not equivalent to the canonical transposed input type '{}'",
        result.ty,
        source.view(&shape, strides.as_ref())?
    );
    Ok(())
}

/// `%source affine-map ':' type 'to' type`
fn parse_transpose<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Checked {
    let source = parser.operand()?;
    op.properties.push(NamedAttribute::new("permutation", parser.affine_map()?));
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let ty = parser.colon_type()?;
    op.operands.push(parser.resolve(source, ty)?);
    parser.expect_keyword("to")?;
    op.result_types.push(parser.ty()?);
    Ok(())
}

fn print_transpose<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = TransposeOp::wrap(op);
    printer.text(" ");
    printer.operand(view.source());
    if let Some(map) = view.permutation().as_affine_map() {
        printer.text(" ");
        printer.affine_map(map);
    }
    printer.attribute_dictionary(op.attributes(), &["permutation"]);
    printer.text(" : ");
    printer.ty(view.source().ty());
    printer.text(" to ");
    printer.ty(view.result().ty());
}

/// Drops a cast that changes nothing, and joins two into one if one can do it.
fn fold_cast<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let view = CastOp::wrap(op);
    let earlier = uncast(view.source()).filter(|it| can_cast(it.ty(), view.dest().ty()));
    Ok(fold_or_skip(op, earlier))
}

fn fold_space_cast<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let earlier = made_by(MemorySpaceCastOp::wrap(op).source());
    Ok(fold_or_skip(op, earlier.map(MemorySpaceCastOp::source)))
}

/// Folds a cast to its source if that has its type, and otherwise makes it start from `earlier`.
fn fold_or_skip<'a, 'c>(op: Op<'a, 'c>, earlier: Option<Value<'a, 'c>>) -> FoldResults<'c> {
    match fold_to(op, op.operands()) {
        same if !same.is_empty() => same,
        _ => earlier.into_iter().map(|source| Folded::SetOperand(0, source.id())).collect(),
    }
}

/// Drops a transposition that changes nothing, and joins two into one.
fn fold_transpose<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let view = TransposeOp::wrap(op);
    let Some(own) = view.permutation().as_affine_map() else { return Ok(FoldResults::new()) };
    let same = fold_to(op, op.operands().filter(|_| own.is_identity()));
    // A layout that cannot be read in between would hide that the outer two do not match.
    let earlier = made_by::<TransposeOp>(view.source())
        .filter(|_| same.is_empty() && !Ranked::declared(view.source()).has_foreign_layout());
    let maps = earlier.and_then(|it| it.permutation().as_affine_map().zip(permutation(own)));
    let Some((earlier, (first, order))) = earlier.zip(maps) else { return Ok(same) };
    let results: Vec<_> = order.into_iter().map(|dim| first.results[dim]).collect();
    let both = Attribute::affine_map(op.context(), own.dims, 0, &results)?;
    let source = earlier.source().id();
    Ok([Folded::SetOperand(0, source), Folded::SetAttribute("permutation", both)].into())
}

fn fold_view<'c>(op: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let is_whole = matches!(operands, [_, Some(shift)] if shift.as_i64() == Some(0));
    Ok(fold_to(op, op.operand(0).filter(|_| is_whole)))
}
