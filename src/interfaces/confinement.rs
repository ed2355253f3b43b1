//! Operations that compute something else for being in a region.

use crate::ir::Op;

/// Says which operations take part of their meaning from this one's regions, as an operation under
/// a mask does, or one that gives the position in the loop around it. `cse` does not replace such an
/// operation by an equal one from outside.
///
/// ```
/// use dialect_registry::interfaces::Confinement;
/// use dialect_registry::*;
///
/// let is_position = |inner: Op| inner.name().as_str() == "toy.position";
/// Context::new().load_definition(&DialectDefinition::dynamic("toy", move |toy| {
///     toy.operation("toy.position").attach::<dyn SideEffects>(Effects::NONE);
///     toy.operation("toy.each").attach::<dyn Confinement>(is_position);
///     Ok(())
/// }))?;
/// # Ok::<(), Error>(())
/// ```
pub trait Confinement: Send + Sync {
    /// Whether `inner`, which is in one of its regions at any depth, is such an operation.
    fn confines(&self, inner: Op<'_, '_>) -> bool;
}

crate::interface!(dyn Confinement);

impl<F: Fn(Op<'_, '_>) -> bool + Send + Sync> Confinement for F {
    fn confines(&self, inner: Op<'_, '_>) -> bool {
        self(inner)
    }
}
