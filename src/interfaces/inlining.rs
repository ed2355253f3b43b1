//! What a dialect allows the inliner to do.

use crate::Result;
use crate::ir::{Op, Region, Type};

/// Where an operation may be inlined. It is also the simplest [`Inlining`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inlinable {
    /// It must stay in its function.
    Nowhere,
    /// Not in a loop. It takes something that lasts until its function returns, such as stack.
    OutsideLoops,
    /// In place of any call.
    Anywhere,
}

/// A dialect interface that lets `inline` move the dialect's operations from one function to
/// another. A call is inlined only if the dialects of the call, of the operation around it and of
/// everything in the callee have it, and agree.
#[allow(unused_variables)]
pub trait Inlining: Send + Sync {
    /// Where `op`, of this dialect, may be inlined.
    fn inlinable(&self, op: Op<'_, '_>) -> Inlinable {
        Inlinable::Anywhere
    }

    /// Whether `call`, of this dialect, may be replaced by the body of `callee`.
    fn allows_call<'c>(&self, call: Op<'_, 'c>, callee: Op<'_, 'c>) -> bool {
        true
    }

    /// Whether `region`, of an operation of this dialect, may receive the body of a callee.
    fn allows_into(&self, region: Region<'_, '_>) -> bool {
        true
    }

    /// The name of the branch that takes the place of a return of this dialect, with the same
    /// operands and one successor. Without one, only callees of one block are inlined.
    fn branch(&self) -> Option<&str> {
        None
    }

    /// The name of an operation with one operand and one result that converts between these types.
    /// It is asked where the types of a call of this dialect are not those of its callee. Without
    /// one, the call stays.
    fn cast<'c>(&self, from: Type<'c>, to: Type<'c>) -> Option<&str> {
        None
    }
}

crate::interface!(
    dyn Inlining,
    provided_by = "add the dialect's inlining extension to the registry; \
                   `dialects::register_all_inlining` adds those of the bundled dialects"
);

impl Inlining for Inlinable {
    fn inlinable(&self, _: Op<'_, '_>) -> Inlinable {
        *self
    }
}

impl<'c> Op<'_, 'c> {
    /// The [`Inlining`] of its dialect, unless it is opaque. Fails if that is only promised.
    #[inline]
    pub(crate) fn inlining(self) -> Result<Option<&'c dyn Inlining>> {
        match self.name().dialect()? {
            Some(dialect) if self.name().is_registered()? => dialect.interface::<dyn Inlining>(),
            _ => Ok(None),
        }
    }
}
