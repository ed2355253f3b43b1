//! The verifier.
//!
//! One walk checks everything, but errors are reported in MLIR's order: an operation's own rules,
//! then what it holds, then the rules that depend on its regions (isolation, symbols), and
//! dominance last. A bad use is therefore only noted when the walk meets it. Isolated operations
//! are put off until the end of their parent and checked in parallel, each by a walk of its own, so
//! each can report one error.

mod dominators;
mod rules;
mod scopes;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use dominators::DominatorTree;
pub(crate) use dominators::blocks_by_dominance;

use self::scopes::Scopes;
use crate::ir::{
    Block, Diagnostic, MAX_REGION_DEPTH, Module, Op, OpHooks, OpId, Region, SymbolTables, Traits,
};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// The symbol users in an operation whose symbol table lies outside it. They are still to be
/// checked.
pub(crate) type OpenUsers = Vec<OpId>;

/// Isolated operations that have been verified alone and have not changed since.
pub(crate) type Verified = foldhash::HashMap<OpId, OpenUsers>;

/// Below this many operations, waking other threads costs more than it saves.
const PARALLEL_THRESHOLD: usize = 1024;

/// Each message can quote a large type, so a small input could have gigabytes of them.
const MAX_MESSAGE_BYTES: usize = 8 << 20;

/// Forking at every level of a deep nest would pile rayon's frames on the stack.
const MAX_PARALLEL_DEPTH: usize = 4;

impl Module<'_> {
    /// [Verifies](Op::verify) the root.
    pub fn verify(&self) -> Result<(), Diagnostic> {
        self.try_root().map_or(Ok(()), Op::verify)
    }
}

impl Op<'_, '_> {
    /// Checks this operation and all that it holds.
    ///
    /// When several isolated operations fail, the last error is returned and the earlier ones are
    /// [emitted](crate::Context::emit), so a caller that emits it keeps source order.
    /// [`verify_all`](Self::verify_all) returns them all.
    pub fn verify(self) -> Result<(), Diagnostic> {
        self.verify_around(None).map(drop)
    }

    /// Like [`verify`](Self::verify), without entering the regions of the operations in `verified`.
    pub(crate) fn verify_around(self, verified: Option<&Verified>) -> Outcome<OpenUsers> {
        let (mut errors, users) = self.check(verified);
        let last = errors.pop();
        errors.into_iter().for_each(|error| self.context().emit(error));
        last.map_or(Ok(users), Err)
    }

    /// The errors in this operation and all that it holds, in source order. Checking an isolated
    /// operation stops at its first. If the messages would take more than 8 MiB, there is only the
    /// first.
    pub fn verify_all(self) -> Vec<Diagnostic> {
        self.check(None).0
    }

    fn check(self, verified: Option<&Verified>) -> (Vec<Diagnostic>, OpenUsers) {
        let walk = |quota: &Quota| {
            let mut walker = Walker {
                depth: self.ancestors().count(),
                verified,
                quota: Some(quota),
                ..Walker::default()
            };
            walker.scopes.enter_ancestors(self);
            walker.unit(self);
            (walker.errors, walker.symbol_users.into_iter().map(Op::id).collect())
        };
        let quota = Quota { used: AtomicUsize::new(0), most: MAX_MESSAGE_BYTES };
        let found = walk(&quota);
        if !quota.is_exceeded() {
            return found;
        }
        // Which errors were found by then depends on the schedule. Which is the first does not.
        let (errors, users) = walk(&Quota { used: AtomicUsize::new(0), most: 0 });
        let note = || {
            Diagnostic::note(
                "further errors are left out, since their messages take more than 8 MiB",
            )
        };
        (errors.into_iter().take(1).map(|first| first.with_note(note())).collect(), users)
    }
}

/// The bytes of the messages of all walks of one check. With a `most` of 0, the check is serial and
/// ends at the first error.
struct Quota {
    used: AtomicUsize,
    most: usize,
}

impl Quota {
    fn is_exceeded(&self) -> bool {
        self.used.load(Ordering::Relaxed) > self.most
    }
}

#[derive(Default)]
struct Walker<'q, 'a, 'c> {
    quota: Option<&'q Quota>,
    scopes: Scopes<'a, 'c>,
    /// How many operations hold the current one.
    depth: usize,
    /// Operations whose symbol table has not ended yet.
    symbol_users: Vec<Op<'a, 'c>>,
    /// Isolated operations whose parent has not ended yet.
    isolated: Vec<Op<'a, 'c>>,
    verified: Option<&'a Verified>,
    errors: Vec<Diagnostic>,
}

