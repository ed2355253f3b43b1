//! `memref.view`.

use super::{replace_as, uncast, with_known_sizes};
use crate::OpView;
use crate::dialects::memref::ViewOp;
use crate::dialects::memref::casts::check_view_fits;
use crate::dialects::memref::layout::Ranked;
use crate::rewrite::{Edit, Then};

/// Writes the sizes that are constants into the type.
pub(super) fn fold_sizes<'a, 'c>(view: ViewOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (ty, shape) = with_known_sizes(Ranked::declared(view.result()), view.sizes())?;
    check_view_fits(view.op(), Ranked::declared(view.source()), Ranked::of(ty)?).ok()?;
    let (source, shift) = (view.source().id(), view.byte_shift().id());
    replace_as(then, view.result(), ty, move |rewriter| {
        ViewOp::build(rewriter, source, shift, &shape.values).results(&[ty]).finish()
    })
}

/// Views the bytes from before a cast.
pub(super) fn skip_cast<'a, 'c>(view: ViewOp<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let source = uncast(view.source())?;
    let bytes = Some(Ranked::declared(source)).filter(|ty| ty.has_identity_layout())?;
    check_view_fits(view.op(), bytes, Ranked::declared(view.result())).ok()?;
    let (op, source) = (view.op().id(), source.id());
    then.edit(move |rewriter| rewriter.set_operand(op, 0, source))
}
