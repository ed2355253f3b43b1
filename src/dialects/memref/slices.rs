//! Views that are given by offsets, sizes and strides.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::constraints::*;
use super::layout::{Ranked, Strides, may_equal, memory_space, product, sum};
use super::patterns::{self, made_by};
use super::{CastOp, fold_to, suggest_name};
use crate::define::*;
use crate::dialects::shared::edit::kept;
use crate::dialects::shared::index_list::{self, Extents, Index, Mixed, extents};
use crate::dialects::shared::require;
use crate::parser::{Delimiter, OpParser};
use crate::{
    Attribute, DYNAMIC, Diagnostic, Effects, FoldResults, Folded, Op, OpPrinter, OpView, Result,
    Value,
};

/// `custom<DynamicIndexList>($values, $constants)`: `[%n, 4]`.
pub(super) const INDEX_LIST: Directive =
    Directive { name: "DynamicIndexList", parse: parse_list, print: print_list };

operations! {
    /// Part of a buffer. It may leave out dimensions of size 1.
    pub struct SubViewOp("memref.subview") {
        operand source: RANKED;
        operand[variadic] offsets: INDEX;
        operand[variadic] sizes: INDEX;
        operand[variadic] strides: INDEX;
        attribute static_offsets: attr::DenseI64Array;
        attribute static_sizes: attr::DenseI64Array;
        attribute static_strides: attr::DenseI64Array;
        result result: RANKED;
    } with {
        effects: Effects::NONE,
        format: "$source `` custom<DynamicIndexList>($offsets, $static_offsets) \
                 custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)",
        directives: &[INDEX_LIST],
        verify: verify_subview,
        name_results: |op, hints| suggest_name(op, hints, "subview"),
        fold: fold_subview,
        patterns: patterns::subview,
    }

    /// The allocation under a buffer, with a new offset, sizes and strides in place of its own.
    pub struct ReinterpretCastOp("memref.reinterpret_cast") {
        operand source: ANY_MEMREF;
        operand[variadic] offsets: INDEX;
        operand[variadic] sizes: INDEX;
        operand[variadic] strides: INDEX;
        attribute static_offsets: attr::DenseI64Array;
        attribute static_sizes: attr::DenseI64Array;
        attribute static_strides: attr::DenseI64Array;
        result result: STRIDED;
    } with {
        effects: Effects::NONE,
        format: "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)",
        directives: &[INDEX_LIST],
        verify: verify_reinterpret_cast,
        name_results: |op, hints| suggest_name(op, hints, "reinterpret_cast"),
        fold: fold_reinterpret_cast,
        patterns: patterns::reinterpret_cast,
    }
}

impl<'a, 'c> SubViewOp<'a, 'c> {
    /// Its offsets, sizes and strides.
    pub(super) fn lists(self) -> [impl Iterator<Item = Index<Value<'a, 'c>>>; 3] {
        lists(self.op(), [self.offsets(), self.sizes(), self.strides()])
    }

    pub(super) fn starts_at_zero(self) -> bool {
        let [mut offsets, ..] = self.lists();
        offsets.all(|offset| offset.constant() == Some(0))
    }

    pub(super) fn has_unit_strides(self) -> bool {
        let [.., mut strides] = self.lists();
        strides.all(|stride| stride.constant() == Some(1))
    }
}

impl<'a, 'c> ReinterpretCastOp<'a, 'c> {
    /// Its offset, sizes and strides.
    pub(super) fn lists(self) -> [impl Iterator<Item = Index<Value<'a, 'c>>>; 3] {
        lists(self.op(), [self.offsets(), self.sizes(), self.strides()])
    }
}

fn lists<'a, 'c>(
    op: Op<'a, 'c>,
    [offsets, sizes, strides]: [Values<'a, 'c>; 3],
) -> [impl Iterator<Item = Index<Value<'a, 'c>>>; 3] {
    let slice = Slice::of(op);
    [(slice.offsets, offsets), (slice.sizes, sizes), (slice.strides, strides)]
        .map(|(numbers, values)| index_list::fill(numbers.into_iter(), values))
}

fn parse_list<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Checked {
    let mut values = SmallVec::<[_; 4]>::new();
    let numbers = index_list::parse(parser, Delimiter::Square, &mut values)?;
    values.into_iter().for_each(|value| parts.push_operand(0, value));
    parts.set_attribute(1, Attribute::i64_array(parser.context(), &numbers));
    Ok(())
}

fn print_list<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    printer.text("[");
    if let Some(numbers) = parts.attribute(1) {
        index_list::print(printer, numbers, parts.operands(0));
    }
    printer.text("]");
}

/// The constants of either operation.
pub(super) struct Slice {
    pub(super) offsets: Extents,
    pub(super) sizes: Extents,
    pub(super) strides: Extents,
}

impl Slice {
    pub(super) fn from_lists(lists: &[Mixed; 3]) -> Self {
        let [offsets, sizes, strides] = lists.each_ref().map(|list| list.numbers.clone());
        Slice { offsets, sizes, strides }
    }

