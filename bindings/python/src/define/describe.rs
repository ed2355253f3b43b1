//! The descriptions of operations, as plain data.

use dialect_registry::define::{Arity, OpDefinition, Part, Role};
use dialect_registry::{self as lib};
use pyo3::prelude::*;

use super::spec::Definition;
use crate::error::Raise;

/// The role, the name, the arity as in `_ODS_OPERAND_SEGMENTS`, and for an attribute its class and
/// the keywords of its cases.
type PartDescription = (&'static str, String, i8, &'static str, &'static [&'static str]);

/// The name, the class name, the parts, whether results are inferred, and whether operands and
/// results have segment sizes.
type Description = (String, String, Vec<PartDescription>, bool, [bool; 2]);

fn describe_part(part: &Part) -> PartDescription {
    let arity = match part.arity {
        Arity::Single => 1,
        Arity::Optional => 0,
        Arity::Variadic => -1,
    };
    let (role, class, cases): (_, _, &[_]) = match part.role {
        Role::Operand(_) => ("operand", "", &[]),
        Role::Result(_) => ("result", "", &[]),
        Role::Attribute(constraint, _) => ("attribute", constraint.class, constraint.cases),
        Role::Region(_) => ("region", "", &[]),
        Role::Successor => ("successor", "", &[]),
    };
    (role, part.name.to_string(), arity, class, cases)
}

fn describe_operation(op: &OpDefinition) -> Description {
    let parts = op.parts().iter().map(describe_part).collect();
    let segments = op.segment_attributes().map(|name| name.is_some());
    (op.name().to_owned(), op.view_name().to_owned(), parts, op.infers_results(), segments)
}

/// The operations of a standard dialect.
#[pyfunction]
pub(super) fn describe(namespace: &str) -> PyResult<Vec<Description>> {
    let all = || -> lib::Result<_> {
        let registry = lib::DialectRegistry::new();
        lib::register_all_dialects(&registry)?;
        let (context, mut all) = (lib::Context::with_registry(&registry)?, Vec::new());
        for name in context.load_by_name(namespace)?.operations()? {
            all.extend(name.interface::<OpDefinition>()?.map(describe_operation));
        }
        Ok(all)
    };
    all().or_value_error()
}

/// The operations of a dialect that Python defines, in the order in which it does.
#[pyfunction]
pub(super) fn describe_definition(definition: Definition<'_>) -> PyResult<Vec<Description>> {
    let operations = definition.to_spec(None)?.operation_definitions().or_runtime_error()?;
    Ok(operations.iter().map(|op| describe_operation(op)).collect())
}
