//! The four kinds of id, and finding one in a store.

use dialect_registry::ir::Renumbering;
use dialect_registry::{self as lib, BlockId, OpId, RegionId, ValueId};

use super::{Ir, Store};

pub(crate) trait Id: Copy + Send + Sync {
    type View<'a>: Copy;
    const NOUN: &'static str;

    fn view(self, ir: &Ir) -> Option<Self::View<'_>>;
    fn of(view: Self::View<'_>) -> Self;
    fn renumbered(self, renumbering: &Renumbering) -> Self;
    /// The stamp of the operation, block, region or argument that it is, or is a result of.
    fn stamp(self) -> u64;
}

macro_rules! ids {
    ($($id:ident: $view:ident, $method:ident, $noun:literal $(, $field:tt)?;)*) => {$(
        impl Id for $id {
            type View<'a> = lib::$view<'a, 'static>;
            const NOUN: &'static str = $noun;

            #[inline]
            fn view(self, ir: &Ir) -> Option<Self::View<'_>> {
                ir.$method(self).ok()
            }

            #[inline]
            fn of(view: Self::View<'_>) -> Self {
                view.id()
            }

            fn renumbered(self, renumbering: &Renumbering) -> Self {
                renumbering.$method(self)
            }

            #[inline]
            fn stamp(self) -> u64 {
                $id::stamp(self)$(.$field)?
            }
        }
    )*};
}

ids! {
    OpId: Op, op, "operation";
    BlockId: Block, block, "block";
    RegionId: Region, region, "region";
    ValueId: Value, value, "value", 0;
}

/// Finds `id`, which may date from before any of the absorptions that `store` has been through.
/// Trying each is safe, because an id never means something else.
#[inline(always)]
pub(in crate::ir) fn locate<'a, I: Id>(id: I, store: &Store, ir: &'a Ir) -> Option<I::View<'a>> {
    #[inline(never)]
    fn renumbered<'a, I: Id>(id: I, store: &Store, ir: &'a Ir) -> Option<I::View<'a>> {
        let mut steps = store.renumberings();
        loop {
            if let Some(found) = steps.clone().fold(id, I::renumbered).view(ir) {
                return Some(found);
            }
            steps.next()?;
        }
    }
    id.view(ir).or_else(|| renumbered(id, store, ir))
}
