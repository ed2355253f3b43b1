//! The dialect that every context has.

mod values;

use crate::{Dialect, DialectBuilder, Result};

/// The `builtin` dialect. It is in every registry and is loaded in every context.
pub struct Builtin;

impl Dialect for Builtin {
    const NAMESPACE: &'static str = crate::dialect::BUILTIN;

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.operation("builtin.module");
        dialect.operation("builtin.unrealized_conversion_cast");
        values::declare(dialect);
        Ok(Self)
    }
}
