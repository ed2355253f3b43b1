//! Common subexpression elimination.
//!
//! One walk in dominance order keeps a table of the [shapes](super::shape) of the operations that
//! dominate the current one. A shape begins with the number of an *era*. An operation without
//! effects has the era of its isolated region, so nothing is reused across that boundary. One that
//! only reads has the era of its stretch of the block, which ends at the next possible write. One
//! that is [confined](Confinement) has the era of the innermost operation that confines it.
//!
//! The first operation that looks a certain way from outside is listed without its regions. They
//! are read only when another one looks the same, so a deep nest is not read again at each level.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::shape::{self, Word};
use crate::interfaces::Confinement;
use crate::ir::blocks_by_dominance;
use crate::ir::{BlockId, Diagnostic, Location, MAX_REGION_DEPTH, Module, Op, OpId, Traits};
use crate::{Effects, Error, Pass, PassRun, Result};

/// `cse`: replaces an operation by an earlier one that computes the same, and erases operations
/// that were unused to begin with. It makes the same choices as MLIR's pass, which however knows no
/// [`Confinement`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Cse;

impl Pass for Cse {
    fn name(&self) -> &str {
        "cse"
    }

    fn title(&self) -> &str {
        "CSE"
    }

    fn description(&self) -> &str {
        "Eliminate common subexpressions"
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let root = module.root().id();
        let mut walk = Walk {
            module,
            known: Known::new(),
            eras: 0,
            confinements: Vec::new(),
            redundant: Vec::new(),
            replaced: 0,
        };
        walk.regions(root, 0, 0)?;
        run.count("num-cse'd", "Operations replaced by an earlier one", walk.replaced);
        run.count("num-dce'd", "Unused operations erased", walk.redundant.len() - walk.replaced);
        if walk.redundant.is_empty() {
            run.mark_unchanged();
        }
        // Erasing comes last, as in MLIR, so an operation that only dead ones use is left for now.
        Ok(walk.redundant.into_iter().try_for_each(|op| module.erase(op))?)
    }
}

struct Walk<'m, 'c> {
    module: &'m mut Module<'c>,
    known: Known<'c>,
    eras: usize,
    /// Those of the operations around the current one, outermost first, each with its era.
    confinements: Vec<(&'c dyn Confinement, usize)>,
    redundant: Vec<OpId>,
    /// How many of those were replaced. The others were unused.
    replaced: usize,
}

impl Walk<'_, '_> {
    fn new_era(&mut self) -> usize {
        self.eras += 1;
        self.eras
    }

    /// Returns the effects of what `op` holds, unless a region has several blocks, not all of which
    /// need be reached.
    fn regions(&mut self, op: OpId, mut era: usize, depth: usize) -> Result<Option<Effects>> {
        if depth > MAX_REGION_DEPTH {
            return Err(Error::new(format_args!(
                "regions nest deeper than the limit of {MAX_REGION_DEPTH}"
            )));
        }
        if self.module.op(op)?.might_have_trait(Traits::ISOLATED) {
            era = self.new_era();
        }
        let around = self.confinements.len();
        if let Some(confinement) = self.module.op(op)?.interface::<dyn Confinement>()? {
            let own_era = self.new_era();
            self.confinements.push((confinement, own_era));
        }
        let (mut index, mut effects, mut has_branches) = (0, Effects::NONE, false);
        while let Some(region) = self.module.op(op)?.region(index) {
            has_branches |= !region.is_empty() && !region.has_one_block();
            // For each depth of the dominator tree, how much was known on the way in.
            let mut marks = smallvec::SmallVec::<[usize; 2]>::from_elem(self.known.len(), 1);
            for (block, level) in blocks_by_dominance(region) {
                marks.truncate(level + 1);
                self.known.truncate(marks[level]);
                effects |= self.block(block, era, depth)?;
                marks.push(self.known.len());
            }
            self.known.truncate(marks[0]);
            index += 1;
        }
        self.confinements.truncate(around);
        Ok((!has_branches).then_some(effects))
    }

