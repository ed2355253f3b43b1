//! One run of a conversion.

use foldhash::HashMap;

use super::reconcile::reconcile;
use super::{Bridges, CAST, Conversion, Legality, retype};
use crate::ir::{Allowance, Change, Diagnostic, Module, Op, OpId, Value};
use crate::rewrite::Pattern;
use crate::rewrite::fold::fold;
use crate::rewrite::fold_budget::FoldBudget;
use crate::rewrite::set::Lookup;
use crate::rewrite::settling::Settling;
use crate::{OperationName, Result};

struct Driver<'p, 'c> {
    conversion: &'p Conversion,
    patterns: Lookup<'p, 'c>,
    rules: HashMap<OperationName<'c>, Option<&'p Legality>>,
    retype: &'p Pattern,
    bridges: Bridges,
    budget: FoldBudget<'c>,
    settling: Settling,
}

pub(super) fn convert(
    conversion: &Conversion,
    module: &mut Module<'_>,
    root: OpId,
    is_full: bool,
) -> Result<(), Diagnostic> {
    let retype = Pattern::on_any("retype", |_, then| then.edit(retype::retype));
    let mut driver = Driver {
        conversion,
        patterns: Lookup::new(&conversion.patterns),
        rules: HashMap::default(),
        retype: &retype,
        bridges: Bridges::default(),
        budget: FoldBudget::new(Allowance::default()),
        settling: Settling::new(module.op(root)?.walk().count(), conversion.rewrite_limit),
    };
    // An edit can let a pattern match an operation that has been passed, or make that illegal.
    while driver.round(module, root)? {}
    reconcile(module, driver.bridges.in_order.clone())?;
    driver.realize_bridges(module)?;
    let Some(root) = module.find_op(root) else { return Ok(()) };
    driver.check(root, is_full)
}

impl<'p, 'c: 'p> Driver<'p, 'c> {
    /// Visits everything in `root` and all that gets built, and returns whether it edited any.
    fn round(&mut self, module: &mut Module<'c>, root: OpId) -> Result<bool, Diagnostic> {
        let mut pending: Vec<_> =
            module.find_op(root).into_iter().flat_map(Op::walk).map(Op::id).collect();
        pending.reverse();
        let (mut changes, mut has_changed) = (Vec::new(), false);
        while let Some(op) = pending.pop() {
            has_changed |= module.recording(&mut changes, |module| self.visit(module, op))?;
            pending.extend(changes.drain(..).rev().filter_map(|change| match change {
                Change::Placed(op) => Some(op),
                _ => None,
            }));
        }
        Ok(has_changed)
    }

    fn visit(&mut self, module: &mut Module<'c>, id: OpId) -> Result<bool, Diagnostic> {
        let Some(op) = module.find_op(id).filter(|_| !self.bridges.contains(id)) else {
            return Ok(false);
        };
        let is_legal = self.is_legal(op)?;
        if is_legal == Some(true) {
            return Ok(false);
        }
        let (name, location, types) = (op.name(), op.location(), &self.conversion.types);
        let mut applied = self.patterns.apply(module, id, types, Some(&mut self.bridges))?;
        if applied.is_none()
            && let op = module.op(id)?
            && matches!(self.rule(op), Some(Legality::OnceRetyped))
            && let Some(edit) = self.retype.matches(op, types)
        {
            edit.make(self.retype, module, id, types, Some(&mut self.bridges))?;
            applied = Some(self.retype);
        }
        if let Some(pattern) = applied {
            self.settling.count(location, format_args!("{pattern:?}"))?;
            return Ok(true);
        }
        let op = module.op(id)?;
        let has_folded =
            is_legal.is_some() && op.block().is_some() && fold(module, id, &mut self.budget)?;
        if has_folded {
            self.settling.count(location, format_args!("the fold of '{name}'"))?;
        }
        Ok(has_folded)
    }

    fn rule(&mut self, op: Op<'_, 'c>) -> Option<&'p Legality> {
        let (name, rules) = (op.name(), &self.conversion.rules);
        let find = || [name.as_str(), name.namespace(), "*"].iter().find_map(|it| rules.get(*it));
        *self.rules.entry(name).or_insert_with(find)
    }

    /// `None` if no rule is for it.
    fn is_legal(&mut self, op: Op<'_, 'c>) -> Result<Option<bool>, Diagnostic> {
        let types = &self.conversion.types;
        let is_legal = self.rule(op).map(|rule| match rule {
            Legality::Legal => Ok(true),
            Legality::Illegal => Ok(false),
            Legality::If(condition) => condition(op, types),
            Legality::OnceRetyped => retype::has_only_new_types(op, types),
        });
        is_legal.transpose().map_err(|error| op.error(format_args!("cannot be converted: {error}")))
    }

    /// Replaces the casts that are left by what the type converter builds for them.
    fn realize_bridges(&mut self, module: &mut Module<'c>) -> Result<(), Diagnostic> {
        for &id in &self.bridges.in_order {
            let Some(cast) = module.find_op(id) else { continue };
            let (location, types) = (cast.location(), Vec::from_iter(cast.result_types()));
            let values: Vec<_> = cast.operands().map(Value::id).collect();
            for hook in &self.conversion.types.casts {
                let made = hook(&mut module.builder_before(id)?, &values, &types);
                if let Some(made) =
                    made.map_err(|it| Diagnostic::from(it).at(location.position()))?
                {
                    module.replace(id, &made)?;
                    break;
                }
            }
        }
        Ok(())
    }

    fn check(&mut self, root: Op<'_, 'c>, is_full: bool) -> Result<(), Diagnostic> {
        let mut first_cast = None;
        for op in root.walk() {
            if self.is_legal(op)?.unwrap_or(!is_full || op == root) {
                continue;
            }
            // A cast is left because of some other operation, which makes the better message.
            if op.name().as_str() == CAST {
                first_cast.get_or_insert(op);
                continue;
            }
            return Err(op.plain_error(format_args!(
                "failed to legalize operation '{}'; add a pattern that converts it, or make it \
                 legal",
                op.name()
            )));
        }
        first_cast.map_or(Ok(()), |cast| Err(unresolved(cast)))
    }
}

fn unresolved(cast: Op<'_, '_>) -> Diagnostic {
    let list =
        |types: Vec<_>| types.iter().map(|ty| format!("'{ty}'")).collect::<Vec<_>>().join(", ");
    let (from, to) = (list(cast.operand_types().collect()), list(cast.result_types().collect()));
    let user = cast.results().flat_map(Value::users).next().unwrap_or(cast);
    let error = user.plain_error(format_args!(
        "failed to legalize the cast from ({from}) to ({to}) that '{}' needs; convert both sides, \
         or give the type converter a cast",
        user.name()
    ));
    error.with_note(cast.note("the cast is here"))
}
