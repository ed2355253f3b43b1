//! What starts with `!` or `#`: aliases, and the types and attributes of dialects.
//!
//! ```text
//! alias   ::= sigil name                      (with no dot in the name)
//! pretty  ::= sigil dialect '.' mnemonic ('<' … '>')?
//! verbose ::= sigil dialect '<' body '>'
//! ```

mod opaque;
mod stripped;

use std::ops::Range;

use smallvec::SmallVec;

use super::{Delimiter, Parser, Result};
use crate::core::suggest::did_you_mean;
use crate::{Attribute, AttributeName, Diagnostic, LoadedDialect, StringAttr, Type, TypeName};

/// Reads a dialect's type. Attach it to the type's name, or to the dialect for all its types.
///
/// Without it, a type's parameters are read as `<attribute, …>`. A function of the right signature
/// is a model. The result must depend on the text alone, since repeated texts are parsed once.
///
/// ```
/// use dialect_registry::parser::{ParseType, Parser};
/// use dialect_registry::*;
///
/// /// `!toy.ptr<to i32>`
/// fn pointer<'c>(parser: &mut Parser<'c, '_>, name: TypeName<'c>) -> Result<Type<'c>, Diagnostic> {
///     let pointee = parser.in_angles(|parser| parser.expect_keyword("to").and_then(|()| parser.ty()))?;
///     Ok(Type::dialect(name, &[Attribute::from_type(pointee)?])?)
/// }
///
/// let context = Context::new();
/// context.load_definition(&DialectDefinition::dynamic("toy", |toy| {
///     toy.ty("toy.ptr").attach::<dyn ParseType>(pointer);
///     Ok(())
/// }))?;
/// let parsed = parse_type(&context, "!toy.ptr<to i32>")?;
/// assert_eq!(parsed.parameters_of("toy.ptr").unwrap()[0].as_type(), Some(Type::i32(&context)));
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait ParseType: Send + Sync {
    /// Reads what follows the mnemonic, angle brackets included. The parser ends where the type
    /// does.
    fn parse<'c>(&self, parser: &mut Parser<'c, '_>, name: TypeName<'c>) -> Result<Type<'c>>;
}
crate::interface!(dyn ParseType);

impl<F> ParseType for F
where
    F: for<'c> Fn(&mut Parser<'c, '_>, TypeName<'c>) -> Result<Type<'c>> + Send + Sync,
{
    fn parse<'c>(&self, parser: &mut Parser<'c, '_>, name: TypeName<'c>) -> Result<Type<'c>> {
        self(parser, name)
    }
}

/// Reads a dialect's attribute, as [`ParseType`] reads a type.
pub trait ParseAttribute: Send + Sync {
    /// Reads what follows the mnemonic. `ty` is the type after the attribute's colon, if any.
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        ty: Option<Type<'c>>,
    ) -> Result<Attribute<'c>>;
}
crate::interface!(dyn ParseAttribute);

impl<F> ParseAttribute for F
where
    F: for<'c> Fn(
            &mut Parser<'c, '_>,
            AttributeName<'c>,
            Option<Type<'c>>,
        ) -> Result<Attribute<'c>>
        + Send
        + Sync,
{
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        ty: Option<Type<'c>>,
    ) -> Result<Attribute<'c>> {
        self(parser, name, ty)
    }
}

/// Where the parts of a dialect's type or attribute are.
struct Spelling<'s> {
    namespace: &'s str,
    /// The mnemonic and all that follows it.
    body: Range<usize>,
    end: usize,
}

