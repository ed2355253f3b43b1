//! The values that control flow carries into, around and out of regions.
//!
//! A *channel* has senders, which are the operation or its terminators, and receivers, which are
//! its results or the arguments of a block. A *lane* is one position in a channel: each receiver
//! gets there what one of the senders has there. Only `scf.while` has two channels.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::is_from_outside;
use crate::dialects::scf::{ForOp, WhileOp, YieldOp};
use crate::dialects::shared::edit::{
    ids, kept, replace_some, retain_arguments, substitute, take_region,
};
use crate::ir::ValueOwner;
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{Block, Op, OperationState, Result, Value};

type List<T> = SmallVec<[T; 4]>;

struct Channel<'a, 'c> {
    /// The number of its first lane among those of the operation.
    first_lane: usize,
    width: usize,
    /// Each with the index of the first operand that it sends.
    senders: SmallVec<[(Op<'a, 'c>, usize); 2]>,
    /// The block that receives, with the index of the first argument that does.
    block: Option<(Block<'a, 'c>, usize)>,
    /// The operation, if its results receive.
    results: Option<Op<'a, 'c>>,
}

/// The channels of one operation.
struct Flow<'a, 'c>(SmallVec<[Channel<'a, 'c>; 2]>);

#[derive(Clone, Copy)]
struct Lane<'f, 'a, 'c> {
    channel: &'f Channel<'a, 'c>,
    position: usize,
}

impl<'a, 'c> Flow<'a, 'c> {
    /// `None` if it carries nothing, or if an unknown terminator may send too.
    fn of(op: Op<'a, 'c>) -> Option<Self> {
        let is_while = op.cast::<WhileOp>().is_some();
        if op.num_results() == 0 && !is_while {
            return None;
        }
        let mut out = Channel {
            first_lane: 0,
            width: op.num_results(),
            senders: SmallVec::new(),
            block: None,
            results: Some(op),
        };
        if is_while {
            let (before, after) = (op.body()?, op.region(1)?.entry()?);
            let around = Channel {
                first_lane: out.width,
                width: op.num_operands(),
                senders: smallvec![(op, 0), (after.last_op()?, 0)],
                block: Some((before, 0)),
                results: None,
            };
            out.senders.push((before.last_op()?, 1));
            out.block = Some((after, 0));
            return Some(Flow(smallvec![out, around]));
        }
        if let Some(counted) = op.cast::<ForOp>() {
            out.senders.push((op, counted.init_args().range().start));
            out.block = Some((op.body()?, 1));
        }
        for block in op.regions().flat_map(|region| region.blocks()) {
            let end = block.last_op()?;
            if end.cast::<YieldOp>().is_some() {
                out.senders.push((end, 0));
            } else if end.num_successors() == 0 {
                return None;
            }
        }
        Some(Flow(smallvec![out]))
    }

    fn width(&self) -> usize {
        self.0.iter().map(|channel| channel.width).sum()
    }

    fn lanes(&self) -> impl Iterator<Item = Lane<'_, 'a, 'c>> {
        self.0.iter().flat_map(Channel::lanes)
    }

    /// The number of the lane of which `value` is a block argument.
    fn lane_of(&self, value: Value<'a, 'c>) -> Option<usize> {
        let ValueOwner::Block(owner, index) = value.owner() else { return None };
        self.0.iter().find_map(|channel| {
            let (_, start) = channel.block.filter(|&(block, _)| block == owner)?;
            Some(channel.first_lane + index.checked_sub(start)?)
        })
    }
}

impl<'a, 'c> Channel<'a, 'c> {
    fn lanes(&self) -> impl Iterator<Item = Lane<'_, 'a, 'c>> {
        (0..self.width).map(|position| Lane { channel: self, position })
    }
}

impl<'a, 'c> Lane<'_, 'a, 'c> {
    fn sent(self) -> impl Iterator<Item = Value<'a, 'c>> {
        let senders = self.channel.senders.iter();
        senders.filter_map(move |&(sender, start)| sender.operand(start + self.position))
    }

    fn argument(self) -> Option<Value<'a, 'c>> {
        self.channel.block.and_then(|(block, start)| block.argument(start + self.position))
    }

    fn result(self) -> Option<Value<'a, 'c>> {
        self.channel.results?.result(self.position)
    }

    fn receivers(self) -> impl Iterator<Item = Value<'a, 'c>> {
        self.result().into_iter().chain(self.argument())
    }
}

/// What can reach a lane, directly or through other lanes.
#[derive(Clone, Copy, PartialEq)]
enum Origin<'a, 'c> {
    Nothing,
    /// Only this value, which is from outside the operation.
    Only(Value<'a, 'c>),
    Varying,
}

impl Origin<'_, '_> {
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Origin::Nothing, only) | (only, Origin::Nothing) => only,
            _ if self == other => self,
            _ => Origin::Varying,
        }
    }
}

