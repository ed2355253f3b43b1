//! `memref.subview`.

use super::{is_size, replace_as, replace_by_cast, uncast_knowing_more};
use crate::dialects::memref::SubViewOp;
use crate::dialects::memref::layout::{Ranked, Strides};
use crate::dialects::memref::slices::{Slice, is_reduced_layout, kept_dimensions};
use crate::dialects::shared::edit::kept;
use crate::dialects::shared::index_list::{Extents, Mixed, has_constant};
use crate::rewrite::{Edit, Then};
use crate::{OpView, Value};

/// Writes the offsets, sizes and strides that are constants as numbers, for as long as the view
/// stays inside its source.
pub(super) fn fold_constants<'a, 'c>(
    view: SubViewOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    has_constant(view.op().operands().skip(1)).then_some(())?;
    let (shape, given) = (Ranked::declared(view.source()).shape, view.lists().map(Mixed::of));
    let allowed: [fn(i64) -> bool; 3] = [is_size, is_size, |stride| stride != 0];
    let mut lists = given.clone();
    for (index, (list, is_allowed)) in view.lists().into_iter().zip(allowed).enumerate() {
        let before = std::mem::replace(&mut lists[index], Mixed::folded(list, is_allowed));
        if Slice::from_lists(&lists).check_bounds(view.op(), shape).is_err() {
            lists[index] = before;
            break;
        }
    }
    (lists != given).then_some(())?;
    rebuild(view, then, view.source(), lists)
}

/// Takes the part of the buffer from before a cast that only forgot things.
pub(super) fn skip_cast<'a, 'c>(view: SubViewOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let source = uncast_knowing_more(view.source())?;
    rebuild(view, then, source, view.lists().map(Mixed::of))
}

/// A subview that takes everything only spells the layout in another way.
pub(super) fn cast_whole<'a, 'c>(view: SubViewOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (source, result) = (Ranked::declared(view.source()), Ranked::declared(view.result()));
    let is_whole = view.op().num_operands() == 1 && source.shape == result.shape;
    (is_whole && view.starts_at_zero() && view.has_unit_strides()).then_some(())?;
    replace_by_cast(then, view.result(), view.source())
}

/// Replaces `view` by one of `source` that leaves out the same dimensions, if that is valid.
fn rebuild<'a, 'c>(
    view: SubViewOp<'a, 'c>,
    then: Then<'a, 'c>,
    source: Value<'a, 'c>,
    lists: [Mixed; 3],
) -> Option<Edit<'c>> {
    let (old, result) = (Slice::of(view.op()), Ranked::declared(view.result()));
    let old_layout = old.layout_in(&Ranked::declared(view.source()).strides()?);
    let is_kept = kept_dimensions(&old.sizes, &old_layout.strides, &result.strides()?.strides);
    // Strides that are all unknown do not tell which of several ones is left out.
    kept(&old.sizes, &is_kept).eq(result.shape).then_some(())?;

    let (slice, whole) = (Slice::from_lists(&lists), Ranked::declared(source));
    slice.check_bounds(view.op(), whole.shape).ok()?;
    let full = slice.layout_in(&whole.strides()?);
    let reduce = |list: &Extents| kept(list.iter().copied(), &is_kept).collect::<Extents>();
    let layout = Strides { offset: full.offset, strides: reduce(&full.strides) };
    is_reduced_layout(&slice.sizes, &full, &layout).then_some(())?;
    let (ty, source) = (whole.view(&reduce(&slice.sizes), Some(&layout)).ok()?, source.id());
    replace_as(then, view.result(), ty, move |rewriter| {
        let [offsets, sizes, strides] = lists.each_ref().map(|list| &list.values[..]);
        let [a, b, c] = lists.each_ref().map(|list| list.attribute(rewriter.context()));
        SubViewOp::build(rewriter, source, offsets, sizes, strides, a, b, c).results(&[ty]).finish()
    })
}
