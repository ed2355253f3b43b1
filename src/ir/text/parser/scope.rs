//! The names of values: which are in scope, and which have been used before their definition.
//!
//! Definitions form a stack, and a region pops its own when it ends. As in MLIR, a name cannot be
//! defined again while it is in scope. A use before the definition gets a placeholder value, which
//! the definition replaces; whether it was allowed to come first is for the verifier to say.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::{Delimiter, OpParser, Parser, Result};
use crate::{Diagnostic, Type, ValueId, ValueOwner};

/// A use of a value as it is written, `%name` or `%name#1`. [`OpParser::resolve`] finds the value.
#[derive(Clone, Copy, Debug)]
pub struct UnresolvedOperand<'s> {
    pub(super) name: &'s str,
    pub(super) index: u32,
    offset: u32,
}

impl<'s> UnresolvedOperand<'s> {
    /// The name, without its `%`.
    pub fn name(self) -> &'s str {
        self.name
    }

    /// Where it is written, for [`Parser::error_at`](super::Parser::error_at).
    #[inline]
    pub fn offset(self) -> usize {
        self.offset as usize
    }
}

/// A name with its last eight bytes in a word. Nearly all names are that short, so hashing and
/// comparing them never goes back to the text, which in a large function is out of the cache.
#[derive(Clone, Copy)]
struct Name<'s> {
    tail: u64,
    text: &'s str,
}

impl<'s> Name<'s> {
    #[inline]
    fn new(text: &'s str) -> Self {
        Name { tail: text.bytes().fold(0, |tail, byte| tail << 8 | u64::from(byte)), text }
    }

    #[inline]
    fn hash_with(self, hasher: &RandomState) -> u64 {
        if self.text.len() <= 8 { hasher.hash_one(self.tail) } else { hasher.hash_one(self.text) }
    }

    #[inline]
    fn is(self, other: Self) -> bool {
        self.tail == other.tail
            && (self.text.len().max(other.text.len()) <= 8 || self.text == other.text)
    }
}

/// A name, which stands for `first` and the results after it, `count` in all.
struct Definition<'c, 's> {
    name: Name<'s>,
    first: ValueId,
    ty: Type<'c>,
    count: u32,
    offset: u32,
}

#[derive(Clone, Copy)]
struct ForwardReference<'c> {
    placeholder: ValueId,
    ty: Type<'c>,
    offset: usize,
}

#[derive(Default)]
pub(super) struct ValueNames<'c, 's> {
    hasher: RandomState,
    /// Indices into `definitions`.
    by_name: HashTable<u32>,
    definitions: Vec<Definition<'c, 's>>,
    forward: HashMap<(&'s str, u32), ForwardReference<'c>>,
}

impl<'c, 's> ValueNames<'c, 's> {
    /// Whether no name is in scope or awaits its definition.
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.definitions.is_empty() && self.forward.is_empty()
    }

    /// Marks the start of a region, for [`leave`](Self::leave).
    pub(super) fn enter(&self) -> usize {
        self.definitions.len()
    }

    pub(super) fn leave(&mut self, mark: usize) {
        for (index, definition) in (mark as u32..).zip(self.definitions.drain(mark..)) {
            if let Ok(entry) =
                self.by_name.find_entry(definition.name.hash_with(&self.hasher), |&at| at == index)
            {
                entry.remove();
            }
        }
    }

    #[inline]
    fn find(&self, name: &'s str) -> Option<&Definition<'c, 's>> {
        let name = Name::new(name);
        let found = self.by_name.find(name.hash_with(&self.hasher), |&at| {
            self.definitions[at as usize].name.is(name)
        })?;
        Some(&self.definitions[*found as usize])
    }

    /// Where `name` has been defined, or used ahead of its definition, if it has.
    pub(super) fn earlier_mention(&self, name: &'s str) -> Option<usize> {
        let defined = self.find(name).map(|definition| definition.offset as usize);
        defined.or_else(|| self.forward.get(&(name, 0)).map(|reference| reference.offset))
    }
}

