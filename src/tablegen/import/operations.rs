//! From the records of operations to their definitions.

use super::constraints::Importer;
use super::cpp::simplified;
use super::records::{Argument, Record};
use super::traits;
use crate::tablegen::schema::{Arity, AttributeDefault, Constraint, Operation, Part, Role, Trait};

/// What a definition can have.
const MAX_PARTS: usize = 64;

/// An operation whose parts name its own constraints, and whose parents and terminator are still
/// the names of C++ classes.
pub(super) struct Found {
    pub(super) operation: Operation,
    pub(super) constraints: Vec<Constraint>,
    /// The simplified C++ namespace of its class.
    pub(super) cpp_namespace: String,
}

impl<'r> Importer<'r> {
    /// Fails, with a few words on why, if it has to stay opaque.
    pub(super) fn operation(&self, record: Record<'r>, name: String) -> Result<Found, String> {
        let class = record.name().split_once('_').map_or(record.name(), |(_, class)| class);
        let mut found = Found {
            operation: Operation { name, class: class.to_owned(), ..Operation::default() },
            constraints: Vec::new(),
            cpp_namespace: simplified(record.text("cppNamespace")),
        };
        record.arguments("arguments").for_each(|it| self.add_part(&mut found, &it, false));
        record.arguments("results").for_each(|it| self.add_part(&mut found, &it, true));
        for Argument { name, record, .. } in record.arguments("regions") {
            let region = record.map(|region| region.record("region").unwrap_or(region));
            let summary = region.map_or("", |region| region.text("summary"));
            let role = Role::Region {
                may_be_empty: !matches!(
                    summary,
                    "region with 1 blocks" | "region with at least 1 blocks"
                ),
                may_branch: !matches!(
                    summary,
                    "region with 1 blocks" | "region with at most 1 blocks"
                ),
            };
            found.push(name, role, variadic_if(record, "VariadicRegion"), None);
        }
        for Argument { name, record, .. } in record.arguments("successors") {
            found.push(name, Role::Successor, variadic_if(record, "VariadicSuccessor"), None);
        }
        if found.operation.parts.len() > MAX_PARTS {
            return Err(format!("more than {MAX_PARTS} parts"));
        }
        traits::add(record, &mut found.operation)?;

        let operation = &mut found.operation;
        let format = record.text("assemblyFormat");
        // Without `prop-dict`, a native property that the format does not name would be lost.
        let is_native = |it: Argument| {
            it.record.is_some_and(|it| it.is_a("Property") && it.name() != "UnitProp")
        };
        let is_lossy =
            record.arguments("arguments").any(is_native) && !format.contains("prop-dict");
        if record.flag("hasCustomAssemblyFormat") || is_lossy && !format.is_empty() {
            operation.traits.push(Trait::CppParser);
        } else if !format.is_empty() {
            operation.format = Some(format.lines().map(str::trim).collect::<Vec<_>>().join(" "));
        }
        operation.default_dialect = default_dialect(record).unwrap_or_default();
        Ok(found)
    }

    fn add_part(&self, found: &mut Found, argument: &Argument<'r>, is_result: bool) {
        let Some(record) = argument.record.map(|it| it.record("constraint").unwrap_or(it)) else {
            return;
        };
        let index = found.constraints.len();
        if record.is_a("TypeConstraint") {
            let arity = if record.is_a("Optional") {
                Arity::Optional
            } else {
                variadic_if(Some(record), "Variadic")
            };
            found.constraints.push(self.type_constraint(record));
            let role = if is_result { Role::Result(index) } else { Role::Operand(index) };
            return found.push(argument.name, role, arity, None);
        }
        // It is worked out from the others, and never stored.
        if record.is_a("DerivedAttr") {
            return;
        }
        let constraint = self.attribute_constraint(record);
        let is_optional = record.flag("isOptional") || record.is_a("Property");
        let has_default = !record.text("defaultValue").is_empty();
        let default = match &*constraint.class {
            "UnitProp" => Some(AttributeDefault { text: "false".to_owned(), is_stored: true }),
            "UnitAttr" | "AnyAttr" => None,
            _ => self
                .default_text(record, &constraint.spelling)
                .map(|text| AttributeDefault { text, is_stored: !is_optional }),
        };
        let arity = if is_optional || has_default { Arity::Optional } else { Arity::Single };
        found.constraints.push(constraint);
        found.push(argument.name, Role::Attribute(index), arity, default);
    }
}

impl Found {
    fn push(&mut self, name: &str, role: Role, arity: Arity, default: Option<AttributeDefault>) {
        let parts = &mut self.operation.parts;
        let name = if name.is_empty() { format!("_{}", parts.len()) } else { name.to_owned() };
        parts.push(Part { name, role, arity, default });
    }
}

fn variadic_if(record: Option<Record<'_>>, class: &str) -> Arity {
    if record.is_some_and(|record| record.is_a(class)) { Arity::Variadic } else { Arity::Single }
}

/// What `getDefaultDialect` returns, if the record has its body.
fn default_dialect(record: Record<'_>) -> Option<String> {
    let code = [record.text("extraClassDeclaration"), record.text("extraClassDefinition")].concat();
    let code: String = code.split_whitespace().collect();
    let (_, rest) = code.split_once("getDefaultDialect(){return")?;
    match rest.strip_prefix('"') {
        Some(quoted) => Some(quoted.split_once('"')?.0.to_owned()),
        None => Some(record.namespace("opDialect").to_owned()).filter(|_| {
            rest.split(';').next().is_some_and(|it| it.ends_with("getDialectNamespace()"))
        }),
    }
}
