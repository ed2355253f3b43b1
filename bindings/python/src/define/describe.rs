//! The descriptions of operations, as plain data.

use dialect_registry::define::{Arity, OpDefinition, Role};
use dialect_registry::{self as lib};
use pyo3::prelude::*;

use super::spec::Definition;
use crate::Context;
use crate::error::Raise;

/// The role, the name, the arity as in `_ODS_OPERAND_SEGMENTS`, and for an attribute its class and
/// the keywords and values of its cases.
type PartDescription = (&'static str, String, i8, String, Vec<(String, u64)>);

/// The name, the class name, the parts, whether results are inferred, and whether operands and
/// results have segment sizes.
type Description = (String, String, Vec<PartDescription>, bool, [bool; 2]);

fn describe_part(op: &OpDefinition, index: usize) -> PartDescription {
    let part = &op.parts()[index];
    let arity = match part.arity {
        Arity::Single => 1,
        Arity::Optional => 0,
        Arity::Variadic => -1,
    };
    let role = match part.role {
        Role::Operand(_) => "operand",
        Role::Result(_) => "result",
        Role::Attribute(..) => "attribute",
        Role::Region(_) => "region",
        Role::Successor => "successor",
    };
    let (class, cases) = op.attribute_class(index).unwrap_or_default();
    let cases = cases.into_iter().map(|(keyword, value)| (keyword.to_owned(), value)).collect();
    (role, part.name.to_string(), arity, class.to_owned(), cases)
}

fn describe_operation(op: &OpDefinition) -> Description {
    let parts = (0..op.parts().len()).map(|index| describe_part(op, index)).collect();
    let segments = op.segment_attributes().map(|name| name.is_some());
    (op.name().to_owned(), op.view_name().to_owned(), parts, op.infers_results(), segments)
}

fn describe_dialect(context: &lib::Context, namespace: &str) -> lib::Result<Vec<Description>> {
    let mut all = Vec::new();
    for name in context.load_by_name(namespace)?.operations()? {
        all.extend(name.interface::<OpDefinition>()?.map(describe_operation));
    }
    Ok(all)
}

/// The operations of a standard dialect.
#[pyfunction]
pub(super) fn describe(namespace: &str) -> PyResult<Vec<Description>> {
    let all = || -> lib::Result<_> {
        let registry = lib::DialectRegistry::new();
        lib::register_all_dialects(&registry)?;
        describe_dialect(&lib::Context::with_registry(&registry)?, namespace)
    };
    all().or_value_error()
}

/// The operations of a dialect, as `context` has it.
#[pyfunction]
pub(super) fn describe_in(context: &Context, namespace: &str) -> PyResult<Vec<Description>> {
    describe_dialect(context.raw(), namespace).or_runtime_error()
}

/// The operations of a dialect that Python defines, in the order in which it does.
#[pyfunction]
pub(super) fn describe_definition(definition: Definition<'_>) -> PyResult<Vec<Description>> {
    let operations = definition.to_spec(None)?.operation_definitions().or_runtime_error()?;
    Ok(operations.iter().map(|op| describe_operation(op)).collect())
}
