//! Moving out of loops what does not change in them.
//!
//! One walk decides every move, and the edits follow. The regions around an operation are numbered
//! by *depth*. It can rise through a run of loop bodies, as far as the deepest region that defines
//! something it uses. It goes there in one step, so a deep nest costs no more than a flat one.

use smallvec::SmallVec;

use crate::interfaces::Speculatable;
use crate::ir::{
    Diagnostic, InsertPoint, MAX_REGION_DEPTH, Module, Op, OpId, Region, SideTable, Traits, Value,
};
use crate::{Effects, Error, Pass, PassRun, Result};

/// `loop-invariant-code-motion`: moves an operation in front of the
/// [loops](crate::interfaces::LoopLike) whose values it does not use, if it has no effects and is
/// [speculatable](crate::interfaces::Speculation).
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopInvariantCodeMotion;

impl Pass for LoopInvariantCodeMotion {
    fn name(&self) -> &str {
        "loop-invariant-code-motion"
    }

    fn title(&self) -> &str {
        "LoopInvariantCodeMotion"
    }

    fn description(&self) -> &str {
        "Move operations that do not change in a loop in front of it"
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let mut planner = Planner::default();
        planner.regions(module.root(), false)?;
        let moves = planner.moves;
        if moves.is_empty() {
            run.mark_unchanged();
        }
        for Move { op, before } in moves {
            module.insert(InsertPoint::Before(before), op)?;
        }
        Ok(())
    }
}

struct Move {
    op: OpId,
    /// The outermost loop that it leaves.
    before: OpId,
}

/// Operations side by side that hold loops are planned in parallel if there are this many.
const PARALLEL_THRESHOLD: usize = 64;
/// That is the functions of a module, and the statements of a function. Forking at every level of a
/// deep nest would pile rayon's frames on the stack.
const MAX_PARALLEL_DEPTH: usize = 1;

#[derive(Default)]
struct Planner<'a, 'c> {
    /// The regions around the current operation, by depth.
    levels: Vec<Level<'a, 'c>>,
    /// The depths that the operations which move will have, while they may still be used.
    moved: SideTable<OpId, usize>,
    moves: Vec<Move>,
}

#[derive(Clone)]
struct Level<'a, 'c> {
    region: Region<'a, 'c>,
    owner: OpId,
    /// The least depth that its operations can rise to.
    floor: usize,
    /// Of what stays in it. `None` if no operation around it could move anyway.
    contents: Option<Contents>,
}

/// What decides whether some operations can move together.
#[derive(Clone, Copy, Default)]
struct Contents {
    /// A bit for each depth from which they use a value.
    used_depths: [u64; MAX_REGION_DEPTH.div_ceil(64)],
    has_effects: bool,
    may_trap: bool,
}

impl Contents {
    fn add(&mut self, other: Contents) {
        self.used_depths.iter_mut().zip(other.used_depths).for_each(|(own, more)| *own |= more);
        self.has_effects |= other.has_effects;
        self.may_trap |= other.may_trap;
    }

    /// The deepest region that they use, of those no deeper than `limit`.
    fn deepest_use(&self, limit: usize) -> usize {
        let highest = |word: usize| {
            let mask = if word == limit / 64 { u64::MAX >> (63 - limit % 64) } else { u64::MAX };
            Some(word * 64 + (self.used_depths[word] & mask).checked_ilog2()? as usize)
        };
        (0..=limit / 64).rev().find_map(highest).unwrap_or(0)
    }
}

impl<'a, 'c> Planner<'a, 'c> {
    /// Plans the moves in `op`. If `may_move`, it also returns what stays there.
    fn regions(&mut self, op: Op<'a, 'c>, may_move: bool) -> Result<Contents> {
        let depth = self.levels.len();
        if depth >= MAX_REGION_DEPTH {
            return Err(Error::new(format_args!(
                "regions nest deeper than the limit of {MAX_REGION_DEPTH}"
            )));
        }
        let mut all = Contents::default();
        for region in op.regions() {
            let is_open = region.is_loop_body()? && !op.might_have_trait(Traits::ISOLATED);
            let floor = self.levels.last().filter(|_| is_open).map_or(depth, |outer| outer.floor);
            let contents = may_move.then(Contents::default);
            self.levels.push(Level { region, owner: op.id(), floor, contents });
            if floor < depth || may_move {
                for block in region.blocks() {
                    for child in block.ops() {
                        self.visit(child, depth)?;
                    }
                }
            } else {
                self.look_for_loops(region, depth)?;
            }
            all.add(self.levels.pop().and_then(|level| level.contents).unwrap_or_default());
        }
        Ok(all)
    }

