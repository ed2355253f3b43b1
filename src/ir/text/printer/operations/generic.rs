//! The generic form, which any operation has.

use super::{OpPrinter, RegionStyle};
use crate::ir::Op;

impl<'a, 'c> OpPrinter<'_, 'a, 'c> {
    pub(super) fn generic(&mut self, op: Op<'a, 'c>) {
        self.string(op.name().as_str());
        self.text("(");
        self.operands(op.operands());
        self.text(")");
        if op.num_successors() > 0 {
            self.text("[");
            self.list(op.successors(), Self::successor);
            self.text("]");
        }
        if let Some(properties) = op.properties() {
            self.text(" <");
            self.attribute(properties);
            self.text(">");
        }
        if op.num_regions() > 0 {
            self.text(" (");
            self.list(op.regions(), |printer, region| printer.region(region, RegionStyle::FULL));
            self.text(")");
        }
        self.attribute_dictionary(op.discardable_attributes().iter().copied(), &[]);
        self.text(" : ");
        self.functional_type(op);
    }

    /// Mentions the parts of a generic operation in the order that MLIR gives them aliases.
    pub(super) fn rehearse_generic(&mut self, op: Op<'a, 'c>) {
        op.regions().for_each(|region| self.region(region, RegionStyle::FULL));
        op.operand_types()
            .chain(op.result_types())
            .filter(|ty| ty.may_alias())
            .for_each(|ty| self.ty(ty));
        let other = op.properties().filter(|properties| properties.as_dictionary().is_none());
        let attributes = op.attributes().map(|entry| entry.value).chain(other);
        attributes.filter(|value| value.may_alias()).for_each(|value| self.attribute(value));
    }
}
