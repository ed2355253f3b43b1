//! Builtin attributes, except for numbers, elements, affine structures and locations.

use smallvec::SmallVec;

use super::{Delimiter, Parser, Result, memo};
use crate::{Attribute, AttributeKind, DYNAMIC, Dictionary, NamedAttribute, StringAttr, Type};

impl<'c> Parser<'c, '_> {
    /// Parses an attribute.
    #[inline]
    pub fn attribute(&mut self) -> Result<Attribute<'c>> {
        self.optional_attribute()?.ok_or_else(|| self.expected("attribute value"))
    }

    /// Parses an attribute if one is next.
    #[inline]
    pub fn optional_attribute(&mut self) -> Result<Option<Attribute<'c>>> {
        self.attribute_with_type(None)
    }

    /// Parses an attribute whose type is known, and so is not written after it: `7` for `7 : i32`.
    pub fn attribute_of_type(&mut self, ty: Type<'c>) -> Result<Attribute<'c>> {
        self.attribute_with_type(Some(ty))?.ok_or_else(|| self.expected("attribute value"))
    }

    fn attribute_with_type(&mut self, ty: Option<Type<'c>>) -> Result<Option<Attribute<'c>>> {
        let start = self.offset();
        let parsed = match self.lexer.peek() {
            b'-' if self.at("->") => return Ok(None),
            b'0'..=b'9' | b'-' => self.number_attribute(ty),
            b'"' => self.string_attribute(ty),
            b'#' => self.dialect_attribute(ty),
            b'@' => self.symbol_reference(),
            b'[' => self.array(),
            b'{' => self.dictionary().map(Attribute::from),
            _ => match self.keyword_attribute(ty).transpose() {
                Some(parsed) => parsed,
                None => return Ok(None),
            },
        };
        self.blame(start, parsed).map(Some)
    }

    fn keyword_attribute(&mut self, ty: Option<Type<'c>>) -> Result<Option<Attribute<'c>>> {
        let word = self.lexer.peek_word();
        let rule: fn(&mut Self, Option<Type<'c>>) -> Result<Attribute<'c>> = match word {
            "true" => |parser, _| Ok(Attribute::bool(parser.context, true)),
            "false" => |parser, _| Ok(Attribute::bool(parser.context, false)),
            "unit" => |parser, _| Ok(Attribute::unit(parser.context)),
            "affine_map" => {
                |parser, _| parser.in_angles_of([" in affine map"; 2], Self::affine_map)
            }
            "affine_set" => {
                |parser, _| parser.in_angles_of([" in integer set"; 2], Self::integer_set)
            }
            "array" => |parser, _| {
                parser.in_angles_of(
                    [" after 'array'", " to close an array attribute"],
                    Self::dense_array,
                )
            },
            "strided" => |parser, _| parser.in_angles_of([" after 'strided'", ""], Self::strided),
            "dense" => Self::dense,
            "dense_resource" => Self::dense_resource,
            "sparse" => Self::sparse,
            "distinct" => Self::distinct,
            "loc" => return Ok(Some(self.location()?.to_attribute())),
            _ => return Ok(self.optional_type()?.map(Attribute::from_type).transpose()?),
        };
        self.lexer.skip(word);
        self.nested(|parser| rule(parser, ty)).map(Some)
    }

    /// The type that is `known`, or else the one after a colon, if there is one.
    #[inline]
    pub(super) fn attribute_type(&mut self, known: Option<Type<'c>>) -> Result<Option<Type<'c>>> {
        if known.is_some() { Ok(known) } else { self.optional_colon_type() }
    }

    fn string_attribute(&mut self, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        let text = self.string()?;
        Ok(match self.attribute_type(ty)? {
            Some(ty) => Attribute::typed_string(text, ty)?,
            None => Attribute::string(self.context, text),
        })
    }

    fn array(&mut self) -> Result<Attribute<'c>> {
        let mut elements = SmallVec::<[_; 8]>::new();
        self.nested(|parser| {
            parser
                .list(Delimiter::Square, |parser| parser.attribute().map(|one| elements.push(one)))
        })?;
        Ok(Attribute::array(self.context, &elements)?)
    }

    /// Parses `{name = value, flag, …}`.
    #[inline]
    pub fn dictionary(&mut self) -> Result<Dictionary<'c>> {
        self.memoized(
            |parser| &mut parser.known_dictionaries,
            memo::through_brace,
            Self::new_dictionary,
        )
    }

    fn new_dictionary(&mut self) -> Result<Dictionary<'c>> {
        let start = self.offset();
        let mut entries = SmallVec::<[_; 4]>::new();
        self.nested(|parser| {
            parser.list_in(Delimiter::Brace, " in attribute dictionary", |parser| {
                let name = parser.attribute_name()?;
                let value = match parser.eat("=") {
                    true => parser.attribute()?,
                    false => Attribute::unit(parser.context),
                };
                entries.push(NamedAttribute { name, value });
                Ok(())
            })
        })?;
        self.blame(start, Dictionary::new(self.context, &entries))
    }

    /// A name such as `gpu.kernel` loads its dialect, if that is registered.
    fn attribute_name(&mut self) -> Result<StringAttr<'c>> {
        let start = self.offset();
        if !self.at("\"") && self.peek_keyword().is_none() {
            return Err(self.expected("attribute name"));
        }
        let name = self.keyword_or_string()?;
        if let Some(dot) = name.iter().position(|&byte| byte == b'.')
            && let Ok(namespace) = str::from_utf8(&name[..dot])
        {
            self.blame(start, self.context.find_dialect(namespace))?;
        }
        Ok(StringAttr::new(self.context, name))
    }

    /// Parses a [dictionary](Self::dictionary) if one is next, and adds its entries.
    #[inline]
    pub fn optional_attribute_dictionary(
        &mut self,
        entries: &mut impl Extend<NamedAttribute<'c>>,
    ) -> Result<()> {
        if self.at("{") {
            entries.extend(self.dictionary()?.entries().iter().copied());
        }
        Ok(())
    }

    /// Parses `attributes {…}` if that keyword is next, and adds its entries.
    pub fn optional_attribute_dictionary_with_keyword(
        &mut self,
        entries: &mut impl Extend<NamedAttribute<'c>>,
    ) -> Result<()> {
        if self.eat_keyword("attributes") {
            entries.extend(self.dictionary()?.entries().iter().copied());
        }
        Ok(())
    }

    /// Parses `@name` or `@"name"` if one is next.
    pub fn optional_symbol_name(&mut self) -> Result<Option<StringAttr<'c>>> {
        if !self.at("@") {
            return Ok(None);
        }
        let start = self.offset() + 1;
        let (name, end) = match self.lexer.word_at(start) {
            "" if self.lexer.byte(start) == b'"' => self.string_at(start)?,
            "" => return Err(self.error("@ identifier expected to start with letter or '_'")),
            word => (word.as_bytes().into(), start + word.len()),
        };
        self.lexer.advance_to(end);
        Ok(Some(StringAttr::new(self.context, name)))
    }

    /// Parses `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<StringAttr<'c>> {
        self.optional_symbol_name()?
            .ok_or_else(|| self.expected("valid '@'-identifier for symbol name"))
    }

    /// `symbol-name ('::' symbol-name)*`
    fn symbol_reference(&mut self) -> Result<Attribute<'c>> {
        let root = self.symbol_name()?;
        let mut nested = Vec::new();
        while self.eat("::") {
            nested.push(
                self.optional_symbol_name()?
                    .ok_or_else(|| self.expected("nested symbol reference identifier"))?,
            );
        }
        Ok(Attribute::symbol_ref(root, &nested)?)
    }

    /// `'[' strides ']' (',' 'offset' ':' offset)?`
    fn strided(&mut self) -> Result<Attribute<'c>> {
        let number = |parser: &mut Self| {
            if parser.eat("?") {
                Ok(DYNAMIC)
            } else {
                parser.integer_as("a 64-bit signed integer or '?'")
            }
        };
        let mut strides = SmallVec::<[i64; 6]>::new();
        self.list(Delimiter::Square, |parser| number(parser).map(|stride| strides.push(stride)))?;
        let mut offset = 0;
        if self.eat(",") {
            if !self.eat_keyword("offset") {
                return Err(self.expected("'offset' after comma"));
            }
            self.expect_in(":", " after 'offset'")?;
            offset = number(self)?;
        }
        Ok(Attribute::strided(self.context, offset, &strides))
    }

    /// `'[' number ']' '<' attribute? '>'`
    fn distinct(&mut self, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        let start = self.offset();
        self.expect_in("[", " after 'distinct'")?;
        let number = self.integer_as("distinct ID")?;
        self.expect_in("]", " to close distinct ID")?;
        let places = [" after distinct ID", " to close distinct attribute"];
        let referenced = self.in_angles_of(places, |parser| parser.attribute_with_type(ty))?;
        let referenced = referenced.unwrap_or_else(|| Attribute::unit(self.context));
        let Some(&known) = self.distinct.get(&number) else {
            let distinct = Attribute::distinct(referenced)?;
            self.distinct.insert(number, distinct);
            return Ok(distinct);
        };
        match known.kind() {
            AttributeKind::Distinct { referenced: before, .. } if before != referenced => {
                let message =
                    format!("referenced attribute does not match previous definition: {before}");
                Err(self.error_at(start, message))
            }
            _ => Ok(known),
        }
    }
}
