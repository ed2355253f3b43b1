//! Erasing the symbols that nothing needs.
//!
//! A walk from the root steps over each [internal](Op::is_internal_symbol) symbol, and goes back
//! for it only when it meets a use. So symbols that only use each other die together.

use crate::interfaces::Resolver;
use crate::ir::{Diagnostic, Module, Op, OpId, SideTable, Traits};
use crate::{Pass, PassRun};

/// `symbol-dce`: erases the private symbols, and the nested ones that cannot be seen from outside,
/// to which nothing that stays refers.
#[derive(Clone, Copy, Debug, Default)]
pub struct SymbolDce;

impl Pass for SymbolDce {
    fn name(&self) -> &str {
        "symbol-dce"
    }

    fn title(&self) -> &str {
        "SymbolDCE"
    }

    fn description(&self) -> &str {
        "Erase private symbols that nothing refers to"
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        require_symbol_table(module.root(), self)?;
        let dead = dead_symbols(module.root());
        run.count("num-dce'd", "Symbols erased", dead.len());
        if dead.is_empty() {
            run.mark_unchanged();
        }
        Ok(dead.into_iter().try_for_each(|symbol| module.erase(symbol))?)
    }
}

/// Fails unless `root`, on which `pass` runs, is a symbol table.
pub(super) fn require_symbol_table(root: Op<'_, '_>, pass: &dyn Pass) -> Result<(), Diagnostic> {
    if root.has_trait(Traits::SYMBOL_TABLE) {
        return Ok(());
    }
    Err(root.error(format_args!(
        "was scheduled to run under '{}', but does not define a symbol table; run that pass on the \
         module around it",
        pass.name()
    )))
}

fn dead_symbols(root: Op<'_, '_>) -> Vec<OpId> {
    let may_go = |op: Op| op.is_internal_symbol() && op.is_unused();
    let (mut resolver, mut used) = (Resolver::default(), SideTable::default());
    let (mut pending, mut candidates) = (vec![root], Vec::new());
    while let Some(live) = pending.pop() {
        let mut walk = live.walk();
        while let Some(op) = walk.next() {
            if op != live && may_go(op) {
                candidates.push(op);
                walk.skip_regions();
                continue;
            }
            for reference in op.symbol_references() {
                for symbol in resolver.resolve(reference).symbols {
                    if used.insert(symbol.id(), ()).is_none() && may_go(symbol) {
                        pending.push(symbol);
                    }
                }
            }
        }
    }
    candidates.into_iter().map(Op::id).filter(|symbol| !used.contains_key(symbol)).collect()
}
