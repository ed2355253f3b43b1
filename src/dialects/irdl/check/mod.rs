//! Checking operations, types and attributes against their specs. The messages are MLIR's.

mod literal;
mod matcher;
mod operation;
mod segments;

use std::sync::Arc;

pub(super) use literal::literal;

use self::matcher::Matcher;
use super::{OperationSpec, ParametricSpec};
use crate::{Attribute, Diagnostic, Error, Op, OpHooks, OpVerifier, Parametric, Result, Traits};

/// A host's own rules for an operation. They run once its constraints hold and its regions are
/// valid. A closure is a model, and an extension may attach one too.
pub trait VerifyOperation: Send + Sync {
    /// Checks `op`. An error without a position gets the operation's.
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic>;
}

crate::interface!(
    dyn VerifyOperation,
    verifier = OpVerifier(|op| op.interface::<dyn VerifyOperation>()?.map_or(Ok(()), |rules| rules.verify(op)))
);

impl<F: Fn(Op<'_, '_>) -> Result<(), Diagnostic> + Send + Sync> VerifyOperation for F {
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        self(op)
    }
}

/// A valid spec, as the hooks of what it defines.
pub(super) struct Checks<Spec>(pub(super) Arc<Spec>);

impl OpHooks for Checks<OperationSpec> {
    fn traits(&self) -> Traits {
        self.0.traits
    }

    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        operation::verify(&self.0, op)
    }
}

impl Parametric for Checks<ParametricSpec> {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        let (expected, given) = (self.0.parameters.len(), parameters.len());
        if expected != given {
            return Err(Error::new(format_args!("expected {expected} type arguments, but had {given}")));
        }
        let mut matcher = Matcher::new(&self.0.member.constraints);
        self.0.parameters.iter().zip(parameters).try_for_each(|(field, &value)| matcher.check(field.variable, value))
    }
}
