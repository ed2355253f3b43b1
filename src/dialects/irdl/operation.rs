//! From the spec of an operation to the description that all operations have.

use std::sync::Arc;

use super::check::Checks;
use super::spec::{Constraint, DialectSpec, Field, OperationSpec};
use crate::define::{ANY, ANY_REGION, Arity, AttributeConstraint, OpDefinition, Part, Role, attr};
use crate::{Diagnostic, Traits};

impl DialectSpec {
    /// The descriptions that its operations get when it loads, or the first fault in the spec.
    pub fn operation_definitions(&self) -> Result<Vec<Arc<OpDefinition>>, Diagnostic> {
        self.validate()?;
        Ok(self.operations.iter().map(|spec| spec.definition(&self.namespace)).collect())
    }
}

impl OperationSpec {
    /// Its operands, results and attributes, which in this order are its first parts.
    pub(super) fn fields(&self) -> impl Iterator<Item = &Field> + Clone {
        self.operands.iter().chain(&self.results).chain(&self.attributes)
    }

    /// For a spec that is valid. The parts accept anything, and leave the constraints to `Checks`.
    pub(super) fn definition(self: &Arc<Self>, namespace: &str) -> Arc<OpDefinition> {
        let part = |name: &str, role, arity| Part {
            name: name.to_owned().into(),
            accessor: "",
            role,
            arity,
        };
        let operands = self.operands.iter().map(|field| (field, Role::Operand(&ANY)));
        let results = self.results.iter().map(|field| (field, Role::Result(&ANY)));
        let attributes =
            self.attributes.iter().map(|field| (field, Role::Attribute(self.kind(field), None)));
        let fields = operands.chain(results).chain(attributes);
        let regions = self
            .regions
            .iter()
            .map(|(name, _)| part(name, Role::Region(&ANY_REGION), Arity::Single));
        let parts = fields.map(|(field, role)| part(&field.name, role, field.arity)).chain(regions);
        OpDefinition::at_run_time(
            [namespace, self.name()].join("."),
            parts.collect(),
            self.traits,
            self.format.clone(),
            self.has_properties,
            Box::new(Checks::new(self)),
        )
    }

    /// The kind of an attribute, which decides how a format writes it.
    fn kind(&self, attribute: &Field) -> &'static AttributeConstraint {
        let is_symbol = self.traits.intersects(Traits::SYMBOL | Traits::OPTIONAL_SYMBOL);
        match &self.member.constraints.list[attribute.variable.0] {
            _ if is_symbol && attribute.name == "sym_name" => {
                const { &AttributeConstraint::of::<attr::SymbolName>() }
            }
            // As any attribute, a string would take a `: type` that follows it for its own.
            Constraint::Base(base) if base == "#builtin.string" => {
                const { &AttributeConstraint::of::<attr::Str>() }
            }
            Constraint::Is(text) if text == "unit" && attribute.arity == Arity::Optional => {
                const { &AttributeConstraint::of::<attr::Unit>() }
            }
            _ => const { &AttributeConstraint::of::<attr::Any>() },
        }
    }
}
