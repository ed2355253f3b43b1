//! Regions, blocks, their arguments, and references to blocks.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::operation::Located;
use super::{Delimiter, OpParser, Result, UnresolvedOperand, WrittenLocation};
use crate::ir::MAX_REGION_DEPTH;
use crate::{BlockId, Diagnostic, Dictionary, RegionId, Type, ValueId};

/// An argument of a region's entry block that the custom form writes ahead of the region.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'c, 's> {
    /// Its name.
    pub name: UnresolvedOperand<'s>,
    /// Its type.
    pub ty: Type<'c>,
    /// The dictionary after its type. Storing it is up to the operation.
    pub attributes: Option<Dictionary<'c>>,
    /// Its location. Without one, it is where the name is written.
    pub location: Option<WrittenLocation<'c>>,
}

impl<'c, 's> Argument<'c, 's> {
    /// An argument whose type the syntax gives somewhere else, or implies.
    pub fn new(name: UnresolvedOperand<'s>, ty: Type<'c>) -> Self {
        Argument { name, ty, attributes: None, location: None }
    }
}

/// The labels of one region.
pub(super) type BlockNames<'s> = HashMap<&'s str, Label>;

pub(super) struct Label {
    block: BlockId,
    /// Where it is first used, until it is defined.
    undefined_since: Option<u32>,
}

impl<'c, 's> OpParser<'c, 's> {
    /// Parses `%name: type loc(…)?`.
    pub fn argument(&mut self) -> Result<Argument<'c, 's>> {
        let name = self.value_name()?;
        self.expect_in(":", " and type for SSA operand")?;
        let argument = Argument::new(name, self.ty()?);
        Ok(Argument { location: self.optional_location()?, ..argument })
    }

    /// Parses `%name: type {…}? loc(…)?`.
    pub fn argument_with_attributes(&mut self) -> Result<Argument<'c, 's>> {
        let (name, ty) = (self.value_name()?, self.colon_type()?);
        let attributes = self.at("{").then(|| self.dictionary()).transpose()?;
        Ok(Argument { name, ty, attributes, location: self.optional_location()? })
    }

    /// Parses `(%name = %operand, …)`, as in the `iter_args` of a loop.
    pub fn assignment_list(
        &mut self,
        names: &mut impl Extend<UnresolvedOperand<'s>>,
        operands: &mut impl Extend<UnresolvedOperand<'s>>,
    ) -> Result<()> {
        self.list(Delimiter::Paren, |parser| {
            names.extend([parser.value_name()?]);
            parser.expect("=")?;
            operands.extend([parser.operand()?]);
            Ok(())
        })
    }

    /// Parses a [region](Self::region) if one is next.
    pub fn optional_region(&mut self, arguments: &[Argument<'c, 's>]) -> Result<Option<RegionId>> {
        self.at("{").then(|| self.region(arguments)).transpose()
    }

    /// Parses `{ … }`. With `arguments`, the entry block gets them and has no label. Without,
    /// `{}` is a region with no block.
    pub fn region(&mut self, arguments: &[Argument<'c, 's>]) -> Result<RegionId> {
        if self.region_depth >= MAX_REGION_DEPTH {
            return Err(
                self.error(format_args!("regions may be nested at most {MAX_REGION_DEPTH} deep"))
            );
        }
        if !self.eat("{") {
            return Err(self.expected("'{' to begin a region"));
        }
        let region = self.module.create_region();
        let mark = self.values.enter();
        self.region_depth += 1;
        if !arguments.is_empty() || !(self.at("^") || self.at("}")) {
            let entry = self.unlabelled_entry(region, arguments)?;
            self.block_body(entry)?;
        }
        while !self.eat("}") {
            let block = self.block_header(region)?;
            self.block_body(block)?;
        }
        self.close_labels()?;
        self.region_depth -= 1;
        self.values.leave(mark);
        Ok(region)
    }

    fn block_body(&mut self, block: BlockId) -> Result<()> {
        while !self.at("}") && !self.at("^") {
            if self.lexer.at_end() {
                return Err(self.expected("'}' to end a region"));
            }
            self.operation(block)?;
            self.read_ahead(block)?;
        }
        Ok(())
    }

