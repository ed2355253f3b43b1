//! Locations.

use smallvec::SmallVec;

use super::{Delimiter, Parser, Result};
use crate::{Location, LocationKind, StringAttr};

/// The `loc(…)` after an operation or argument. It may name an alias that is defined further down
/// the file, so it is not a [`Location`] yet.
#[derive(Clone, Copy, Debug)]
pub struct WrittenLocation<'c>(pub(super) Written<'c>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Written<'c> {
    Known(Location<'c>),
    /// The offset of the alias's `#`.
    Deferred(usize),
}

impl<'c> Parser<'c, '_> {
    /// Parses `loc(…)`.
    pub fn location(&mut self) -> Result<Location<'c>> {
        self.expect_keyword("loc")?;
        self.expect_in("(", " in inline location")?;
        let location = self.location_body()?;
        self.expect_in(")", " in inline location").map(|()| location)
    }

    /// Parses `loc(…)` if it is next, allowing an alias that is not defined yet.
    #[inline]
    pub fn optional_location(&mut self) -> Result<Option<WrittenLocation<'c>>> {
        self.eat_keyword("loc").then(|| self.written_location().map(WrittenLocation)).transpose()
    }

    fn written_location(&mut self) -> Result<Written<'c>> {
        self.expect_in("(", " in location")?;
        let start = self.offset();
        let written = match self.at("#").then(|| self.alias_at(start)).flatten() {
            Some(alias) if !self.attribute_aliases.contains_key(alias) => {
                self.lexer.advance_to(start + 1 + alias.len());
                Written::Deferred(start)
            }
            _ => Written::Known(self.location_body()?),
        };
        self.expect_in(")", " in location").map(|()| written)
    }

    /// What a [`Written::Deferred`] stands for, once the whole file has been read.
    pub(super) fn deferred_location(&self, start: usize) -> Result<Location<'c>> {
        let alias = self.lexer.suffix_at(start);
        let Some(attribute) = self.attribute_aliases.get(alias) else {
            return Err(self.error_at(
                start,
                format_args!("operation location alias was never defined: '#{alias}'"),
            ));
        };
        let wrong =
            || self.error_at(start, format_args!("expected location, but found '{attribute}'"));
        attribute.as_location().ok_or_else(wrong)
    }

    fn location_body(&mut self) -> Result<Location<'c>> {
        let start = self.offset();
        let parsed = self.nested(|parser| {
            if parser.at("\"") {
                parser.file_or_name_location()
            } else if parser.at("#") {
                let attribute = parser.attribute()?;
                let wrong = || {
                    parser.error_at(
                        start,
                        format_args!("expected location attribute, but got {attribute}"),
                    )
                };
                attribute.as_location().ok_or_else(wrong)
            } else if parser.eat_keyword("unknown") {
                Ok(Location::unknown(parser.context))
            } else if parser.eat_keyword("callsite") {
                parser.call_site_location()
            } else if parser.eat_keyword("fused") {
                parser.fused_location()
            } else {
                Err(parser.expected("location instance"))
            }
        });
        self.blame(start, parsed)
    }

    /// `string (':' file-range | '(' location ')')?`
    fn file_or_name_location(&mut self) -> Result<Location<'c>> {
        let name = StringAttr::new(self.context, self.string()?);
        if self.eat(":") {
            return self.file_range(name);
        }
        let mut child = Location::unknown(self.context);
        if self.eat("(") {
            child = self.location_body()?;
            self.expect_in(")", " after child location of NameLoc")?;
        }
        Ok(Location::named(name, child)?)
    }

    /// `line (':' column ('to' line? ':' column)?)?`
    fn file_range(&mut self, file: StringAttr<'c>) -> Result<Location<'c>> {
        let line = self.integer_as("integer line number in FileLineColRange")?;
        if !self.eat(":") {
            return Ok(Location::file(file, line, 0));
        }
        let column = self.integer_as("integer column number in FileLineColRange")?;
        if !self.eat_keyword("to") {
            return Ok(Location::file(file, line, column));
        }
        let end_line = self.optional_integer()?.unwrap_or(line);
        if !self.eat(":") {
            return Err(self.expected("either integer or `:` post `to` in FileLineColRange"));
        }
        Ok(Location::range(file, (line, column), (end_line, self.integer()?)))
    }

    /// `'(' location 'at' location ')'`. Call sites directly inside it are read in a loop, so a
    /// stack of calls may have any number of frames.
    fn call_site_location(&mut self) -> Result<Location<'c>> {
        // The callee of each open call site, once it has been read.
        let mut open = Vec::new();
        loop {
            self.expect_in("(", " in callsite location")?;
            open.push(None);
            while !self.eat_keyword("callsite") {
                let mut location = self.location_body()?;
                while let Some(callee) = open.pop_if(|callee| callee.is_some()).flatten() {
                    self.expect_in(")", " in callsite location")?;
                    location = Location::call_site(callee, location)?;
                }
                let Some(callee) = open.last_mut() else { return Ok(location) };
                *callee = Some(location);
                if !self.eat_keyword("at") {
                    return Err(self.expected("'at' in callsite location"));
                }
            }
        }
    }

    /// `('<' attribute '>')? '[' locations? ']'`
    fn fused_location(&mut self) -> Result<Location<'c>> {
        let metadata = self
            .at("<")
            .then(|| self.in_angles_of(["", " after fused location metadata"], Self::attribute))
            .transpose()?;
        let mut parts = SmallVec::<[_; 4]>::new();
        self.list_in(Delimiter::Square, " in fused location", |parser| {
            parser.location_body().map(|part| parts.push(part))
        })?;
        let spliced = parts.iter().map(|part| match part.kind() {
            LocationKind::Fused { locations, metadata: inner } if inner == metadata => {
                size_of_val(locations)
            }
            _ => 0,
        });
        self.spend(spliced.sum(), "fused locations that repeat the parts of others")?;
        Ok(Location::fused(self.context, &parts, metadata)?)
    }
}