impl<'a, 'c> Walker<'_, 'a, 'c> {
    /// Checks the operation that verification began at, or an isolated one.
    fn unit(&mut self, op: Op<'a, 'c>) {
        let outcome =
            op.hooks().map_err(|error| op.plain_error(error)).and_then(|hooks| self.op(op, hooks));
        if let Err(error) = outcome.and_then(|()| self.scopes.take_bad_use()) {
            self.quota.inspect(|quota| {
                _ = quota.used.fetch_add(error.message().len(), Ordering::Relaxed)
            });
            self.errors.push(error);
        }
        self.scopes.clear();
        self.isolated.clear();
    }

    #[inline]
    fn op(&mut self, op: Op<'a, 'c>, hooks: Option<&dyn OpHooks>) -> Outcome {
        let traits = hooks.map(|hooks| hooks.traits());
        rules::check_before_regions(op, hooks.zip(traits))?;
        if traits.is_some_and(|traits| traits.contains(Traits::SYMBOL_USER)) {
            self.symbol_users.push(op);
        }
        if op.num_regions() > 0 {
            match self.verified.and_then(|verified| verified.get(&op.id())) {
                Some(users) => self
                    .symbol_users
                    .extend(users.iter().filter_map(|&user| op.module().op(user).ok())),
                None => self.regions(op, traits)?,
            }
        }
        rules::check_after_regions(op, hooks)
    }

    fn regions(&mut self, op: Op<'a, 'c>, traits: Option<Traits>) -> Outcome {
        if self.depth >= MAX_REGION_DEPTH {
            return Err(too_deep(op));
        }
        let (first_user, first_isolated) = (self.symbol_users.len(), self.isolated.len());
        self.depth += 1;
        let outcome = op.regions().try_for_each(|region| self.region(op, region, traits));
        let outcome = outcome.and_then(|()| self.isolated_ops(first_isolated));
        self.depth -= 1;
        outcome?;
        match traits {
            Some(traits) => {
                if traits.contains(Traits::ISOLATED) {
                    self.scopes.take_isolation_breach()?;
                }
                if traits.contains(Traits::SYMBOL_TABLE) {
                    self.symbol_table(op, first_user)?;
                }
            }
            // It may be a symbol table, and then nobody knows what the references in it mean.
            None if op.num_regions() == 1 => self.symbol_users.truncate(first_user),
            None => {}
        }
        Ok(())
    }

    fn region(
        &mut self,
        op: Op<'a, 'c>,
        region: Region<'a, 'c>,
        traits: Option<Traits>,
    ) -> Outcome {
        let Some(entry) = region.entry() else { return Ok(()) };
        if !entry.is_unused() {
            return Err(op.plain_error("entry block of region may not have predecessors"));
        }
        let needs_terminator = !region.has_one_block()
            || traits.is_some_and(|traits| !traits.contains(Traits::NO_TERMINATOR));
        self.scopes.enter(region, entry, op);
        for block in region.blocks() {
            self.block(block)?;
            rules::check_block_end(op, block, needs_terminator)?;
        }
        self.scopes.leave();
        Ok(())
    }

    fn block(&mut self, block: Block<'a, 'c>) -> Outcome {
        for op in block.ops() {
            if op.num_successors() > 0 && op.next().is_some() {
                return Err(op.plain_error(
                    "operation with block successors must terminate its parent block",
                ));
            }
            self.scopes.visit(block, op)?;
            let hooks = op.hooks().map_err(|error| op.plain_error(error))?;
            if op.num_regions() > 0
                && hooks.is_some_and(|hooks| hooks.traits().contains(Traits::ISOLATED))
            {
                self.isolated.push(op);
            } else {
                self.op(op, hooks)?;
            }
        }
        Ok(())
    }

    /// Checks the isolated operations that were put off, from `first` on.
    fn isolated_ops(&mut self, first: usize) -> Outcome {
        if first == self.isolated.len() {
            return Ok(());
        }
        let (ops, depth, verified) = (self.isolated.split_off(first), self.depth, self.verified);
        let quota = self.quota;
        let check = |ops: &[Op<'a, 'c>]| {
            let mut walker = Walker { depth, verified, quota, ..Walker::default() };
            for &op in ops {
                if quota.is_some_and(Quota::is_exceeded) {
                    // This keeps the parent from relying on what was not checked. It is never
                    // reported.
                    walker.errors.push(Diagnostic::error("not verified"));
                    break;
                }
                walker.unit(op);
            }
            (walker.errors, walker.symbol_users)
        };
        let is_serial = quota.is_some_and(|quota| quota.most == 0);
        let found = if is_serial { vec![check(&ops)] } else { in_chunks(&ops, depth, check) };
        for (errors, symbol_users) in found {
            self.errors.extend(errors);
            self.symbol_users.extend(symbol_users);
        }
        // The caller puts it back, so the order holds.
        self.errors.pop().map_or(Ok(()), Err)
    }

    fn symbol_table(&mut self, table: Op<'a, 'c>, first_user: usize) -> Outcome {
        let symbols = SymbolTables::starting_with(table, rules::check_symbol_names(table)?);
        let check = |&op: &Op<'a, 'c>| match op.hooks()? {
            Some(hooks) => {
                hooks.verify_symbol_uses(op, &symbols).map_err(|error| rules::located(op, error))
            }
            None => Ok(()),
        };
        let users = self.symbol_users.split_off(first_user);
        in_chunks(&users, self.depth, |users| users.iter().try_for_each(check))
            .into_iter()
            .collect()
    }
}

/// Runs `work` on consecutive parts of `ops`, in parallel if that pays.
fn in_chunks<'a, 'c, R: Send>(
    ops: &[Op<'a, 'c>],
    depth: usize,
    work: impl Fn(&[Op<'a, 'c>]) -> R + Sync,
) -> Vec<R> {
    match ops.first() {
        Some(op) if depth <= MAX_PARALLEL_DEPTH => {
            op.context().map_in_order(ops.chunks(chunk_length(ops.iter().copied())).collect(), work)
        }
        _ => vec![work(ops)],
    }
}

#[cold]
pub(super) fn too_deep(op: Op<'_, '_>) -> Diagnostic {
    // Not `op.error`, which may print the operation and so come back here.
    Diagnostic::error(format_args!(
        "'{}' op nests regions deeper than the limit of {MAX_REGION_DEPTH}; move the inner part \
         into a function",
        op.name().as_str()
    ))
    .at_location(op.location())
}

/// How many of `ops` to give a thread at a time, for work that only reads them. If they hold
/// little, that is all of them.
pub(super) fn chunk_length<'a, 'c: 'a>(ops: impl ExactSizeIterator<Item = Op<'a, 'c>>) -> usize {
    let count = ops.len();
    let is_large = count > 1 && ops.flat_map(Op::walk).nth(PARALLEL_THRESHOLD).is_some();
    if is_large { count.div_ceil(256) } else { count.max(1) }
}
