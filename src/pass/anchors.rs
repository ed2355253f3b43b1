//! Which operations a pipeline may run on.

use super::Pipeline;
use super::pipeline::ANY;
use crate::core::dialect::namespace_of;
use crate::core::suggest::did_you_mean;
use crate::ir::{Diagnostic, Op, OpId, Traits};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// The operations directly in `parent` that a nested pipeline runs on.
pub(super) fn targets(pipeline: &Pipeline, parent: Op<'_, '_>) -> Outcome<Vec<OpId>> {
    let mut targets = Vec::new();
    for op in
        parent.children().filter(|op| !pipeline.is_empty() && pipeline.matches(op.name().as_str()))
    {
        if pipeline.anchor() != ANY {
            check_isolated(op)?;
        }
        if op.has_trait(Traits::ISOLATED) && pipeline.pass_unfit_for(op.name().as_str()).is_none() {
            targets.push(op.id());
        }
    }
    Ok(targets)
}

/// A misspelt anchor matches nothing, and its passes would silently never run. One of a dialect
/// that is not registered may just be meant for other inputs.
pub(super) fn check_anchor(anchor: &str, parent: Op<'_, '_>) -> Outcome {
    if anchor == ANY {
        return Ok(());
    }
    let name = parent.context().operation_name(anchor);
    let Some(dialect) = parent.context().find_dialect(namespace_of(anchor))? else {
        return Ok(());
    };
    if name.is_registered()? || dialect.allows_unknown_operations() {
        return Ok(());
    }
    let known = dialect.operations()?.into_iter().map(|name| name.as_str());
    Err(Diagnostic::error(format_args!(
        "a pipeline is anchored on '{}', which is no operation of the dialect '{}'{}",
        anchor.escape_debug(),
        dialect.namespace(),
        did_you_mean(anchor, known)
    )))
}

pub(super) fn check_fit(pipeline: &Pipeline, op: Op<'_, '_>) -> Outcome {
    let (anchor, name) = (pipeline.anchor(), op.name().as_str());
    if !pipeline.matches(name) {
        return Err(op.plain_error(format_args!(
            "can't run '{anchor}' pass manager on '{name}' op; wrap the pipeline in {name}(...)"
        )));
    }
    pipeline.pass_unfit_for(name).map_or(Ok(()), |pass| {
        let (pass, anchor) = (pass.name(), pass.anchor().unwrap_or_default());
        Err(op.error(format_args!(
            "trying to schedule a pass on an unsupported operation; write {anchor}({pass})"
        )))
    })
}

pub(super) fn check_isolated(op: Op<'_, '_>) -> Outcome {
    if op.has_trait(Traits::ISOLATED) {
        return Ok(());
    }
    Err(op.error(match op.name().is_registered()? {
        true => {
            "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'; \
             anchor the pipeline on the isolated operation around it"
        }
        false => "trying to schedule a pass on an unregistered operation; register its dialect",
    }))
}
