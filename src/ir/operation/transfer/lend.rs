//! Lending operations, which is how several threads change one piece of IR with no lock on it.
//!
//! The *lender* is the module that holds a function. The *borrower* is an annex of it that belongs
//! to one worker. A *loan* has three steps:
//!
//! 1. **Open.** The lender takes the function out of its block, and puts placeholders between it
//!    and the values around it. Now no link leads into or out of it.
//! 2. **Borrow.** A worker moves the function's nodes to its borrower, where the function is the
//!    root and nothing else can be reached. Afterwards all that the borrower holds moves back.
//! 3. **Close.** The lender undoes the first step.
//!
//! Workers move the nodes themselves, a few functions at a time and under a lock, so that a
//! function is read from memory once and little is in transit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, RwLock};

use foldhash::{HashMap, HashSet};

use super::annex::not_isolated;
use super::loose::LooseNodes;
use super::surroundings::Surroundings;
use crate::ir::operation::module::Family;
use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::links::{Site, Target};
use crate::ir::operation::storage::node::{NONE, Node};
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::storage::table::Table;
use crate::ir::{LazySymbols, Module, Op, OpId, SymbolSummary, Traits, ValueId};
use crate::{Context, Result};

/// The most operations that a worker borrows at once.
const MOST_LENT: usize = 16;

/// What the lender needs to put an operation back.
struct Loan<'c> {
    op: OpId,
    /// Its position among those that are lent together.
    index: usize,
    surroundings: Surroundings<'c>,
    block: u32,
    next: u32,
    /// Pairs of a placeholder that goes with the operation and the operand that it stands for.
    operands: Vec<(ValueId, ValueId)>,
    /// Pairs of a placeholder that stays behind and the result that it stands for.
    results: Vec<(ValueId, ValueId)>,
}

/// A lent operation in a worker's hands.
struct Borrowed<'l, 'c> {
    loan: &'l Loan<'c>,
    tree: Subtree,
    nodes: LooseNodes<'c>,
}

type Lender<'m, 'c> = RwLock<&'m mut Module<'c>>;

