//! A definition as the hooks that the verifier, the parser and the printer call.

use super::division::List;
use super::{OpDefinition, Role, verify};
use crate::parser::{OpParser, ParseOperation, ParsedOperation};
use crate::{
    Diagnostic, InherentAttribute, NameHints, Op, OpHooks, OpPrinter, Region, SymbolTables, Traits,
    Type,
};

impl OpHooks for OpDefinition {
    fn traits(&self) -> Traits {
        self.traits
    }

    fn inherent_attributes(&self) -> &[InherentAttribute] {
        &self.plan().inherent
    }

    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        verify::declared_rules(self, op)?;
        self.verify.map_or(Ok(()), |hook| hook(op))
    }

    fn verify_regions(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        if let Some(terminator) = self.implicit_terminator {
            verify::terminators(op, terminator)?;
        }
        self.verify_regions.map_or(Ok(()), |hook| hook(op))
    }

    fn verify_symbol_uses<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        symbols: &SymbolTables<'a, 'c>,
    ) -> Result<(), Diagnostic> {
        self.verify_symbol_uses.map_or(Ok(()), |hook| hook(op, symbols))
    }

    fn fixes_block_count(&self, op: Op<'_, '_>, region: Region<'_, '_>) -> bool {
        if let Some(solver) = &self.solver {
            return solver.fixes_block_count(region);
        }
        self.parts.iter().enumerate().any(|(index, part)| {
            matches!(part.role, Role::Region(constraint) if !constraint.may_branch)
                && self.regions(op, index).any(|other| other == region)
        })
    }

    fn infer_result_types<'c>(&self, op: Op<'_, 'c>) -> Option<Vec<Type<'c>>> {
        if !self.infers_results() {
            return None;
        }
        let operands: Vec<_> = op.operand_types().collect();
        let attributes: Vec<_> = op.attributes().collect();
        Some(self.result_types(op.context(), &operands, &[], &attributes).ok()?.into_vec())
    }

    fn has_custom_form(&self) -> bool {
        self.format.is_some() || self.parse.is_some()
    }

    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
        if let Some(hook) = self.print {
            hook(op, printer);
        } else if let Some(format) =
            self.plan().compiled().ok().and_then(|compiled| compiled.format.as_ref())
        {
            format.print(self, op, printer);
        }
    }

    fn name_results<'a, 'c>(&self, op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        match self.name_results {
            Some(hook) => hook(op, hints),
            None => self.name_results_after_parts(op, hints),
        }
    }

    fn name_region<'a, 'c>(&self, region: Region<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        if let Some(hook) = self.name_region {
            hook(region, hints);
        }
    }

    fn default_dialect(&self) -> &str {
        self.default_dialect
    }
}

impl OpDefinition {
    /// As in MLIR, several results that are declared apart print under their declared names. Those
    /// of IRDL do not.
    #[inline]
    fn name_results_after_parts<'a, 'c>(&self, op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        let parts = &self.plan().layout.list(List::Results).parts;
        if parts.len() > 1 && self.has_properties {
            for &part in parts {
                if let Some(first) = self.values(op, part).next() {
                    hints.value(first, &self.parts[part].name);
                }
            }
        }
    }
}

impl ParseOperation for OpDefinition {
    fn parse<'c>(
        &self,
        parser: &mut OpParser<'c, '_>,
        op: &mut ParsedOperation<'c>,
    ) -> Result<(), Diagnostic> {
        match (&self.plan().compiled()?.format, self.parse) {
            (Some(format), _) => format.parse(self, parser, op),
            (None, Some(hook)) => hook(parser, op),
            (None, None) => {
                Err(Diagnostic::error(format_args!("'{}' has no custom assembly form", self.name)))
            }
        }
    }
}
