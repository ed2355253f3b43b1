//! What an operation does to memory, which depends on whether its operands are tensors or buffers.

use crate::interfaces::{Speculatable, Speculation};
use crate::{Effects, Model, Op, Result, SideEffects, Stage, TypeKind};

struct ByOperands;

/// Gives the operation `name` the models that its records did not.
pub(super) fn attach(stage: &mut Stage, name: &str) {
    if stage.declared::<dyn SideEffects>(name).is_none() {
        stage.operation(name).attach_model(Model::borrowing::<dyn SideEffects>(&ByOperands));
    }
    if stage.declared::<dyn Speculation>(name).is_none() {
        stage.operation(name).attach_model(Model::borrowing::<dyn Speculation>(&ByOperands));
    }
}

impl SideEffects for ByOperands {
    fn effects(&self, op: Op<'_, '_>) -> Effects {
        match may_use_buffers(op) {
            true => Effects::RECURSIVE | Effects::READ | Effects::WRITE,
            false => Effects::RECURSIVE,
        }
    }
}

impl Speculation for ByOperands {
    fn speculatable(&self, op: Op<'_, '_>) -> Result<Speculatable> {
        Ok(if may_use_buffers(op) { Speculatable::No } else { Speculatable::Recursively })
    }
}

/// A type of another dialect counts, since nothing says that it is not a buffer.
fn may_use_buffers(op: Op<'_, '_>) -> bool {
    use TypeKind::{Dialect, MemRef, Opaque, UnrankedMemRef};
    op.operand_types().any(|ty| {
        matches!(ty.kind(), MemRef { .. } | UnrankedMemRef { .. } | Dialect { .. } | Opaque(_))
    })
}