    fn unlabelled_entry(
        &mut self,
        region: RegionId,
        arguments: &[Argument<'c, 's>],
    ) -> Result<BlockId> {
        if self.at("^") {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        let block = self.module.create_block();
        self.module.append_block(region, block)?;
        for argument in arguments {
            let name = argument.name;
            if let Some(used) = self.values.earlier_mention(name.name) {
                let message = format!("region entry argument '%{}' is already in use", name.name);
                return Err(self
                    .error_at(name.offset(), message)
                    .with_note(self.note_at(used, "previously referenced here")));
            }
            self.add_argument(block, argument)?;
        }
        Ok(block)
    }

    /// `label ('(' arguments? ')')? ':'`
    fn block_header(&mut self, region: RegionId) -> Result<BlockId> {
        let start = self.offset();
        let (name, label) = self.label()?;
        let block = label.block;
        if label.undefined_since.take().is_none() {
            return Err(self.error_at(start, format_args!("redefinition of block '^{name}'")));
        }
        self.module.append_block(region, block)?;
        self.list(Delimiter::OptionalParen, |parser| {
            let argument = parser.argument()?;
            parser.add_argument(block, &argument)
        })?;
        if self.eat(":") { Ok(block) } else { Err(self.expected("':' after block name")) }
    }

    fn add_argument(&mut self, block: BlockId, argument: &Argument<'c, 's>) -> Result<()> {
        let location = self.location_at(argument.name.offset());
        let value = self.module.add_argument(block, argument.ty, location)?;
        if let Some(written) = argument.location {
            self.relocate(Located::Argument(value), written)?;
        }
        self.define(argument.name, value, argument.ty, 1)
    }

    /// Parses `^name`, making the block if this is its first mention in the region.
    fn label(&mut self) -> Result<(&'s str, &mut Label)> {
        let start = self.offset();
        let name = if self.at("^") { self.lexer.suffix_at(start) } else { "" };
        if name.is_empty() {
            return Err(self.expected("block name"));
        }
        self.lexer.advance_to(start + 1 + name.len());
        if self.blocks.len() <= self.region_depth {
            self.blocks.resize_with(self.region_depth + 1, BlockNames::default);
        }
        let first_mention =
            || Label { block: self.module.create_block(), undefined_since: Some(start as u32) };
        Ok((name, self.blocks[self.region_depth].entry(name).or_insert_with(first_mention)))
    }

    /// Forgets the labels of the innermost region, which must all have been defined.
    pub(super) fn close_labels(&mut self) -> Result<()> {
        let Some(labels) =
            self.blocks.get_mut(self.region_depth).filter(|labels| !labels.is_empty())
        else {
            return Ok(());
        };
        let undefined =
            labels.drain().filter_map(|(name, label)| Some((label.undefined_since?, name))).min();
        // Emptying takes time in proportion to the capacity, which one huge region must not set.
        labels.shrink_to(28);
        undefined.map_or(Ok(()), |(offset, name)| Err(self.undefined_block(offset as usize, name)))
    }

    #[cold]
    fn undefined_block(&self, offset: usize, name: &str) -> Diagnostic {
        self.error_at(offset, format_args!("reference to an undefined block '^{name}'"))
    }

    /// Parses `^name`, a block of the enclosing region.
    pub fn successor(&mut self) -> Result<BlockId> {
        Ok(self.label()?.1.block)
    }

    /// Parses `^name` or `^name(%a, %b : type, type)`, and adds the operands.
    pub fn successor_and_operands(&mut self, values: &mut impl Extend<ValueId>) -> Result<BlockId> {
        let block = self.successor()?;
        if self.eat("(") {
            let (mut operands, mut types) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
            self.operand_list(Delimiter::None, &mut operands)?;
            if !operands.is_empty() {
                self.expect(":")?;
                self.type_list(&mut types)?;
            }
            self.resolve_all(&operands, &types, values)?;
            self.expect(")")?;
        }
        Ok(block)
    }
}
