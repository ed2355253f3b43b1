//! Control flow into, between and out of the regions of one operation.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Attribute, Op, Region};

/// One way that control can go within a [`RegionBranch`] operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionEdge {
    /// The number of the region that it enters, or `None` if it leaves the operation.
    pub region: Option<usize>,
    /// The positions of the operands that go along, of the operation or the terminator where the
    /// edge starts.
    ///
    /// They become the *last* arguments of the entry block, or the last results. The operation
    /// itself produces any others, such as an induction variable.
    pub passed: Range<usize>,
}

impl RegionEdge {
    /// An edge into the region with this number.
    pub const fn enter(region: usize, passed: Range<usize>) -> Self {
        RegionEdge { region: Some(region), passed }
    }

    /// An edge out of the operation.
    pub const fn leave(passed: Range<usize>) -> Self {
        RegionEdge { region: None, passed }
    }
}

/// The edges that start at one place. Make it with `collect`.
pub type RegionEdges = SmallVec<[RegionEdge; 2]>;

/// An operation that says how control and values move through its regions. Without it, any region
/// may run, with any arguments, and nothing is known of the results.
///
/// Each method gets the value of each operand that is a constant, and may leave out the edges that
/// those rule out. It returns `None` if it cannot tell.
pub trait RegionBranch: Send + Sync {
    /// Where control can go when `op` starts.
    fn edges_on_entry<'c>(
        &self,
        op: Op<'_, 'c>,
        operands: &[Option<Attribute<'c>>],
    ) -> Option<RegionEdges>;

    /// Where it can go from `terminator`, which has no successors and ends a block of `region`.
    fn edges_from<'a, 'c>(
        &self,
        region: Region<'a, 'c>,
        terminator: Op<'a, 'c>,
        operands: &[Option<Attribute<'c>>],
    ) -> Option<RegionEdges>;
}

crate::interface!(dyn RegionBranch);

/// The model of a [`RegionBranch`] operation that runs its one region once, and has the results
/// that the terminator with this name is given.
#[derive(Clone, Copy, Debug)]
pub struct RunsOnce(pub &'static str);

impl RegionBranch for RunsOnce {
    fn edges_on_entry<'c>(
        &self,
        _: Op<'_, 'c>,
        _: &[Option<Attribute<'c>>],
    ) -> Option<RegionEdges> {
        Some([RegionEdge::enter(0, 0..0)].into_iter().collect())
    }

    fn edges_from<'a, 'c>(
        &self,
        _: Region<'a, 'c>,
        terminator: Op<'a, 'c>,
        _: &[Option<Attribute<'c>>],
    ) -> Option<RegionEdges> {
        let leave = RegionEdge::leave(0..terminator.num_operands());
        (terminator.name().as_str() == self.0).then(|| [leave].into_iter().collect())
    }
}

/// A loop. What does not change from one iteration to the next may be computed in front of it.
#[allow(unused_variables)]
pub trait LoopLike: Send + Sync {
    /// Whether `region`, which is one of the operation's, may run many times.
    fn repeats(&self, region: Region<'_, '_>) -> bool {
        true
    }
}

crate::interface!(dyn LoopLike);

/// The model of a [`LoopLike`] operation all of whose regions repeat.
#[derive(Clone, Copy, Debug)]
pub struct Loop;

impl LoopLike for Loop {}

impl Region<'_, '_> {
    /// Whether it is one that a [`LoopLike`] operation repeats.
    pub fn is_loop_body(self) -> crate::Result<bool> {
        let model = self.parent_op().map_or(Ok(None), Op::interface::<dyn LoopLike>)?;
        Ok(model.is_some_and(|model| model.repeats(self)))
    }
}