impl<'c> Module<'c> {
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
        self.lend(ops, |index, borrower, _| work(index, borrower))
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
        // The table will lack the operation while it is lent, so its own entry is made now.
        let own = SymbolSummary::of(Some(view).filter(|_| view.parent_op() == table));
        let table = table.map(|table| table.node.slot);
        let mut results = self.lend(&[op], |_, borrower, lender| {
            let Some(table) = table else { return work(borrower, None) };
            let others = || {
                let lender = lender.read().unwrap_or_else(PoisonError::into_inner);
                SymbolSummary::of(lender.op_at(table).into_iter().flat_map(Op::children))
            };
            work(borrower, Some(&LazyLock::new(|| others().with(own.clone()))))
        })?;
        Ok(results.remove(0))
    }

    /// `work` also gets this module, less what is on loan.
    fn lend<R: Send>(
        &mut self,
        ops: &[OpId],
        work: impl Fn(usize, &mut Module<'c>, &Lender<'_, 'c>) -> R + Sync,
    ) -> Result<Vec<R>> {
        let loans = self.open_loans(ops);
        // Borrowers fill the holes that earlier passes left, before they take new pages.
        self.return_free_slots();

        let (context, family) = (self.context, Arc::clone(&self.family));
        let new_borrower = || Module::new_borrower(context, &family);
        let lender = RwLock::new(&mut *self);
        let lock_lender = || lender.write().unwrap_or_else(PoisonError::into_inner);
        // Borrowers are reused, so there are about as many as there are threads.
        let idle = Mutex::new(Vec::new());
        let idle_borrowers = || idle.lock().unwrap_or_else(PoisonError::into_inner);

        let length = ops.len().div_ceil(256).clamp(1, MOST_LENT);
        let outcomes = context.map_in_order(loans.chunks(length).collect(), |loans| {
            // Finding the nodes reads them all, so workers do it side by side. Taking them touches
            // only the lender's pages, so the exclusive lock is short.
            let mut batch = lender.read().unwrap_or_else(PoisonError::into_inner).find_nodes(loans);
            let mut locked = lock_lender();
            batch.iter_mut().for_each(|it| it.nodes = locked.take_nodes(&it.tree));
            drop(locked);

            let mut borrower = idle_borrowers().pop().unwrap_or_else(new_borrower);
            let mut outcomes = Vec::with_capacity(batch.len());
            for borrowed in &mut batch {
                let loan = borrowed.loan;
                let outcome = borrower.borrow(borrowed, |it| work(loan.index, it, &lender));
                // Safe code can swap the whole module for another, whose slots mean other things.
                if Arc::ptr_eq(&borrower.family, &family) && borrower.op(loan.op).is_ok() {
                    borrower.take_all_nodes(&mut borrowed.nodes);
                    outcomes.push(outcome);
                } else {
                    borrower = new_borrower();
                    let error =
                        invalid_edit("a pass must not replace the module that is lent to it");
                    outcomes.push(Ok(Err(error)));
                }
            }
            idle_borrowers().push(borrower);

            let mut locked = lock_lender();
            batch.iter_mut().for_each(|it| locked.put_nodes(&mut it.nodes));
            outcomes
        });
        idle_borrowers().drain(..).for_each(Module::retire_borrower);

        self.close_loans(&loans);
        let results: std::thread::Result<Vec<Result<R>>> = outcomes.into_iter().flatten().collect();
        results.unwrap_or_else(|panic| resume_unwind(panic)).into_iter().collect()
    }

    fn new_borrower(context: &'c Context, family: &Arc<Family>) -> Self {
        let mut borrower = Module::in_family(context, Arc::clone(family));
        let blank = family.blank_tables.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some([ops, blocks, regions, arguments]) = blank {
            borrower.ops = Table::from_blank(ops);
            borrower.blocks = Table::from_blank(blocks);
            borrower.regions = Table::from_blank(regions);
            borrower.arguments = Table::from_blank(arguments);
        }
        borrower
    }

    fn retire_borrower(mut self) {
        self.return_free_slots();
        let Module { ops, blocks, regions, arguments, family, .. } = self;
        let blank =
            [ops.into_blank(), blocks.into_blank(), regions.into_blank(), arguments.into_blank()];
        family.blank_tables.lock().unwrap_or_else(PoisonError::into_inner).push(blank);
    }

    /// Lists the nodes that go with each of the lent operations, and takes none yet.
    fn find_nodes<'l>(&self, loans: &'l [Loan<'c>]) -> Vec<Borrowed<'l, 'c>> {
        // Growing one tree and copying it allocates less than growing each.
        let mut tree = Subtree::default();
        let find = |loan: &'l Loan<'c>| {
            for slots in [&mut tree.ops, &mut tree.regions, &mut tree.blocks, &mut tree.arguments] {
                slots.clear();
            }
            tree.ops.push(loan.op.0.slot);
            tree.arguments.extend(loan.operands.iter().map(|(stand_in, _)| stand_in.target.slot));
            tree.complete(self);
            Borrowed { loan, tree: tree.clone(), nodes: LooseNodes::default() }
        };
        loans.iter().map(find).collect()
    }

    /// Makes a lent operation the root of this empty module, and runs `work` on it. A panic is
    /// held back until every loan is closed.
    fn borrow<R>(
        &mut self,
        Borrowed { loan, tree, nodes }: &mut Borrowed<'_, 'c>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> std::thread::Result<Result<R>> {
        self.put_nodes(nodes);
        (self.root, self.surroundings) = (loan.op.0.slot, Some(Arc::clone(&loan.surroundings)));
        // Here a link to the outside is simply one to an empty slot, which takes no set to see.
        if !self.is_self_contained(tree) {
            return Ok(Err(not_isolated(self.root())));
        }
        catch_unwind(AssertUnwindSafe(|| Ok(work(self))))
    }

    /// Whether every use list that touches this module lies wholly within it.
    pub(crate) fn is_self_contained(&self, tree: &Subtree) -> bool {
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
                return Err(invalid_edit(
                    "operations that are worked on in parallel must differ, and none may hold \
                     another",
                ));
            }
        }
        Ok(())
    }

    fn open_loans(&mut self, ops: &[OpId]) -> Vec<Loan<'c>> {
        let mut loans = Vec::<Loan<'c>>::with_capacity(ops.len());
        for (index, &op) in ops.iter().enumerate() {
            let view = Op { module: self, node: &self.ops[op.0.slot] };
            let (block, next, location) = (view.node.parent, view.node.next, view.location());
            let surroundings = match loans.last() {
                Some(last) if last.block == block && block != NONE => {
                    Arc::clone(&last.surroundings)
                }
                _ => view.surroundings(),
            };
            let mut operands: Vec<_> =
                view.operands().map(|value| (value.id(), value.id())).collect();
            for (index, (stand_in, value)) in (0..).zip(&mut operands) {
                *stand_in = self.add_argument_node(self.value_data(value.target).ty, location);
                self.retarget(Site { op: op.0.slot, index }, stand_in.target);
            }
            self.unlink_op(op.0.slot);
            loans.push(Loan {
                op,
                index,
                surroundings,
                block,
                next,
                operands,
                results: Vec::new(),
            });
        }
        // Results come second. One lent operation may use another's, and its loan must name that
        // result, not a placeholder that is gone by the time the loan is closed.
        for Loan { op, results, .. } in &mut loans {
            for index in 0..self.ops[op.0.slot].results.len() {
                let (result, location) = (op.result(index), self.ops[op.0.slot].location);
                let stand_in = self.add_argument_node(self.value_data(result.target).ty, location);
                self.retarget_all(result.target, stand_in.target);
                results.push((stand_in, result));
            }
        }
        loans
    }

    fn close_loans(&mut self, loans: &[Loan<'c>]) {
        // From each operation that did not come back to the one that followed it.
        let mut lost = HashMap::default();
        // In reverse, so that the operation that came next is back already.
        for loan in loans.iter().rev() {
            let next = lost.get(&loan.next).copied().unwrap_or(loan.next);
            if self.op(loan.op).is_err() {
                lost.insert(loan.op.0.slot, next);
            } else if loan.block != NONE {
                let end = || self.blocks[loan.block].ops.end_of(loan.block);
                let place = self.ops.get(next).map_or_else(end, Node::place_before);
                self.move_op(loan.op.0.slot, place);
            }
            for &(stand_in, value) in loan.operands.iter().chain(&loan.results) {
                // The work may have dropped an operand and erased its placeholder.
                if self.replace_all_uses(stand_in, value).is_ok() {
                    self.arguments.remove(stand_in.target.slot);
                }
            }
        }
    }
}
