//! A definition as the hooks that the verifier, the parser and the printer call.

use super::division::List;
use super::hook::lacks_hook;
use super::{OpDefinition, Role, verify};
use crate::parser::{OpParser, ParseOperation, ParsedOperation};
use crate::{
    Diagnostic, InherentAttribute, NameHints, NamedAttribute, Op, OpHooks, OpPrinter, Region,
    SymbolTables, Traits, Type,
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
        self.imported.iter().try_for_each(|imported| imported.verify(self, op))?;
        self.verify.map_or(Ok(()), |hook| hook(op))
    }

    fn verify_regions(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        if let Some(terminator) = &self.implicit_terminator {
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
        // An imported operation may have properties that its records do not know.
        (self.format.is_some() || self.parse.is_some()) && self.imported.is_none()
    }

    fn can_print(&self, op: Op<'_, '_>) -> bool {
        let plan = self.plan();
        let format = plan.format();
        if self.imported.is_none() {
            return format.map_or_else(|| self.has_custom_form(), |it| it.can_show(self, op));
        }
        let hook = self.hook(op.name());
        let is_known =
            |entry: &NamedAttribute| plan.inherent.iter().any(|it| entry.name == it.name());
        op.properties().is_none_or(|properties| properties.as_dictionary().is_some())
            && op.inherent_attributes().iter().all(is_known)
            && hook.is_none_or(|hook| (hook.can_print)(op))
            && (hook.is_some_and(|hook| hook.syntax.is_some())
                || format.is_some_and(|format| format.can_show(self, op)))
    }

    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
        if let Some(hook) = self.print.or_else(|| Some(self.hook(op.name())?.syntax?.1)) {
            hook(op, printer);
        } else if let Some(format) = self.plan().format() {
            format.print(self, op, printer);
        }
    }

    fn name_results<'a, 'c>(&self, op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        match self.name_results.or_else(|| self.hook(op.name())?.name_results) {
            Some(hook) => hook(op, hints),
            None => self.name_results_after_parts(op, hints),
        }
    }

    fn name_region<'a, 'c>(&self, region: Region<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        let imported = || self.hook(region.parent_op()?.name())?.name_region;
        if let Some(hook) = self.name_region.or_else(imported) {
            hook(region, hints);
        }
    }

    fn default_dialect(&self) -> &str {
        &self.default_dialect
    }
}

impl OpDefinition {
    /// As in MLIR, several results that are declared apart print under their declared names. Those
    /// of IRDL do not.
    #[inline]
    fn name_results_after_parts<'a, 'c>(&self, op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
        let parts = &self.plan().layout.list(List::Results).parts;
        if parts.len() > 1
            && self.has_properties
            && self.imported.as_ref().is_none_or(|it| it.names_results())
        {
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
        if let Some(hook) = self.parse.or_else(|| Some(self.hook(op.name)?.syntax?.0)) {
            self.check()?;
            return hook(parser, op);
        }
        let compiled = self.plan().compiled()?;
        match (&compiled.format, &compiled.format_fault) {
            (Some(format), _) => format.parse(self, parser, op),
            (_, Some(fault)) => {
                Err(lacks_hook(op.name, format_args!("stand in for its format ({fault})")).into())
            }
            _ if self.imported.as_ref().is_some_and(|it| it.has_cpp_parser()) => {
                Err(lacks_hook(op.name, "stand in for its parser in C++").into())
            }
            _ => {
                Err(Diagnostic::error(format_args!("'{}' has no custom assembly form", self.name)))
            }
        }
    }
}

impl OpDefinition {
    /// What keeps the custom form of the imported operation `name` from being read, in a few words.
    #[cfg(all(feature = "tablegen", feature = "cli"))]
    pub(crate) fn missing_hook(&self, name: crate::OperationName<'_>) -> Option<String> {
        let (hook, compiled) = (self.hook(name), self.plan().compiled().ok()?);
        let lack = match &compiled.format {
            _ if hook.is_some_and(|hook| hook.syntax.is_some()) => return None,
            Some(format) => format.missing_hook(name, hook.is_some_and(|it| it.infer.is_some()))?,
            None if compiled.format_fault.is_some() => "a part of its format in C++".to_owned(),
            None => {
                self.imported.as_ref()?.has_cpp_parser().then(|| "a parser in C++".to_owned())?
            }
        };
        Some(match super::hook::stood_down(name) {
            Some(cause) => format!("{lack}, and {cause}"),
            None => lack,
        })
    }
}