impl<'c, 's> Parser<'c, 's> {
    /// The name after the sigil at `start`, if it has the form of an alias.
    #[inline]
    pub(super) fn alias_at(&self, start: usize) -> Option<&'s str> {
        let name = self.lexer.suffix_at(start);
        let has_body = self.lexer.byte(start + 1 + name.len()) == b'<';
        (!name.is_empty() && !has_body && !name.contains('.')).then_some(name)
    }

    fn use_alias<T: Copy>(&self, name: &str, aliases: &foldhash::HashMap<&str, T>) -> Result<T> {
        aliases.get(name).copied().ok_or_else(|| {
            // An opaque body can provoke this error over and over, so it must stay cheap.
            let hint = if aliases.len() <= 1000 {
                did_you_mean(name, aliases.keys())
            } else {
                String::new()
            };
            self.error(format_args!("undefined symbol alias id '{name}'{hint}"))
        })
    }

    fn spelling(&self) -> Result<Spelling<'s>> {
        let name = self.lexer.suffix_at(self.offset());
        if name.is_empty() {
            return Err(
                self.error("invalid identifier: expected the name of an alias or a dialect")
            );
        }
        let (start, name_end) = (self.offset() + 1, self.offset() + 1 + name.len());
        let end =
            if self.lexer.byte(name_end) == b'<' { self.brackets_end(name_end)? } else { name_end };
        Ok(match name.split_once('.') {
            Some((namespace, _)) => {
                Spelling { namespace, body: start + namespace.len() + 1..end, end }
            }
            None => Spelling { namespace: name, body: name_end + 1..end - 1, end },
        })
    }

    pub(super) fn dialect_type(&mut self) -> Result<Type<'c>> {
        let start = self.offset();
        if let Some(alias) = self.alias_at(start) {
            let ty = self.use_alias(alias, &self.type_aliases)?;
            self.expansion.has_large_alias |= ty.is_large();
            self.lexer.advance_to(start + 1 + alias.len());
            return Ok(ty);
        }
        let spelling = self.spelling()?;
        let length = spelling.end - start;
        let parsed = self.memoized(
            |parser| &mut parser.known_types,
            |text| (length <= text.len()).then_some(length),
            |parser| parser.in_body(&spelling, |parser| parser.type_body(spelling.namespace)),
        );
        self.blame(start, parsed)
    }

    fn type_body(&mut self, namespace: &str) -> Result<Type<'c>> {
        if let Some(dialect) = self.dialect_for("type", namespace)? {
            let name = self.context.type_name(&format!("{namespace}.{}", self.lexer.peek_word()));
            if name.is_registered()? || !dialect.allows_unknown_types() {
                self.optional_keyword();
                return match name
                    .interface::<dyn ParseType>()?
                    .or(dialect.interface::<dyn ParseType>()?)
                {
                    Some(hook) => hook.parse(self, name),
                    None => Ok(Type::dialect(name, &self.parameters(name.is_registered()?)?)?),
                };
            }
        }
        let (body, mentions) = self.opaque_body();
        Ok(Type::from_opaque_text(StringAttr::new(self.context, namespace), &body, &mentions)?)
    }

    pub(super) fn dialect_attribute(&mut self, known: Option<Type<'c>>) -> Result<Attribute<'c>> {
        let start = self.offset();
        if let Some(alias) = self.alias_at(start) {
            let attribute = self.use_alias(alias, &self.attribute_aliases)?;
            self.expansion.has_large_alias |= attribute.is_large();
            self.lexer.advance_to(start + 1 + alias.len());
            return Ok(attribute);
        }
        let spelling = self.spelling()?;
        self.lexer.advance_to(spelling.end);
        let ty = self.attribute_type(known)?;
        let after = self.lexer;
        let parsed =
            self.in_body(&spelling, |parser| parser.attribute_body(spelling.namespace, ty))?;
        self.lexer = after;
        Ok(parsed)
    }

    fn attribute_body(&mut self, namespace: &str, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        if let Some(dialect) = self.dialect_for("attribute", namespace)? {
            let name =
                self.context.attribute_name(&format!("{namespace}.{}", self.lexer.peek_word()));
            if name.is_registered()? || !dialect.allows_unknown_attributes() {
                self.optional_keyword();
                return match name
                    .interface::<dyn ParseAttribute>()?
                    .or(dialect.interface::<dyn ParseAttribute>()?)
                {
                    Some(hook) => hook.parse(self, name, ty),
                    None => {
                        Ok(Attribute::dialect(name, &self.parameters(name.is_registered()?)?, ty)?)
                    }
                };
            }
        }
        let (body, mentions) = self.opaque_body();
        Ok(Attribute::from_opaque_text(
            StringAttr::new(self.context, namespace),
            &body,
            &mentions,
            ty,
        )?)
    }

    /// Runs `rule` on the body alone, which it must consume, and then moves past the spelling.
    fn in_body<T>(
        &mut self,
        spelling: &Spelling<'_>,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let whole = self.lexer.narrow(spelling.body.start, spelling.body.end);
        let parsed = self.nested(rule)?;
        if !self.lexer.at_end() {
            return Err(self.expected("the end of the type or attribute"));
        }
        self.lexer = whole;
        self.lexer.advance_to(spelling.end);
        Ok(parsed)
    }

    /// `('<' attributes? '>')?`. For a name that is not `declared` the name is the error to
    /// report, so its parameters are left unread.
    pub(crate) fn parameters(&mut self, declared: bool) -> Result<SmallVec<[Attribute<'c>; 4]>> {
        let mut parameters = SmallVec::new();
        if declared {
            self.list(Delimiter::OptionalAngle, |parser| {
                parser.attribute().map(|one| parameters.push(one))
            })?;
        }
        Ok(parameters)
    }

    /// Loads the dialect of a type or attribute. `None` means that it is unknown, and may be.
    pub(super) fn dialect_for(
        &self,
        what: &str,
        namespace: &str,
    ) -> Result<Option<LoadedDialect<'c>>> {
        match self.context.find_dialect(namespace)? {
            None if !self.context.allows_unregistered_dialects() => {
                Err(self.unregistered_dialect(format_args!("{what} created with"), namespace))
            }
            dialect => Ok(dialect),
        }
    }

    #[cold]
    pub(super) fn unregistered_dialect(
        &self,
        subject: impl std::fmt::Display,
        namespace: &str,
    ) -> Diagnostic {
        let hint = did_you_mean(namespace, self.context.available_dialects());
        Diagnostic::error(format_args!(
            "{subject} unregistered dialect '{}'{hint}. If this is intended, allow unregistered \
             dialects on the context, or use -allow-unregistered-dialect",
            namespace.escape_debug()
        ))
    }
}
