//! Moving nodes between modules, which is how several threads work on one piece of IR.
//!
//! An *annex* is a module that draws its slots from the same pools as another, so nodes move
//! between the two as they are and keep their ids. To run a pass on a function, the module takes
//! the boxes of that function out of its tables and a worker puts them in an annex. There the
//! function is the root and nothing else can be reached. Afterwards all that the annex holds moves
//! back.
//!
//! Workers fetch and return functions themselves, a few at a time and under a lock, so that a
//! function is read from memory once and little is in transit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use crate::ir::operation::module::Loan;
use crate::ir::operation::storage::links::{Site, Target};
use crate::ir::operation::storage::node::{ArgumentData, BlockData, NONE, OpData, RegionData};
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::storage::table::Parcel;
use crate::ir::operation::{
    LazySymbols, Module, Op, OpId, Renumbering, SymbolSummary, Traits, ValueId,
};
use crate::{Error, Result};

/// The most operations that a worker borrows at once.
const MOST_LENT: usize = 16;

/// Nodes that are in no module.
#[derive(Default)]
pub(crate) struct Cargo<'c> {
    pub(crate) ops: Parcel<OpData<'c>>,
    pub(crate) blocks: Parcel<BlockData>,
    pub(crate) regions: Parcel<RegionData>,
    pub(crate) arguments: Parcel<ArgumentData<'c>>,
}

/// What ties a lent operation to the module that it comes from.
struct Ties<'c> {
    op: OpId,
    loan: Loan<'c>,
    block: u32,
    next: u32,
    /// Pairs of a placeholder that goes with the operation and the operand that it stands for.
    operands: Vec<(ValueId, ValueId)>,
    /// Pairs of a placeholder that stays behind and the result that it stands for.
    results: Vec<(ValueId, ValueId)>,
}

pub(crate) fn not_isolated(op: Op<'_, '_>) -> Error {
    let name = op.name();
    Error::new(format!(
        "'{name}' is not isolated: a value or a block is used across its boundary; verify it first"
    ))
}