    pub(super) fn of(op: Op<'_, '_>) -> Self {
        let list = |name| op.property(name).map(extents).unwrap_or_default();
        Slice {
            offsets: list("static_offsets"),
            sizes: list("static_sizes"),
            strides: list("static_strides"),
        }
    }

    /// The slice of `op`, if its three lists have these `lengths`, and so many `values` fill their
    /// gaps.
    fn checked(
        op: Op<'_, '_>,
        lengths: [usize; 3],
        values: [usize; 3],
    ) -> Result<Self, Diagnostic> {
        let slice = Slice::of(op);
        let lists =
            [("offset", &slice.offsets), ("size", &slice.sizes), ("stride", &slice.strides)];
        for (index, (what, numbers)) in lists.into_iter().enumerate() {
            index_list::verify(op, what, lengths[index], numbers, values[index])?;
        }
        lists[..2].iter().try_for_each(|(what, numbers)| check_not_negative(op, what, numbers))?;
        Ok(slice)
    }

    /// Its layout, as a part of a buffer with the layout `whole`.
    pub(super) fn layout_in(&self, whole: &Strides) -> Strides {
        let starts = self
            .offsets
            .iter()
            .zip(&whole.strides)
            .map(|(&offset, &stride)| product(offset, stride));
        Strides {
            offset: starts.fold(whole.offset, sum),
            strides: self
                .strides
                .iter()
                .zip(&whole.strides)
                .map(|(&step, &stride)| product(step, stride))
                .collect(),
        }
    }

    /// The position of the element that comes first in the allocation, if it is known and there is
    /// one.
    pub(super) fn lowest_position(&self) -> Option<i128> {
        let offset = self.offsets.first().filter(|&&offset| offset != DYNAMIC)?;
        self.sizes.iter().zip(&self.strides).try_fold(
            i128::from(*offset),
            |lowest, (&size, &stride)| {
                (size > 0 && stride != DYNAMIC).then(|| {
                    lowest.saturating_add(i128::from(size - 1) * i128::from(stride.min(0)))
                })
            },
        )
    }

    pub(super) fn check_bounds(&self, op: Op<'_, '_>, shape: &[i64]) -> Checked {
        for (dim, &limit) in shape.iter().enumerate() {
            let (first, size, stride) = (self.offsets[dim], self.sizes[dim], self.strides[dim]);
            if first != DYNAMIC && limit != DYNAMIC {
                // A slice that takes nothing may start at the end.
                let is_inside = first < limit || first == limit && may_equal(size, 0);
                require!(op, is_inside, "offset {dim} is out-of-bounds: {first} >= {limit}");
            }
            if size == DYNAMIC || size == 0 {
                continue;
            }
            // What is not known is given the value that keeps the slice inside, if any does.
            let reach =
                if stride == DYNAMIC { 0 } else { i128::from(size - 1) * i128::from(stride) };
            let last = if first == DYNAMIC { reach.abs() } else { i128::from(first) + reach };
            require!(op, last >= 0, "slice along dimension {dim} runs out-of-bounds: {last} < 0");
            let is_inside = limit == DYNAMIC || last < limit.into();
            require!(
                op,
                is_inside,
                "slice along dimension {dim} runs out-of-bounds: {last} >= {limit}"
            );
        }
        Ok(())
    }
}

fn verify_subview(op: Op<'_, '_>) -> Checked {
    let view = SubViewOp::wrap(op);
    let (source, result) = (Ranked::declared(view.source()), Ranked::declared(view.result()));
    let values = [view.offsets().len(), view.sizes().len(), view.strides().len()];
    let slice = Slice::checked(op, [source.rank(); 3], values)?;
    require!(
        op,
        memory_space(source.ty) == memory_space(result.ty),
        "different memory spaces specified for base memref type '{}' and subview memref type '{}'",
        source.ty,
        result.ty
    );
    require!(op, source.may_be_strided(), "base type '{}' is not strided", source.ty);
    let ty = result.ty;
    require!(
        op,
        result.rank() <= source.rank(),
        "expected result rank to be smaller or equal to the source rank, but got '{ty}'"
    );
    require!(
        op,
        result.element == source.element,
        "expected result element type to be '{}', but got '{ty}'",
        source.element
    );

    let layout = source.strides().map(|whole| slice.layout_in(&whole));
    let has_layout = |expected: &Strides| {
        result.has_foreign_layout()
            || result
                .strides()
                .is_some_and(|given| is_reduced_layout(&slice.sizes, expected, &given))
    };
    let fault = match is_reduced_shape(&slice.sizes, result.shape) {
        true if layout.as_ref().is_none_or(has_layout) => {
            return slice.check_bounds(op, source.shape);
        }
        true => "layout",
        false => "sizes",
    };
    Err(op.error(format_args!(
        "expected result type to be '{}' or a rank-reduced version. (mismatch of result {fault}), \
         but got '{}'",
        source.view(&slice.sizes, layout.as_ref())?,
        result.ty
    )))
}