    /// Returns the effects of its operations.
    fn block(&mut self, block: BlockId, pure_era: usize, depth: usize) -> Result<Effects> {
        let (mut read_era, mut all_effects) = (self.new_era(), Effects::NONE);
        let mut next = self.module.block(block)?.first_op().map(Op::id);
        while let Some(id) = next {
            let inside = match self.module.op(id)?.num_regions() {
                0 => Some(Effects::NONE),
                _ => self.regions(id, pure_era, depth + 1)?,
            };
            let op = self.module.op(id)?;
            next = op.next().map(Op::id);
            let own = op.own_effects()?;
            let effects = match inside {
                _ if !own.intersects(Effects::RECURSIVE) => own,
                Some(inside) => own.difference(Effects::RECURSIVE) | inside,
                None => op.effects()?,
            };
            all_effects |= effects;
            let era = match effects {
                _ if effects.intersects(Effects::WRITE) => {
                    read_era = self.new_era();
                    continue;
                }
                _ if !op.is_erasable() => continue,
                _ if op.is_unused() && effects.are_unobservable() => {
                    self.redundant.push(id);
                    continue;
                }
                _ if inside.is_none() => continue,
                // Eras grow inwards, so an isolated region within the confinement keeps its own.
                Effects::NONE => match self.confinements.iter().rfind(|(it, _)| it.confines(op)) {
                    Some(&(_, era)) => era.max(pure_era),
                    None => pure_era,
                },
                Effects::READ if own == Effects::READ => read_era,
                _ => continue,
            };
            if let Some(earlier) = self.known.find_or_insert(op, era)? {
                self.replace(id, earlier)?;
            }
        }
        Ok(all_effects)
    }

    fn replace(&mut self, op: OpId, earlier: OpId) -> Result<()> {
        let view = self.module.op(op)?;
        let (results, location) = (view.num_results(), view.location());
        if self.module.op(earlier)?.location() == Location::unknown(view.context()) {
            self.module.set_location(earlier, location)?;
        }
        self.redundant.push(op);
        self.replaced += 1;
        (0..results).try_for_each(|index| {
            self.module.replace_all_uses(op.result(index), earlier.result(index))
        })
    }
}

/// A set of shapes that can be cut back to what it was.
struct Known<'c> {
    words: Vec<Word<'c>>,
    /// In order of insertion.
    entries: Vec<KnownOp<'c>>,
    /// Positions in `entries`.
    table: HashTable<usize>,
    hasher: RandomState,
}

struct KnownOp<'c> {
    op: OpId,
    hash: u64,
    words: Range<usize>,
    /// The part of its shape that `words` lacks, once that has been needed.
    regions: Vec<Word<'c>>,
}

impl<'c> Known<'c> {
    fn new() -> Self {
        // Enough for a typical function, which then allocates only here.
        const OPS: usize = 56;
        Known {
            words: Vec::with_capacity(OPS * 6),
            entries: Vec::with_capacity(OPS),
            table: HashTable::with_capacity(OPS),
            hasher: RandomState::default(),
        }
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    /// An earlier operation with the shape of `op`. If there is none, `op` becomes known.
    fn find_or_insert(&mut self, op: Op<'_, 'c>, era: usize) -> Result<Option<OpId>> {
        let start = self.words.len();
        self.words.push(Word::Number(era));
        shape::write_outside(op, &mut self.words);
        let mut found = self.find_or_insert_words(op, start);
        if let Some(first) = found.filter(|_| op.num_regions() > 0) {
            let (first, outside) = (&mut self.entries[first], self.words.len());
            if first.regions.is_empty() {
                shape::write_regions(op.module().op(first.op)?, &mut first.regions);
            }
            shape::write_regions(op, &mut self.words);
            if first.regions != self.words[outside..] {
                found = self.find_or_insert_words(op, start);
            }
        }
        if found.is_some() {
            self.words.truncate(start);
        }
        Ok(found.map(|index| self.entries[index].op))
    }

    /// The position of the entry that has the words from `start` on, or else a new entry for `op`.
    #[inline]
    fn find_or_insert_words(&mut self, op: Op<'_, 'c>, start: usize) -> Option<usize> {
        let Known { words, entries, table, hasher } = self;
        let hash = hasher.hash_one(&words[start..]);
        let is_same = |&index: &usize| words[entries[index].words.clone()] == words[start..];
        match table.entry(hash, is_same, |&index| entries[index].hash) {
            Entry::Occupied(found) => Some(*found.get()),
            Entry::Vacant(place) => {
                place.insert(entries.len());
                entries.push(KnownOp {
                    op: op.id(),
                    hash,
                    words: start..words.len(),
                    regions: Vec::new(),
                });
                None
            }
        }
    }

    fn truncate(&mut self, len: usize) {
        let Some(first) = self.entries.get(len) else { return };
        self.words.truncate(first.words.start);
        for (index, entry) in (len..).zip(self.entries.drain(len..)) {
            if let Ok(found) = self.table.find_entry(entry.hash, |&other| other == index) {
                found.remove();
            }
        }
    }
}