impl<'s> Parser<'_, 's> {
    #[inline]
    fn ssa_name(&mut self) -> Result<UnresolvedOperand<'s>> {
        let offset = self.offset();
        let name = if self.at("%") { self.lexer.suffix_at(offset) } else { "" };
        if name.is_empty() {
            return Err(if self.at("%") {
                self.error("invalid SSA name")
            } else {
                self.expected("SSA operand")
            });
        }
        self.lexer.advance_to(offset + 1 + name.len());
        Ok(UnresolvedOperand { name, index: 0, offset: offset as u32 })
    }

    #[inline]
    pub(super) fn ssa_use(&mut self) -> Result<UnresolvedOperand<'s>> {
        let mut operand = self.ssa_name()?;
        if self.at("#") && self.lexer.byte(self.offset() + 1).is_ascii_digit() {
            operand.index = self.result_index()?;
        }
        Ok(operand)
    }

    fn result_index(&mut self) -> Result<u32> {
        let start = self.offset();
        let digits = self.lexer.suffix_at(start);
        self.lexer.advance_to(start + 1 + digits.len());
        digits.parse().map_err(|_| self.error_at(start, "invalid SSA value result number"))
    }
}

impl<'c, 's> OpParser<'c, 's> {
    /// Parses `%name`, where a value is being defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<UnresolvedOperand<'s>> {
        self.ssa_name()
    }

    /// Parses `%name` or `%name#index`.
    #[inline]
    pub fn operand(&mut self) -> Result<UnresolvedOperand<'s>> {
        self.ssa_use()
    }

    /// Parses an [operand](Self::operand) if one is next.
    #[inline]
    pub fn optional_operand(&mut self) -> Result<Option<UnresolvedOperand<'s>>> {
        self.at("%").then(|| self.operand()).transpose()
    }

    /// Parses a list of [operands](Self::operand), which may be empty even without brackets.
    #[inline]
    pub fn operand_list(
        &mut self,
        delimiter: Delimiter,
        operands: &mut impl Extend<UnresolvedOperand<'s>>,
    ) -> Result<()> {
        if delimiter == Delimiter::None && !self.at("%") {
            return Ok(());
        }
        self.list(delimiter, |parser| parser.operand().map(|operand| operands.extend([operand])))
    }

    /// The value that `operand` names, which must have the type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: UnresolvedOperand<'s>, ty: Type<'c>) -> Result<ValueId> {
        let Some(definition) = self.values.find(operand.name) else {
            return self.forward_reference(operand, ty);
        };
        let named = match operand.index {
            0 => (definition.first, definition.ty),
            index if index < definition.count => self.later_result(definition.first, index)?,
            _ => return Err(self.error_at(operand.offset(), "reference to invalid result number")),
        };
        match named {
            (value, known) if known == ty => Ok(value),
            (_, known) => Err(self.wrong_type(operand, ty, known, definition.offset as usize)),
        }
    }

    /// [Resolves](Self::resolve) each operand with the type at the same position.
    #[inline]
    pub fn resolve_all(
        &mut self,
        operands: &[UnresolvedOperand<'s>],
        types: &[Type<'c>],
        values: &mut impl Extend<ValueId>,
    ) -> Result<()> {
        if operands.len() != types.len() {
            let (operands, types) = (operands.len(), types.len());
            let message = format!(
                "number of operands and types do not match: got {operands} operands and {types} \
                 types"
            );
            return Err(self.error_at(self.lexer.previous_end(), message));
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            values.extend([self.resolve(operand, ty)?]);
        }
        Ok(())
    }

    #[cold]
    fn wrong_type(
        &self,
        operand: UnresolvedOperand<'_>,
        ty: Type<'c>,
        known: Type<'c>,
        prior: usize,
    ) -> Diagnostic {
        let name = operand.name;
        let message = format!(
            "use of value '%{name}' expects different type than prior uses: '{ty}' vs '{known}'"
        );
        self.error_at(operand.offset(), message).with_note(self.note_at(prior, "prior use here"))
    }

    fn forward_reference(
        &mut self,
        operand: UnresolvedOperand<'s>,
        ty: Type<'c>,
    ) -> Result<ValueId> {
        let key = (operand.name, operand.index);
        match self.values.forward.get(&key) {
            Some(known) if known.ty == ty => Ok(known.placeholder),
            Some(known) => Err(self.wrong_type(operand, ty, known.ty, known.offset)),
            None => {
                let nowhere = crate::Location::file(self.file, 0, 0);
                let placeholder = self.module.create_placeholder(ty, nowhere)?;
                self.values
                    .forward
                    .insert(key, ForwardReference { placeholder, ty, offset: operand.offset() });
                Ok(placeholder)
            }
        }
    }

    /// The result that comes `distance` after `first`, with its type.
    fn later_result(&self, first: ValueId, distance: u32) -> Result<(ValueId, Type<'c>)> {
        let value = match self.module.value(first)?.owner() {
            ValueOwner::Op(op, index) => op.id().result(index + distance as usize),
            _ => first,
        };
        Ok((value, self.module.value(value)?.ty()))
    }

    /// Gives a name to `first`, of type `ty`, and the results after it, `count` in all.
    #[inline]
    pub(super) fn define(
        &mut self,
        written: UnresolvedOperand<'s>,
        first: ValueId,
        ty: Type<'c>,
        count: u32,
    ) -> Result<()> {
        let (name, offset) = (Name::new(written.name), written.offset);
        let ValueNames { hasher, by_name, definitions, forward } = &mut self.values;
        let name_at = |&at: &u32| definitions[at as usize].name;
        match by_name.entry(
            name.hash_with(hasher),
            |at| name_at(at).is(name),
            |at| name_at(at).hash_with(hasher),
        ) {
            Entry::Vacant(entry) => drop(entry.insert(definitions.len() as u32)),
            Entry::Occupied(entry) => {
                let previous = definitions[*entry.get() as usize].offset as usize;
                let error = self.error_at(
                    written.offset(),
                    format_args!("redefinition of SSA value '%{}'", name.text),
                );
                return Err(error.with_note(self.note_at(previous, "previously defined here")));
            }
        }
        definitions.push(Definition { name, first, ty, count, offset });
        if forward.is_empty() { Ok(()) } else { self.replace_placeholders(written, first, count) }
    }

    fn replace_placeholders(
        &mut self,
        written: UnresolvedOperand<'s>,
        first: ValueId,
        count: u32,
    ) -> Result<()> {
        let (name, offset) = (written.name, written.offset());
        for index in 0..count {
            let Some(reference) = self.values.forward.remove(&(name, index)) else { continue };
            let (value, ty) = self.later_result(first, index)?;
            if reference.ty != ty {
                let error = self.error_at(
                    offset,
                    format_args!("definition of SSA value '%{name}#{index}' has type '{ty}'"),
                );
                let note = format!("previously used here with type '{}'", reference.ty);
                return Err(error.with_note(self.note_at(reference.offset, note)));
            }
            self.module.replace_all_uses(reference.placeholder, value)?;
            self.module.erase_placeholder(reference.placeholder)?;
        }
        Ok(())
    }

    /// Fails if any name has been used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        match self.values.forward.iter().min_by_key(|(_, reference)| reference.offset) {
            None => Ok(()),
            Some((&(name, index), reference)) => {
                let index = if index == 0 { String::new() } else { format!("#{index}") };
                Err(self.error_at(
                    reference.offset,
                    format_args!("use of undeclared SSA value name '%{name}{index}'"),
                ))
            }
        }
    }
}
