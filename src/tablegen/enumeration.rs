//! Enumerations, and sets of flags.

use serde::{Deserialize, Serialize};

use crate::parser::Parser;
use crate::{Attribute, Context, Diagnostic, Error, Printer, Result, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Enumeration {
    /// That of the signless integer that stores it.
    pub(super) width: u32,
    pub(super) cases: Vec<(String, u64)>,
    /// Set if a value is any set of cases.
    pub(super) flags: Option<Flags>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Flags {
    /// `|` or a comma, with the spaces that are printed around it.
    pub(super) separator: String,
    /// Whether a case that stands for several others is printed in their place.
    pub(super) prints_groups: bool,
    /// Whether several cases are written as one string.
    pub(super) is_quoted: bool,
}

impl Enumeration {
    /// The text of `value`, unless it has none.
    pub(super) fn text(&self, value: u64) -> Option<String> {
        let named = |wanted| {
            let is_wanted = |case: u64| case == wanted || self.stored_bits(case) == wanted;
            self.cases.iter().find(|case| is_wanted(case.1)).map(|case| case.0.clone())
        };
        let Some(flags) = self.flags.as_ref().filter(|_| value != 0) else { return named(value) };
        let groups =
            self.cases.iter().rev().filter(|it| flags.prints_groups && it.1.count_ones() > 1);
        let (mut names, mut left) = (Vec::new(), value);
        for (name, bits) in groups.chain(self.cases.iter().filter(|it| it.1.count_ones() == 1)) {
            if left & bits == *bits {
                names.push(&**name);
                left &= !bits;
            }
        }
        (left == 0).then(|| names.join(&flags.separator))
    }

    /// The value that `attribute` stores, if it is an integer of the right width.
    pub(super) fn value_of(&self, attribute: Attribute<'_>) -> Option<u64> {
        attribute.ty()?.signless_width().filter(|&it| it == self.width && it > 0)?;
        Some(self.stored_bits(attribute.as_integer()?.low_bits()))
    }

    /// A negative case has its sign in all 64 bits.
    fn stored_bits(&self, value: u64) -> u64 {
        value & u64::MAX.unbounded_shr(64u32.saturating_sub(self.width))
    }

    fn attribute<'c>(&self, context: &'c Context, value: u64) -> Result<Attribute<'c>> {
        Attribute::wrapping_integer(Type::integer(context, self.width)?, value as i64)
    }

    /// The integer for `values` together. Only flags may be several.
    pub(super) fn union<'c>(&self, context: &'c Context, values: &[u64]) -> Result<Attribute<'c>> {
        let value = values.iter().fold(0, |all, value| all | value);
        if self.text(value).is_none() || self.flags.is_none() && values.len() != 1 {
            return Err(Error::new(self.expectation()));
        }
        self.attribute(context, value)
    }

    /// Reads a value, if a case is next.
    pub(super) fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
    ) -> Result<Option<Attribute<'c>>, Diagnostic> {
        let find = |text: &[u8]| self.cases.iter().find(|it| it.0.as_bytes() == text.trim_ascii());
        if !parser.at("\"") && parser.peek_keyword().and_then(|it| find(it.as_bytes())).is_none() {
            return Ok(None);
        }
        let separator = self.flags.as_ref().map(|flags| flags.separator.trim());
        let is_separator = |byte: &u8| separator.is_some_and(|it| it.as_bytes() == [*byte]);
        let mut value = 0;
        loop {
            let (start, text) = (parser.offset(), parser.keyword_or_string()?);
            for name in text.split(is_separator) {
                let Some((_, bits)) = find(name) else {
                    return Err(parser.error_at(start, self.expectation()));
                };
                value |= bits;
            }
            let unquoted =
                separator.filter(|_| self.flags.as_ref().is_some_and(|it| !it.is_quoted));
            if !unquoted.is_some_and(|separator| parser.eat(separator)) {
                return Ok(Some(self.attribute(parser.context(), value)?));
            }
        }
    }

    pub(super) fn expectation(&self) -> String {
        let names: Vec<_> = self.cases.iter().map(|case| &*case.0).collect();
        format!("expected one of: {}", names.join(", "))
    }

    pub(super) fn print<'c>(&self, attribute: Attribute<'c>, printer: &mut Printer<'_, 'c>) {
        let text = self.value_of(attribute).and_then(|value| self.text(value)).unwrap_or_default();
        match self.flags.as_ref().filter(|flags| !flags.is_quoted) {
            None => printer.keyword_or_string(text),
            Some(Flags { separator, .. }) => {
                for (index, name) in text.split(&**separator).enumerate() {
                    printer.text(if index == 0 { "" } else { separator });
                    printer.keyword_or_string(name);
                }
            }
        }
    }
}
