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

use super::{Delimiter, OpParser, Result};
use crate::{Diagnostic, Type, ValueId};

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

/// A name, which stands for `count` of the values from `first` on.
struct Definition<'s> {
    name: &'s str,
    hash: u64,
    offset: u32,
    first: u32,
    count: u32,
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
    definitions: Vec<Definition<'s>>,
    values: Vec<(ValueId, Type<'c>)>,
    forward: HashMap<(&'s str, u32), ForwardReference<'c>>,
}

impl<'s> ValueNames<'_, 's> {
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
        for (index, definition) in self.definitions.drain(mark..).enumerate().rev() {
            if let Ok(entry) = self.by_name.find_entry(definition.hash, |&at| at as usize == mark + index) {
                entry.remove();
            }
            self.values.truncate(definition.first as usize);
        }
    }

    #[inline]
    fn find(&self, name: &str) -> Option<&Definition<'s>> {
        let hash = self.hasher.hash_one(name);
        let found = self.by_name.find(hash, |&at| self.definitions[at as usize].name == name)?;
        Some(&self.definitions[*found as usize])
    }

    /// Where `name` has been used ahead of its definition, if it has.
    pub(super) fn forward_use(&self, name: &'s str) -> Option<usize> {
        self.forward.get(&(name, 0)).map(|reference| reference.offset)
    }
}

impl<'c, 's> OpParser<'c, 's> {
    /// Parses `%name`, where a value is being defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<UnresolvedOperand<'s>> {
        let offset = self.offset();
        let name = if self.at("%") { self.lexer.suffix_at(offset) } else { "" };
        if name.is_empty() {
            return Err(self.expected("SSA operand"));
        }
        self.lexer.advance_to(offset + 1 + name.len());
        Ok(UnresolvedOperand { name, index: 0, offset: offset as u32 })
    }

    /// Parses `%name` or `%name#index`.
    #[inline]
    pub fn operand(&mut self) -> Result<UnresolvedOperand<'s>> {
        let mut operand = self.value_name()?;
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
        if operand.index >= definition.count {
            return Err(self.error_at(operand.offset(), "reference to invalid result number"));
        }
        match self.values.values[(definition.first + operand.index) as usize] {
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
            let message =
                format!("number of operands and types do not match: got {operands} operands and {types} types");
            return Err(self.error_at(self.lexer.previous_end(), message));
        }
        for (&operand, &ty) in operands.iter().zip(types) {
            values.extend([self.resolve(operand, ty)?]);
        }
        Ok(())
    }

    #[cold]
    fn wrong_type(&self, operand: UnresolvedOperand<'_>, ty: Type<'c>, known: Type<'c>, prior: usize) -> Diagnostic {
        let name = operand.name;
        let message = format!("use of value '%{name}' expects different type than prior uses: '{ty}' vs '{known}'");
        self.error_at(operand.offset(), message).with_note(self.note_at(prior, "prior use here"))
    }

    fn forward_reference(&mut self, operand: UnresolvedOperand<'s>, ty: Type<'c>) -> Result<ValueId> {
        let key = (operand.name, operand.index);
        match self.values.forward.get(&key) {
            Some(known) if known.ty == ty => Ok(known.placeholder),
            Some(known) => Err(self.wrong_type(operand, ty, known.ty, known.offset)),
            None => {
                let nowhere = crate::Location::file(self.file, 0, 0);
                let placeholder = self.module.create_placeholder(ty, nowhere)?;
                self.values.forward.insert(key, ForwardReference { placeholder, ty, offset: operand.offset() });
                Ok(placeholder)
            }
        }
    }

    /// Gives a name to `values`.
    #[inline]
    pub(super) fn define(
        &mut self,
        UnresolvedOperand { name, offset, .. }: UnresolvedOperand<'s>,
        values: impl ExactSizeIterator<Item = (ValueId, Type<'c>)>,
    ) -> Result<()> {
        let names = &mut self.values;
        let (hash, definitions) = (names.hasher.hash_one(name), &mut names.definitions);
        let is_same = |&at: &u32| definitions[at as usize].name == name;
        match names.by_name.entry(hash, is_same, |&at| definitions[at as usize].hash) {
            Entry::Vacant(entry) => drop(entry.insert(definitions.len() as u32)),
            Entry::Occupied(entry) => {
                let previous = definitions[*entry.get() as usize].offset as usize;
                let error = self.error_at(offset as usize, format_args!("redefinition of SSA value '%{name}'"));
                return Err(error.with_note(self.note_at(previous, "previously defined here")));
            }
        }
        let first = names.values.len();
        definitions.push(Definition { name, hash, offset, first: first as u32, count: values.len() as u32 });
        names.values.extend(values);
        if names.forward.is_empty() { Ok(()) } else { self.replace_placeholders(name, offset as usize, first) }
    }

    fn replace_placeholders(&mut self, name: &'s str, offset: usize, first: usize) -> Result<()> {
        for (index, &(value, ty)) in (0..).zip(&self.values.values[first..]) {
            let Some(reference) = self.values.forward.remove(&(name, index)) else { continue };
            if reference.ty != ty {
                let error =
                    self.error_at(offset, format_args!("definition of SSA value '%{name}#{index}' has type '{ty}'"));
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
                Err(self.error_at(reference.offset, format_args!("use of undeclared SSA value name '%{name}{index}'")))
            }
        }
    }
}
