//! `dense<…>` and `sparse<…>` of another dialect's type.
//!
//! Only that dialect knows the shape and the type of the elements, so the literal is checked for
//! its syntax and kept as text.

use super::{Delimiter, Parser, Result};
use crate::{Attribute, Printer, Type};

impl<'c> Parser<'c, '_> {
    /// `'<' (literal (',' literal)*)? '>'`, which follows `keyword`.
    pub(super) fn foreign_elements(
        &mut self,
        keyword: &str,
        ty: Type<'c>,
    ) -> Result<Attribute<'c>> {
        let mut text = Printer::default();
        text.text(keyword);
        self.copy_list(Delimiter::Angle, ["<", ", ", ">"], &mut text)?;
        Ok(Attribute::foreign_elements(&text.into_bytes(), ty)?)
    }

    fn copy_list(
        &mut self,
        delimiter: Delimiter,
        [open, comma, close]: [&str; 3],
        text: &mut Printer,
    ) -> Result<()> {
        text.text(open);
        let mut separator = "";
        self.list(delimiter, |parser| {
            text.text(std::mem::replace(&mut separator, comma));
            parser.copy_literal(text)
        })?;
        text.text(close);
        Ok(())
    }

    /// `literal ::= number | boolean | string | '(' literals ')' | '[' literals? ']'`
    fn copy_literal(&mut self, text: &mut Printer) -> Result<()> {
        match self.lexer.peek() {
            b'[' => {
                return self
                    .nested(|parser| parser.copy_list(Delimiter::Square, ["[", ", ", "]"], text));
            }
            b'(' => {
                return self
                    .nested(|parser| parser.copy_list(Delimiter::Paren, ["(", ",", ")"], text));
            }
            b'"' => text.string(self.string()?),
            _ if self.eat_keyword("true") => text.text("true"),
            _ if self.eat_keyword("false") => text.text("false"),
            _ => {
                text.text(if self.eat("-") { "-" } else { "" });
                let start = self.offset();
                self.lexer
                    .number()
                    .ok_or_else(|| self.expected("element literal of primitive type"))?;
                text.text(self.lexer.ascii(start, self.lexer.previous_end()));
            }
        }
        Ok(())
    }
}