/// Whether `reduced` is `full` without some of its ones.
fn is_reduced_shape(full: &[i64], reduced: &[i64]) -> bool {
    let mut rest = reduced.iter().peekable();
    full.iter().all(|size| rest.next_if_eq(&size).is_some() || *size == 1) && rest.next().is_none()
}

/// Whether `reduced` is `full` without the strides of some dimensions whose size is 1.
pub(super) fn is_reduced_layout(sizes: &[i64], full: &Strides, reduced: &Strides) -> bool {
    let is_kept = kept_dimensions(sizes, &full.strides, &reduced.strides);
    full.offset == reduced.offset && kept(&full.strides, &is_kept).eq(&reduced.strides)
}

/// For each dimension, whether it is still there if the strides `full` become `reduced`. Where
/// there is a choice, it counts as dropped if `reduced` has too few strides that equal its own.
pub(super) fn kept_dimensions(sizes: &[i64], full: &[i64], reduced: &[i64]) -> SmallVec<[bool; 8]> {
    if full.len() == reduced.len() {
        return smallvec![true; full.len()];
    }
    let mut surplus = HashMap::<i64, isize>::default();
    full.iter().for_each(|&stride| *surplus.entry(stride).or_default() += 1);
    reduced.iter().for_each(|&stride| *surplus.entry(stride).or_default() -= 1);
    let drops_all_ones = sizes.iter().filter(|&&size| size != 1).count() == reduced.len();
    let is_kept = |(&size, &stride): (&i64, &i64)| {
        let surplus = surplus.entry(stride).or_default();
        let is_dropped = size == 1 && (drops_all_ones || *surplus > 0);
        *surplus -= isize::from(is_dropped);
        !is_dropped
    };
    sizes.iter().zip(full).map(is_kept).collect()
}

fn verify_reinterpret_cast(op: Op<'_, '_>) -> Checked {
    let view = ReinterpretCastOp::wrap(op);
    let (source, result) = (view.source().ty(), Ranked::declared(view.result()));
    let values = [view.offsets().len(), view.sizes().len(), view.strides().len()];
    let slice = Slice::checked(op, [1, result.rank(), result.rank()], values)?;
    check_same_space(op, source, result.ty)?;
    check_same_element(op, source, result.ty)?;

    // The type may know less than the lists, but not more.
    let check = |what: &str, in_type: &[i64], listed: &[i64]| {
        for (dim, (&claimed, &listed)) in in_type.iter().zip(listed).enumerate() {
            require!(
                op,
                claimed == DYNAMIC || claimed == listed,
                "expected result type with {what} = {} instead of {claimed}{}",
                if listed == DYNAMIC { "dynamic".to_owned() } else { listed.to_string() },
                if what == "offset" { String::new() } else { format!(" in dim = {dim}") }
            );
        }
        Ok(())
    };
    check("size", result.shape, &slice.sizes)?;
    let lowest = slice.lowest_position().unwrap_or(0);
    require!(
        op,
        lowest >= 0,
        "reaches position {lowest}, in front of the allocation; raise the offset"
    );
    let Some(layout) = result.strides() else { return Ok(()) };
    check("offset", &[layout.offset], &slice.offsets)?;
    check("stride", &layout.strides, &slice.strides)
}

/// Drops a subview that takes everything: its sizes are static, or those of the subview before it.
fn fold_subview<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let view = SubViewOp::wrap(op);
    let has_same_sizes = |earlier: SubViewOp<'_, 'c>| {
        earlier.static_sizes() == view.static_sizes() && earlier.sizes().eq(view.sizes())
    };
    let is_whole = view.source().ty() == view.result().ty()
        && (view.sizes().is_empty() || view.source().defined_by().is_some_and(has_same_sizes))
        && view.starts_at_zero()
        && view.has_unit_strides();
    Ok(fold_to(op, op.operand(0).filter(|_| is_whole)))
}

/// Skips a view that starts where its own source does, and drops a cast to what the type of its
/// source already says in full.
fn fold_reinterpret_cast<'c>(
    op: Op<'_, 'c>,
    _: &[Option<Attribute<'c>>],
) -> Result<FoldResults<'c>> {
    let view = ReinterpretCastOp::wrap(op);
    let source = view.source();
    let earlier = (made_by(source).map(ReinterpretCastOp::source))
        .or_else(|| made_by(source).map(CastOp::source))
        .or_else(|| {
            made_by::<SubViewOp>(source).filter(|it| it.starts_at_zero()).map(SubViewOp::source)
        });
    if let Some(earlier) = earlier {
        return Ok(smallvec![Folded::SetOperand(0, earlier.id())]);
    }
    let result = Ranked::declared(view.result());
    let is_known = result.strides().is_some_and(|layout| {
        layout.offset == 0 && !layout.strides.contains(&DYNAMIC) && !result.shape.contains(&DYNAMIC)
    });
    Ok(fold_to(op, op.operand(0).filter(|_| is_known)))
}