/// Replaces the receivers that only one value can reach by that value.
pub(super) fn forward_invariants<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let flow = Flow::of(op)?;
    let mut origins: List<_> = smallvec![Origin::Nothing; flow.width()];
    // Pairs of a lane and one to which its argument is sent.
    let mut edges = List::new();
    for (number, lane) in flow.lanes().enumerate() {
        for value in lane.sent() {
            match flow.lane_of(value) {
                Some(source) => edges.push((source, number)),
                None if is_from_outside(value, op) => {
                    origins[number] = origins[number].or(Origin::Only(value));
                }
                None => origins[number] = Origin::Varying,
            }
        }
    }
    edges.sort_unstable();
    // An origin changes twice at most.
    let mut pending: List<_> = (0..origins.len()).collect();
    while let Some(source) = pending.pop() {
        let leaving = edges[edges.partition_point(|&(from, _)| from < source)..].iter();
        for &(_, target) in leaving.take_while(|&&(from, _)| from == source) {
            let joined = origins[target].or(origins[source]);
            if std::mem::replace(&mut origins[target], joined) != joined {
                pending.push(target);
            }
        }
    }
    let mut pairs = Vec::new();
    for (lane, origin) in flow.lanes().zip(origins) {
        let Origin::Only(value) = origin else { continue };
        let used = lane.receivers().filter(|receiver| !receiver.is_unused());
        pairs.extend(used.map(|receiver| (receiver.id(), value.id())));
    }
    substitute(then, pairs)
}

/// Where lanes are always sent the same, replaces their receivers by those of the first.
pub(super) fn share_equals<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    if op.num_results() < 2 && op.cast::<WhileOp>().is_none() {
        return None;
    }
    let (flow, mut pairs) = (Flow::of(op)?, Vec::new());
    for channel in flow.0.iter().filter(|it| it.width > 1 && !it.senders.is_empty()) {
        let mut firsts = HashMap::default();
        for lane in channel.lanes() {
            let first = *firsts.entry(lane.sent().collect::<SmallVec<[_; 2]>>()).or_insert(lane);
            let both = lane.receivers().zip(first.receivers());
            let used = both.filter(|(own, other)| own != other && !own.is_unused());
            pairs.extend(used.map(|(own, other)| (own.id(), other.id())));
        }
    }
    substitute(then, pairs)
}

/// Drops the lanes whose receivers are unused, or are only sent to lanes that it drops.
pub(super) fn drop_unused<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let flow = Flow::of(op)?;
    let is_unused = |lane: Lane| lane.receivers().all(Value::is_unused);
    let mut pending: List<_> = flow.lanes().enumerate().filter(|&(_, it)| is_unused(it)).collect();
    if pending.is_empty() {
        return None;
    }
    let lanes: Vec<_> = flow.lanes().collect();
    let count_uses = |lane: &Lane| {
        let is_result_used = lane.result().is_some_and(|result| !result.is_unused());
        usize::from(is_result_used) + lane.argument().map_or(0, |it| it.uses().count())
    };
    // Counted on demand, since most arguments are not sent to a dropped lane.
    let mut uses_left = vec![None; lanes.len()];
    let mut is_kept = vec![true; lanes.len()];
    while let Some((number, lane)) = pending.pop() {
        is_kept[number] = false;
        for source in lane.sent().filter_map(|value| flow.lane_of(value)) {
            let left = uses_left[source].get_or_insert_with(|| count_uses(&lanes[source]));
            *left -= 1;
            if *left == 0 {
                pending.push((source, lanes[source]));
            }
        }
    }
    then.edit(move |rewriter| retain_lanes(rewriter, &is_kept))
}

/// Leaves the matched operation with the lanes whose flag is set. Those of its results are first.
pub(super) fn retain_lanes(rewriter: &mut Rewriter<'_, '_>, is_kept: &[bool]) -> Result<()> {
    let root = rewriter.root();
    let (mut senders, mut blocks) = (Vec::new(), Vec::new());
    for channel in Flow::of(rewriter.op(root)?).into_iter().flat_map(|flow| flow.0) {
        let is_kept = &is_kept[channel.first_lane..][..channel.width];
        for (sender, start) in channel.senders {
            let sent = kept(sender.operands().skip(start), is_kept);
            senders.push((sender.id(), ids(sender.operands().take(start).chain(sent))));
        }
        blocks.extend(channel.block.map(|(block, start)| (block.id(), start, is_kept)));
    }
    for (sender, operands) in senders {
        rewriter.set_operands(sender, &operands)?;
    }
    for (block, start, is_kept) in blocks {
        retain_arguments(rewriter, block, start, is_kept)?;
    }

    let op = rewriter.op(root)?;
    let is_kept = &is_kept[..op.num_results()];
    let mut state = OperationState::new(op.name(), op.location());
    (state.properties, state.attributes) = (op.properties(), op.attribute_dictionary());
    state.operands = ids(op.operands());
    state.result_types.extend(kept(op.result_types(), is_kept));
    state.regions.extend(op.regions().map(|region| region.id()));
    for region in &mut state.regions {
        *region = take_region(rewriter, *region)?;
    }
    let new = rewriter.add(&state)?;
    replace_some(rewriter, is_kept, (0..).map(|index| new.result(index)))
}