    /// Nothing in `region` can move, but something further in may. It cannot get past this region,
    /// so the operations here are independent.
    fn look_for_loops(&mut self, region: Region<'a, 'c>, depth: usize) -> Result<()> {
        let mut ops = SmallVec::<[_; 8]>::new();
        region.ops().filter(|op| op.num_regions() > 0).for_each(|op| ops.push(op));
        if ops.len() < PARALLEL_THRESHOLD || depth > MAX_PARALLEL_DEPTH {
            return self.plan_each(&ops);
        }
        let chunks = ops.chunks(ops.len().div_ceil(64).max(PARALLEL_THRESHOLD / 2)).collect();
        let plans = region.module().context().map_in_order(chunks, |ops| {
            let mut planner = Planner { levels: self.levels.clone(), ..Planner::default() };
            planner.plan_each(ops).map(|()| planner.moves)
        });
        plans.into_iter().try_for_each(|moves| moves.map(|moves| self.moves.extend(moves)))
    }

    fn plan_each(&mut self, ops: &[Op<'a, 'c>]) -> Result<()> {
        let starts_empty = self.moved.is_empty();
        for &op in ops {
            self.regions(op, false)?;
            // Nothing later uses what was in `op`, and a small table stays in the cache.
            if starts_empty && !self.moved.is_empty() {
                self.moved.clear();
                self.moved.shrink_to(64);
            }
        }
        Ok(())
    }

    fn visit(&mut self, op: Op<'a, 'c>, depth: usize) -> Result<()> {
        let (floor, is_watched) = (self.levels[depth].floor, self.levels[depth].contents.is_some());
        let mut contents = Contents::default();
        for operand in op.operands() {
            let used = self.depth_of(operand);
            contents.used_depths[used / 64] |= 1 << (used % 64);
        }
        let matters = is_watched || contents.deepest_use(depth) < depth;
        let speculatable = if matters { op.speculatable()? } else { Speculatable::No };
        // Only then is there a point in knowing what it holds.
        let may_move = speculatable != Speculatable::No || is_watched;
        let inside = match op.num_regions() {
            0 => Contents::default(),
            _ => self.regions(op, may_move)?,
        };
        if !may_move {
            return Ok(());
        }
        let effects = op.own_effects()?;
        contents.add(Contents {
            used_depths: inside.used_depths,
            has_effects: match effects {
                Effects::NONE => false,
                Effects::RECURSIVE => inside.has_effects,
                _ => true,
            },
            may_trap: match speculatable {
                Speculatable::No => true,
                Speculatable::Yes => false,
                Speculatable::Recursively => inside.may_trap,
            },
        });
        let is_free = !contents.has_effects && !contents.may_trap && op.is_erasable();
        let target = if is_free { contents.deepest_use(depth).max(floor) } else { depth };
        if target < depth {
            self.moves.push(Move { op: op.id(), before: self.levels[target + 1].owner });
            self.moved.insert(op.id(), target);
        }
        if let Some(around) = &mut self.levels[target].contents {
            around.add(contents);
        }
        Ok(())
    }

    /// The depth at which `value` will be defined.
    fn depth_of(&self, value: Value<'a, 'c>) -> usize {
        let region = value.block().and_then(|block| block.region());
        let depth = self.levels.iter().rposition(|it| Some(it.region) == region).unwrap_or(0);
        let definition = value.defining_op().filter(|_| self.levels[depth].floor < depth);
        definition.and_then(|op| self.moved.get(&op.id())).map_or(depth, |&target| target)
    }
}
