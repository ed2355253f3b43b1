//! `memref.reinterpret_cast`.

use super::queries::known_metadata;
use super::{is_size, made_by, replace_as, replace_by_cast};
use crate::dialects::memref::layout::{Ranked, Strides};
use crate::dialects::memref::slices::Slice;
use crate::dialects::memref::{ExtractStridedMetadataOp, ReinterpretCastOp};
use crate::dialects::shared::index_list::{Index, Mixed, has_constant};
use crate::rewrite::{Edit, Then};
use crate::{DYNAMIC, OpView};

/// Starts from a buffer in place of its base. If all its metadata is put back, it is the result.
pub(super) fn skip_metadata<'a, 'c>(
    view: ReinterpretCastOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let metadata: ExtractStridedMetadataOp = made_by(view.source())?;
    let results = metadata.op().results().skip(1).zip(known_metadata(metadata));
    let taken = results.map(|(result, number)| match number {
        DYNAMIC => Index::Dynamic(result),
        _ => Index::Static(number),
    });
    let source = metadata.source();
    if Mixed::of(taken) == Mixed::folded(view.lists().into_iter().flatten(), |_| true) {
        return replace_by_cast(then, view.result(), source);
    }
    let (op, source) = (view.op().id(), source.id());
    then.edit(move |rewriter| rewriter.set_operand(op, 0, source))
}

/// Writes the offset, sizes and strides that are constants as numbers, also in the type.
pub(super) fn fold_constants<'a, 'c>(
    view: ReinterpretCastOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    has_constant(view.op().operands().skip(1)).then_some(())?;
    let [offset, sizes, strides] = view.lists();
    let lists = [
        Mixed::folded(offset, is_size),
        Mixed::folded(sizes, is_size),
        Mixed::folded(strides, |_| true),
    ];
    let left: usize = lists.iter().map(|list| list.values.len()).sum();
    let slice = Slice::from_lists(&lists);
    if 1 + left == view.op().num_operands() || slice.lowest_position().is_some_and(|it| it < 0) {
        return None;
    }
    let layout = Strides { offset: *slice.offsets.first()?, strides: slice.strides };
    let ty = Ranked::declared(view.result()).view(&slice.sizes, Some(&layout)).ok()?;
    let source = view.source().id();
    replace_as(then, view.result(), ty, move |rewriter| {
        let [offset, sizes, strides] = lists.each_ref().map(|list| &list.values[..]);
        let [a, b, c] = lists.each_ref().map(|list| list.attribute(rewriter.context()));
        let draft = ReinterpretCastOp::build(rewriter, source, offset, sizes, strides, a, b, c);
        draft.results(&[ty]).finish()
    })
}