impl<'c> Module<'c> {
    /// An empty module in which another thread can build IR for this one. When it is
    /// [absorbed](Self::absorb), its ids stay as they are.
    pub fn annex(&self) -> Module<'c> {
        Module::drawing_from(self.context, Arc::clone(&self.pools))
    }

    /// Takes over all that `other` holds, in time proportional to that. Its root arrives detached.
    pub fn absorb(&mut self, other: &mut Module<'c>) -> Result<Renumbering> {
        self.check_context(other.context, "module")?;
        if other.loan.is_some() {
            return Err(Error::new("a pass cannot give away the operation that it runs on"));
        }
        if !Arc::ptr_eq(&self.pools, &other.pools) {
            return Ok(self.absorb_unrelated(other));
        }
        let mut cargo = Cargo::default();
        other.pack_all(&mut cargo);
        other.return_free_slots();
        self.unpack(&mut cargo);
        Ok(Renumbering::default())
    }

    /// The operations that are in no block, other than the root. It looks at every operation.
    pub fn detached_ops(&self) -> impl Iterator<Item = Op<'_, 'c>> {
        let nodes = self.ops.all().filter(|node| node.parent == NONE && node.slot != self.root);
        nodes.map(|node| Op { module: self, node })
    }

    /// Moves a detached operation, with all that it holds, to an [annex](Self::annex). Its ids stay
    /// as they are. Fails if a value or a block ties it to anything else.
    pub fn give_to(&mut self, annex: &mut Module<'c>, op: OpId) -> Result<()> {
        let view = self.op(op)?;
        if !Arc::ptr_eq(&self.pools, &annex.pools) || self.shared_size.is_some() {
            return Err(Error::new(
                "the module is no annex of this one; use `import` to copy the operation",
            ));
        }
        if view.node.parent != NONE || view.node.slot == self.root {
            return Err(Error::new("the operation is the root or is in a block; detach it first"));
        }
        let (tree, mut reaches_out) = (Subtree::of_op(self, view.node.slot), false);
        if self.check_boundary(&tree, NONE, |_| reaches_out = true).is_err() || reaches_out {
            return Err(not_isolated(view));
        }
        annex.unpack(&mut self.pack(&tree));
        Ok(())
    }

    /// Runs `work` on each of `ops`, in parallel unless the context has threading off. Results and
    /// emitted diagnostics come in the order of `ops`.
    ///
    /// `work` gets the index of its operation and a module whose [root](Self::root) is that
    /// operation. It may change anything there, the root's attributes included, but cannot reach
    /// what lies outside; the root's own operands are placeholders of the right types. Ids are
    /// valid on both sides. If `work` panics, everything is back in place before the panic goes on.
    ///
    /// Fails if one of `ops` holds another, or if what it holds has ties to the outside, which an
    /// operation that is isolated from above and verifies never has.
    ///
    /// ```
    /// use dialect_registry::{Attribute, Context, parse_module};
    ///
    /// let context = Context::new();
    /// let mut module = parse_module(&context, "module @a {} module @b {}")?;
    /// let inner: Vec<_> = module.root().children().map(|op| op.id()).collect();
    /// module.for_each_isolated(&inner, |_, part| {
    ///     part.set_attribute(part.root().id(), "my.seen", Attribute::unit(&context)).unwrap();
    /// })?;
    /// assert!(module.op(inner[1])?.attribute("my.seen").is_some());
    /// # Ok::<(), dialect_registry::Diagnostic>(())
    /// ```
    pub fn for_each_isolated<R: Send>(
        &mut self,
        ops: &[OpId],
        work: impl Fn(usize, &mut Module<'c>) -> R + Sync,
    ) -> Result<Vec<R>> {
        self.check_disjoint(ops)?;
        #[cfg(feature = "plugins")]
        if self.is_shared() {
            return self.for_each_in_place(ops, work);
        }
        self.lend(ops, |index, part, _| work(index, part))
    }

    /// [`for_each_isolated`](Self::for_each_isolated) for one operation. `work` also gets the
    /// symbols of the nearest table around it. They are gathered only if it looks, since otherwise
    /// doing this to each function in turn would take quadratic time.
    pub(crate) fn with_isolated<R: Send>(
        &mut self,
        op: OpId,
        work: impl Fn(&mut Module<'c>, Option<LazySymbols<'_, 'c>>) -> R + Sync,
    ) -> Result<R> {
        let view = self.op(op)?;
        let table = view.ancestors().find(|outer| outer.has_trait(Traits::SYMBOL_TABLE));
        let mut results = match table {
            Some(table) if self.shared_size.is_none() => {
                let own = SymbolSummary::of(Some(view).filter(|_| view.parent_op() == Some(table)));
                let table = table.id().0.slot;
                self.lend(&[op], |_, part, lender| {
                    let others = || {
                        let lender = lender.read().unwrap_or_else(PoisonError::into_inner);
                        SymbolSummary::of(lender.op_at(table).into_iter().flat_map(Op::children))
                    };
                    work(part, Some(&LazyLock::new(|| others().with(own.clone()))))
                })
            }
            table => {
                let symbols = table.map(|table| Box::new(SymbolSummary::new(table)));
                self.for_each_isolated(&[op], |_, part| {
                    work(part, symbols.as_ref().map(|symbols| symbols as _))
                })
            }
        }?;
        Ok(results.remove(0))
    }

    /// `work` also gets this module, less what is on loan.
    fn lend<R: Send>(
        &mut self,
        ops: &[OpId],
        work: impl Fn(usize, &mut Module<'c>, &RwLock<&mut Module<'c>>) -> R + Sync,
    ) -> Result<Vec<R>> {
        let ties = self.untie(ops);
        self.return_free_slots();

        let (context, pools) = (self.context, Arc::clone(&self.pools));
        let new_annex = || Module::drawing_from(context, Arc::clone(&pools));
        let lender = RwLock::new(&mut *self);
        // Annexes are reused, so there are about as many as there are threads.
        let idle = Mutex::new(Vec::new());
        let idle_annexes = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let length = ops.len().div_ceil(256).clamp(1, MOST_LENT);
        let outcomes =
            context.map_in_order(ties.chunks(length).enumerate().collect(), |(batch, ties)| {
                let trees = lender.read().unwrap_or_else(PoisonError::into_inner).trees(ties);
                let mut cargoes: Vec<_> = {
                    let mut lender = lender.write().unwrap_or_else(PoisonError::into_inner);
                    trees.iter().map(|tree| lender.pack(tree)).collect()
                };
                let mut annex = idle_annexes().pop().unwrap_or_else(new_annex);
                let mut outcomes = Vec::with_capacity(ties.len());
                for (index, ((ties, tree), cargo)) in
                    (batch * length..).zip(ties.iter().zip(&trees).zip(&mut cargoes))
                {
                    annex.unpack(cargo);
                    let outcome = annex.host(tree, ties, |annex| work(index, annex, &lender));
                    if Arc::ptr_eq(&annex.pools, &pools) && annex.op(ties.op).is_ok() {
                        annex.pack_all(cargo);
                        outcomes.push(outcome);
                    } else {
                        annex = new_annex();
                        outcomes.push(Ok(Err(Error::new(
                            "a pass must not replace the module that is lent to it",
                        ))));
                    }
                }
                idle_annexes().push(annex);
                let mut lender = lender.write().unwrap_or_else(PoisonError::into_inner);
                cargoes.iter_mut().for_each(|cargo| lender.unpack(cargo));
                outcomes
            });
        idle_annexes().iter_mut().for_each(Module::return_free_slots);

        self.retie(&ties);
        let results: std::thread::Result<Vec<Result<R>>> = outcomes.into_iter().flatten().collect();
        results.unwrap_or_else(|panic| resume_unwind(panic)).into_iter().collect()
    }

    /// The nodes that go with each of the lent operations.
    fn trees(&self, lent: &[Ties<'c>]) -> Vec<Subtree> {
        // Growing one tree and copying it allocates less than growing each.
        let mut tree = Subtree::default();
        let tree_of = |ties: &Ties<'c>| {
            for slots in [&mut tree.ops, &mut tree.regions, &mut tree.blocks, &mut tree.arguments] {
                slots.clear();
            }
            tree.ops.push(ties.op.0.slot);
            tree.arguments.extend(ties.operands.iter().map(|(stand_in, _)| stand_in.target.slot));
            tree.complete(self);
            tree.clone()
        };
        lent.iter().map(tree_of).collect()
    }

    /// Runs `work` on the lent operation, whose `tree` is all that this module holds.
    fn host<R>(
        &mut self,
        tree: &Subtree,
        ties: &Ties<'c>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> std::thread::Result<Result<R>> {
        (self.root, self.loan) = (ties.op.0.slot, Some(ties.loan));
        if !self.is_self_contained(tree) {
            return Ok(Err(not_isolated(self.root())));
        }
        catch_unwind(AssertUnwindSafe(|| Ok(work(self))))
    }

    /// Whether every use list that touches this module lies wholly within it.
    fn is_self_contained(&self, tree: &Subtree) -> bool {
        let has_site = |site: Site| site.op == NONE || self.ops.get(site.op).is_some();
        let has_target = |Target { slot, index }| match index {
            Target::ARGUMENT => self.arguments.get(slot).is_some(),
            Target::BLOCK => self.blocks.get(slot).is_some(),
            _ => self.ops.get(slot).is_some(),
        };
        tree.ops.iter().map(|&slot| &self.ops[slot]).all(|op| {
            op.results.iter().all(|result| has_site(result.first_use))
                && op.uses.iter().all(|used| has_target(used.target) && has_site(used.next))
        }) && tree.arguments.iter().all(|&slot| has_site(self.arguments[slot].value.first_use))
            && tree.blocks.iter().all(|&slot| has_site(self.blocks[slot].first_use))
    }

    fn check_disjoint(&self, ops: &[OpId]) -> Result<()> {
        let chosen: HashSet<u32> = ops.iter().map(|op| op.0.slot).collect();
        let is_chosen = |op: Op| chosen.contains(&op.node.slot);
        for &op in ops {
            if self.op(op)?.ancestors().any(is_chosen) || chosen.len() != ops.len() {
                return Err(Error::new(
                    "operations that are worked on in parallel must differ, and none may hold \
                     another",
                ));
            }
        }
        Ok(())
    }

    /// Takes each operation out of its block, and puts placeholders between it and its neighbours.
    fn untie(&mut self, ops: &[OpId]) -> Vec<Ties<'c>> {
        let mut all = Vec::with_capacity(ops.len());
        for &op in ops {
            let view = Op { module: self, node: &self.ops[op.0.slot] };
            let (loan, location) = (Loan { parent: view.parent_name() }, view.location());
            let (block, next) = (view.node.parent, view.node.next);
            let mut operands: Vec<_> =
                view.operands().map(|value| (value.id(), value.id())).collect();
            for (index, (stand_in, value)) in (0..).zip(&mut operands) {
                *stand_in = self.add_argument_node(self.value_data(value.target).ty, location);
                self.retarget(Site { op: op.0.slot, index }, stand_in.target);
            }
            self.unlink_op(op.0.slot);
            all.push(Ties { op, loan, block, next, operands, results: Vec::new() });
        }
        for Ties { op, results, .. } in &mut all {
            for index in 0..self.ops[op.0.slot].results.len() {
                let (result, location) = (op.result(index), self.ops[op.0.slot].location);
                let stand_in = self.add_argument_node(self.value_data(result.target).ty, location);
                self.retarget_all(result.target, stand_in.target);
                results.push((stand_in, result));
            }
        }
        all
    }

    fn retie(&mut self, all: &[Ties<'c>]) {
        // In reverse, so that the operation that came next is back already.
        let mut lost = HashMap::default();
        for ties in all.iter().rev() {
            let next = lost.get(&ties.next).copied().unwrap_or(ties.next);
            if self.op(ties.op).is_err() {
                lost.insert(ties.op.0.slot, next);
            } else if ties.block != NONE {
                self.link_op(ties.op.0.slot, ties.block, next);
            }
            for &(stand_in, value) in ties.operands.iter().chain(&ties.results) {
                // The work may have dropped an operand and erased its placeholder.
                if self.replace_all_uses(stand_in, value).is_ok() {
                    self.arguments.remove(stand_in.target.slot);
                }
            }
        }
    }

    fn pack(&mut self, tree: &Subtree) -> Cargo<'c> {
        Cargo {
            ops: self.ops.pack(&tree.ops),
            blocks: self.blocks.pack(&tree.blocks),
            regions: self.regions.pack(&tree.regions),
            arguments: self.arguments.pack(&tree.arguments),
        }
    }

    fn pack_all(&mut self, cargo: &mut Cargo<'c>) {
        self.ops.pack_all(&mut cargo.ops);
        self.blocks.pack_all(&mut cargo.blocks);
        self.regions.pack_all(&mut cargo.regions);
        self.arguments.pack_all(&mut cargo.arguments);
        (self.root, self.loan) = (NONE, None);
    }

    pub(crate) fn unpack(&mut self, cargo: &mut Cargo<'c>) {
        self.ops.unpack(&mut cargo.ops);
        self.blocks.unpack(&mut cargo.blocks);
        self.regions.unpack(&mut cargo.regions);
        self.arguments.unpack(&mut cargo.arguments);
    }

    pub(crate) fn return_free_slots(&mut self) {
        self.ops.free.give_back(&self.pools.ops);
        self.blocks.free.give_back(&self.pools.blocks);
        self.regions.free.give_back(&self.pools.regions);
        self.arguments.free.give_back(&self.pools.arguments);
    }
}
