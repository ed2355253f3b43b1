//! The top level of a file: operations, alias definitions and metadata.

use std::sync::Arc;

use super::location::{Written, WrittenLocation};
use super::{OpParser, Parser, Result};
use crate::{BlockId, Module, OpId, OperationState, RegionId};

impl<'c> OpParser<'c, '_> {
    /// `file ::= (operation | alias-definition | metadata)*`
    pub(super) fn file(mut self, implicit_module: bool) -> Result<Module<'c>> {
        match self.top_level(implicit_module) {
            Ok(()) => Ok(self.module),
            Err(error) => Err(self.finish_error(error)),
        }
    }

    fn top_level(&mut self, implicit_module: bool) -> Result<()> {
        let (region, block) = (self.module.create_region(), self.module.create_block());
        self.module.append_block(region, block)?;
        let mut metadata = Vec::new();
        while !self.lexer.at_end() {
            match self.lexer.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.eat("{-#") => self.metadata(&mut metadata)?,
                _ => self.operation(block).and_then(|()| self.read_ahead(block))?,
            }
        }
        self.check_all_defined()?;
        self.close_labels()?;
        for (subject, offset) in std::mem::take(&mut self.deferred_locations) {
            let location = self.deferred_location(offset)?;
            self.relocate(subject, WrittenLocation(Written::Known(location)))?;
        }
        let root = self.root(region, block, implicit_module)?;
        if !metadata.is_empty() {
            self.module.set_metadata(root, metadata)?;
        }
        Ok(self.module.set_root(root)?)
    }

    /// The only operation of `block` if that can be the root, or else a new module around them all.
    fn root(&mut self, region: RegionId, block: BlockId, implicit_module: bool) -> Result<OpId> {
        let module = self.context.operation_name("builtin.module");
        let mut ops = self.module.block(block)?.ops();
        let only = match (ops.next(), ops.next()) {
            (Some(only), None) if only.name() == module || !implicit_module => only.id(),
            _ if implicit_module => {
                drop(ops);
                let state = OperationState::new(module, self.origin());
                return Ok(self.module.create(&state.with_regions(&[region]))?);
            }
            (None, _) => return Err(self.expected("an operation")),
            (_, second) => {
                let error =
                    crate::Diagnostic::error("source must contain a single top-level operation");
                return Err(error.at(second.and_then(|op| op.location().position())));
            }
        };
        drop(ops);
        self.module.detach(only)?;
        self.module.erase_region(region)?;
        Ok(only)
    }
}

impl Parser<'_, '_> {
    /// `'#' name '=' attribute | '!' name '=' type`
    fn alias_definition(&mut self) -> Result<()> {
        let (start, is_type) = (self.offset(), self.at("!"));
        let what = if is_type { "type" } else { "attribute" };
        let name = self.lexer.suffix_at(start);
        if name.is_empty() {
            return Err(self.error(format_args!("invalid {what} identifier")));
        }
        if name.contains('.') {
            return Err(self.error(format_args!(
                "{what} names with a '.' are reserved for dialect-defined names"
            )));
        }
        self.lexer.advance_to(start + 1 + name.len());
        if !self.eat("=") {
            return Err(self.expected(format_args!("'=' in {what} alias definition")));
        }
        let is_new = match is_type {
            true => self
                .ty()
                .map(|ty| Arc::make_mut(&mut self.type_aliases).insert(name, ty).is_none())?,
            false => self.attribute().map(|value| {
                Arc::make_mut(&mut self.attribute_aliases).insert(name, value).is_none()
            })?,
        };
        if is_new {
            Ok(())
        } else {
            Err(self.error_at(start, format_args!("redefinition of {what} alias id '{name}'")))
        }
    }
}
