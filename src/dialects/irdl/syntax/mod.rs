//! The `irdl` dialect itself: the operations that definitions are written in.

mod constraints;
mod definitions;
mod lists;
mod names;
mod values;

pub(super) use constraints::resolve;
pub use constraints::{AllOfOp, AnyOfOp, AnyOp, BaseOp, CPredOp, IsOp, ParametricOp, RegionOp};
pub use definitions::{AttributeOp, DialectOp, OperationOp, TypeOp};
pub use lists::{AttributesOp, OperandsOp, ParametersOp, RegionsOp, ResultsOp};
pub(super) use names::{allow_any_names, strings};
pub(super) use values::variadicities;

use crate::define::*;
use crate::{Dialect, DialectBuilder, Result};

/// The dialect that IRDL files are written in. Register it to parse and print such files as IR;
/// [`Reader::parse`](super::Reader::parse) loads it by itself.
#[derive(Clone, Copy, Debug)]
pub struct Irdl;

impl Dialect for Irdl {
    const NAMESPACE: &'static str = "irdl";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        define_all!(dialect; DialectOp, TypeOp, AttributeOp, OperationOp);
        define_all!(dialect; ParametersOp, OperandsOp, ResultsOp, AttributesOp, RegionsOp);
        define_all!(dialect; IsOp, BaseOp, ParametricOp, AnyOp, AnyOfOp, AllOfOp, CPredOp, RegionOp);
        values::declare(dialect);
        Ok(Irdl)
    }
}
