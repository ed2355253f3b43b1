//! A dialect's type or attribute without its name, where the reader knows which one comes.

use super::{ParseAttribute, ParseType};
use crate::parser::{Parser, Result};
use crate::{Attribute, Mention, StringAttr, Type};

impl<'c> Parser<'c, '_> {
    /// What [`Printer::stripped_attribute`](crate::Printer::stripped_attribute) writes for the
    /// attribute called `name`, or any attribute that starts with `#`.
    pub fn stripped_attribute(&mut self, name: &str) -> Result<Attribute<'c>> {
        if self.at("#") {
            return self.attribute();
        }
        let (start, name) = (self.offset(), self.context.attribute_name(name));
        let parsed = match name.interface::<dyn ParseAttribute>()? {
            Some(hook) => self.nested(|parser| hook.parse(parser, name, None)),
            None if name.is_registered()? => {
                Ok(Attribute::dialect(name, &self.parameters(true)?, None)?)
            }
            None => {
                let (dialect, body, mentions) = self.stripped_text(name.as_str())?;
                Ok(Attribute::from_opaque_text(dialect, &body, &mentions, None)?)
            }
        };
        self.blame(start, parsed)
    }

    /// Like [`stripped_attribute`](Self::stripped_attribute), for a type.
    pub fn stripped_type(&mut self, name: &str) -> Result<Type<'c>> {
        if self.at("!") {
            return self.ty();
        }
        let (start, name) = (self.offset(), self.context.type_name(name));
        let parsed = match name.interface::<dyn ParseType>()? {
            Some(hook) => self.nested(|parser| hook.parse(parser, name)),
            None if name.is_registered()? => Ok(Type::dialect(name, &self.parameters(true)?)?),
            None => {
                let (dialect, body, mentions) = self.stripped_text(name.as_str())?;
                Ok(Type::from_opaque_text(dialect, &body, &mentions)?)
            }
        };
        self.blame(start, parsed)
    }

    /// Reads the `<…>` of the attribute called `name` with `rule`, or as opaque text if that fails.
    #[cfg(feature = "tablegen-hooks")]
    pub(crate) fn attribute_or_text(
        &mut self,
        name: &str,
        ty: Option<Type<'c>>,
        rule: impl FnOnce(&mut Self) -> Result<Attribute<'c>>,
    ) -> Result<Attribute<'c>> {
        let start = self.lexer;
        rule(self).or_else(|_| {
            self.lexer = start;
            let (dialect, body, mentions) = self.stripped_text(name)?;
            Ok(Attribute::from_opaque_text(dialect, &body, &mentions, ty)?)
        })
    }

    /// Reads `<…>`, and gives what it would be as the opaque text of something called `name`.
    fn stripped_text(&mut self, name: &str) -> Result<(StringAttr<'c>, Vec<u8>, Vec<Mention<'c>>)> {
        if !self.at("<") {
            return Err(self.expected(format_args!("'{name}' in full, or its parameters in <…>")));
        }
        let (namespace, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        let end = self.brackets_end(self.offset())?;
        let whole = self.lexer.narrow(self.offset(), end);
        let (body, mut mentions) = self.opaque_body();
        self.lexer = whole;
        self.lexer.advance_to(end);
        for mention in &mut mentions {
            (mention.start, mention.end) =
                (mention.start + mnemonic.len(), mention.end + mnemonic.len());
        }
        let body = [mnemonic.as_bytes(), &body].concat();
        Ok((StringAttr::new(self.context, namespace), body, mentions))
    }
}
