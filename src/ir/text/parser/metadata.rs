//! The `{-# … #-}` section, which holds resources.
//!
//! ```text
//! metadata ::= '{-#' (section (',' section)*)? '#-}'
//! section  ::= ('dialect_resources' | 'external_resources') ':' '{' groups? '}'
//! group    ::= name ':' '{' (key ':' value (',' key ':' value)*)? '}'
//! ```

use std::borrow::Cow;

use super::{Delimiter, OpParser, Parser, Result};
use crate::{Blob, ResourceGroup, ResourceValue};

impl OpParser<'_, '_> {
    /// Reads what follows `{-#`, and adds to `kept` what no attribute takes.
    pub(super) fn metadata(&mut self, kept: &mut Vec<ResourceGroup>) -> Result<()> {
        if !self.at("#-}") {
            self.list(Delimiter::None, |parser| {
                let external = parser.eat_keyword("external_resources");
                if !external && !parser.eat_keyword("dialect_resources") {
                    let unknown = parser
                        .peek_keyword()
                        .map(|key| format!("unknown key '{key}' in file metadata dictionary: "));
                    let error = parser.expected("'dialect_resources' or 'external_resources'");
                    return Err(error.with_prefix(unknown.unwrap_or_default()));
                }
                parser.expect(":")?;
                parser.list(Delimiter::Brace, |parser| parser.resource_group(external, kept))
            })?;
        }
        self.expect("#-}")
    }

    /// Builtin resources go to the attributes that name them. All others are kept as they are.
    fn resource_group(&mut self, external: bool, kept: &mut Vec<ResourceGroup>) -> Result<()> {
        let start = self.offset();
        let name = self.keyword()?;
        if !external {
            self.blame(start, self.dialect_for("resource", name))?;
        }
        self.expect(":")?;
        let mut entries = Vec::new();
        self.list(Delimiter::Brace, |parser| {
            let start = parser.offset();
            let key = parser.resource_key()?;
            parser.expect(":")?;
            if external || name != "builtin" {
                entries.push((key.into_owned(), parser.resource_value()?));
                return Ok(());
            }
            let blob = parser.blob(&key)?;
            let stored = parser.resource(&key).set_blob(blob);
            parser.blame(start, stored)
        })?;
        if !entries.is_empty() {
            kept.push(ResourceGroup { external, name: name.to_owned(), entries });
        }
        Ok(())
    }
}

impl<'s> Parser<'_, 's> {
    pub(super) fn resource_key(&mut self) -> Result<Cow<'s, [u8]>> {
        if !self.at("\"") && self.peek_keyword().is_none() {
            return Err(self.expected("identifier key for 'resource' entry"));
        }
        self.keyword_or_string()
    }

    fn resource_value(&mut self) -> Result<ResourceValue> {
        for (word, value) in [("true", true), ("false", false)] {
            if self.eat_keyword(word) {
                return Ok(ResourceValue::Bool(value));
            }
        }
        // Only its owner knows whether a string is a blob, and either way it prints the same.
        let before = self.lexer;
        if self.at("\"0x")
            && let Ok(blob) = self.blob(b"")
        {
            return Ok(ResourceValue::Blob(blob));
        }
        self.lexer = before;
        Ok(ResourceValue::String(self.string()?.into_owned()))
    }

    /// A hexadecimal string whose first four bytes are the alignment of the rest.
    fn blob(&mut self, key: &[u8]) -> Result<Blob> {
        let start = self.offset();
        let wanted = || format!("expected hex string blob for key '{}'", key.escape_ascii());
        let mut bytes = self.hex_string().map_err(|error| error.with_prefix(wanted() + ": "))?;
        let Some(&alignment) = bytes.first_chunk() else {
            return Err(self.error_at(start, wanted() + " to encode alignment in first 4 bytes"));
        };
        bytes.drain(..alignment.len());
        Ok(Blob { alignment: u32::from_le_bytes(alignment), bytes })
    }
}
