//! Pipelines as text.
//!
//! ```text
//! pipeline = word "(" elements ")"
//! elements = [element {"," element}]
//! element  = pipeline | word ["{" {word ["=" value]} "}"]
//! word     = quoted | anything but white space and , ( ) { } = " '
//! value    = quoted | "{" balanced "}" | balanced, up to white space
//! ```
//!
//! Quotes are `"` or `'`. Between them, a doubled quote stands for itself.

use std::fmt;

use super::registry::Entry;
use super::{Pass, PassRegistry, Pipeline, options};
use crate::core::suggest::did_you_mean;
use crate::ir::{Diagnostic, Source};
use crate::{Error, Result};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// What happens to a pass that is for another operation than its pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nesting {
    /// It is an error.
    Explicit,
    /// It gets a nested pipeline of its own.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Implicit,
}

pub(super) fn parse_pipeline(text: &str, passes: &PassRegistry) -> Outcome<Pipeline> {
    let mut parser = Parser::new(text, passes, Nesting::Explicit);
    let (start, anchor) = (parser.offset(), parser.word()?);
    let open = parser.offset();
    if anchor.is_empty() || !parser.eat('(') {
        let cure = "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'";
        return Err(parser.error_at(start, cure));
    }
    let mut pipeline = Pipeline::new(anchor);
    parser.body(&mut pipeline, open)?;
    parser.end("expected the end of the pipeline; put everything inside one anchor")?;
    Ok(pipeline)
}

pub(super) fn parse_elements(
    text: &str,
    passes: &PassRegistry,
    into: &mut Pipeline,
    nesting: Nesting,
) -> Outcome {
    let mut parser = Parser::new(text, passes, nesting);
    parser.elements(into)?;
    parser.end(EXPECTED_COMMA)
}

/// How deep pipelines may nest as options of passes. Each level doubles the quotes when printed.
const MAX_OPTION_DEPTH: usize = 4;

const EXPECTED_COMMA: &str = "expected ',' after parsing pipeline element";

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    passes: &'a PassRegistry,
    nesting: Nesting,
    /// How many options the text is inside.
    option_depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, passes: &'a PassRegistry, nesting: Nesting) -> Self {
        let text = text.trim_start_matches('\u{FEFF}');
        Parser { text, rest: text, passes, nesting, option_depth: 0 }
    }

    /// What follows the `(` at `open`.
    fn body(&mut self, pipeline: &mut Pipeline, open: usize) -> Outcome {
        self.elements(pipeline)?;
        match self.peek() {
            None => Err(self.error_at(
                open,
                "encountered unbalanced parentheses while parsing pipeline; add a ')'",
            )),
            _ if self.eat(')') => Ok(()),
            _ => Err(self.error(EXPECTED_COMMA)),
        }
    }

    fn end(&mut self, otherwise: &str) -> Outcome {
        match self.peek() {
            None => Ok(()),
            Some(')') => {
                Err(self.error("encountered extra closing ')' creating unbalanced parentheses while parsing pipeline"))
            }
            Some(_) => Err(self.error(otherwise)),
        }
    }

    fn elements(&mut self, pipeline: &mut Pipeline) -> Outcome {
        let mut has_more = !matches!(self.peek(), None | Some(')'));
        while has_more {
            self.element(pipeline)?;
            has_more = self.eat(',');
        }
        Ok(())
    }

    fn element(&mut self, pipeline: &mut Pipeline) -> Outcome {
        let (start, name) = (self.offset(), self.word()?);
        let open = self.offset();
        if !name.is_empty() && self.eat('(') {
            let nested = pipeline.nest(name).map_err(|error| self.error_at(start, error))?;
            return self.body(nested, open);
        }
        let added = match self.passes.entry(&name) {
            Some(Entry::Pass(make)) => {
                let mut pass = make();
                self.options(&mut *pass)?;
                match self.nesting {
                    Nesting::Implicit => pipeline.add_or_nest(pass).map(drop),
                    Nesting::Explicit => pipeline.add_boxed(pass).map(drop),
                }
            }
            Some(Entry::Pipeline(_)) if self.peek() == Some('{') => {
                return Err(
                    self.error(format_args!("'{name}' is a pipeline, which takes no options"))
                );
            }
            Some(Entry::Pipeline(build)) => build(pipeline),
            None => return Err(self.unknown_pass(start, &name)),
        };
        added.map_err(|error| self.error_at(start, error))
    }

    fn unknown_pass(&self, start: usize, name: &str) -> Diagnostic {
        let known: Vec<_> = self.passes.list().into_iter().map(|info| info.name).collect();
        let cure = match known.is_empty() {
            true => "; none is registered, so call `register_all_passes` or register your own"
                .to_owned(),
            false => did_you_mean(name, known),
        };
        let name = name.escape_debug();
        self.error_at(
            start,
            format_args!("'{name}' does not refer to a registered pass or pass pipeline{cure}"),
        )
    }

    fn options(&mut self, pass: &mut dyn Pass) -> Outcome {
        let open = self.offset();
        if !self.eat('{') {
            return Ok(());
        }
        while !self.eat('}') {
            let (start, name) = (self.offset(), self.word()?);
            if name.is_empty() {
                return Err(match self.rest.contains('}') {
                    true => self
                        .error("expected the name of an option; options are separated by spaces"),
                    false => self.missing_brace(open),
                });
            }
            let (value_start, value) =
                if self.eat('=') { self.value(open)? } else { (start, String::new()) };
            let failed = |offset, pass: &dyn Pass, cause: fmt::Arguments<'_>| {
                self.error_at(offset, format_args!("failed to add `{}`: {cause}", pass.name()))
            };
            match options::set(pass, &name, &value, |into| self.option_pipeline(&value, into)) {
                Some(Ok(())) => {}
                Some(Err(error)) => {
                    return Err(failed(
                        value_start,
                        pass,
                        format_args!("bad value for option {name}: {error}"),
                    ));
                }
                None => {
                    let known: Vec<_> =
                        options::list(pass).into_iter().map(|option| option.name).collect();
                    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
                    let name = name.escape_debug();
                    return Err(failed(
                        start,
                        pass,
                        format_args!("no such option {name} (its options: {known})"),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Adds the passes in `text`, which is the value of an option, to `pipeline`.
    fn option_pipeline(&self, text: &str, mut pipeline: Pipeline) -> Result<Pipeline> {
        if self.option_depth == MAX_OPTION_DEPTH {
            return Err(Error::new(format_args!(
                "pipelines in options nest deeper than the limit of {MAX_OPTION_DEPTH}"
            )));
        }
        let mut parser = Parser::new(text, self.passes, Nesting::Explicit);
        parser.option_depth = self.option_depth + 1;
        let outcome = parser.elements(&mut pipeline).and_then(|()| parser.end(EXPECTED_COMMA));
        outcome.map(|()| pipeline).map_err(|error| Error::new(error.message()))
    }

    /// The value right after an `=`, and where it starts. The options began at `open`.
    fn value(&mut self, open: usize) -> Outcome<(usize, String)> {
        let (start, whole) = (self.text.len() - self.rest.len(), self.rest);
        if whole.starts_with(QUOTES) {
            return Ok((start, self.quoted()?));
        }
        let (is_braced, mut depth) = (whole.starts_with('{'), 0usize);
        loop {
            let next = self.rest.chars().next().ok_or_else(|| self.missing_brace(open))?;
            let so_far = &whole[..whole.len() - self.rest.len()];
            match next {
                _ if depth == 0 && (next == '}' || next.is_whitespace()) => {
                    return Ok((start, so_far.to_owned()));
                }
                '"' | '\'' => {
                    self.quoted()?;
                    continue;
                }
                '{' | '(' | '[' => depth += 1,
                '}' | ')' | ']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.rest = &self.rest[next.len_utf8()..];
            if is_braced && depth == 0 {
                return Ok((start, so_far[1..].to_owned()));
            }
        }
    }

    /// A name, which is empty if there is none.
    fn word(&mut self) -> Outcome<String> {
        if self.peek().is_some_and(|next| QUOTES.contains(&next)) {
            return self.quoted();
        }
        let (word, rest) = self.rest.split_at(self.rest.find(ends_word).unwrap_or(self.rest.len()));
        self.rest = rest;
        Ok(word.to_owned())
    }

    fn quoted(&mut self) -> Outcome<String> {
        let (start, quote, mut text) = (self.offset(), &self.rest[..1], String::new());
        loop {
            let closed = self.rest[1..].split_once(quote);
            let (inside, rest) = closed
                .ok_or_else(|| self.error_at(start, format_args!("missing closing {quote}")))?;
            text += inside;
            self.rest = rest;
            if !rest.starts_with(quote) {
                return Ok(text);
            }
            text += quote;
        }
    }

    /// Where the next thing that is not white space starts.
    fn offset(&mut self) -> usize {
        self.rest = self.rest.trim_start();
        self.text.len() - self.rest.len()
    }

    fn peek(&mut self) -> Option<char> {
        self.text[self.offset()..].chars().next()
    }

    fn eat(&mut self, wanted: char) -> bool {
        let rest = self.rest.trim_start().strip_prefix(wanted);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn missing_brace(&self, open: usize) -> Diagnostic {
        self.error_at(open, "missing closing '}' while processing pass options")
    }

    fn error(&mut self, message: impl fmt::Display) -> Diagnostic {
        let offset = self.offset();
        self.error_at(offset, message)
    }

    fn error_at(&self, offset: usize, message: impl fmt::Display) -> Diagnostic {
        let source = Source::new("<pipeline>", self.text);
        Diagnostic::error(message).at(source.position(offset)).with_source(&source)
    }
}

const QUOTES: [char; 2] = ['"', '\''];

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ",(){}=\"'".contains(c)
}

/// Displays a name so that it reads back.
pub(super) struct Word<'a>(pub(super) &'a str);

/// Displays the value of an option so that it reads back.
pub(super) struct Value<'a>(pub(super) &'a str);

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        quote_if(self.0.contains(|c| ends_word(c) || c == '\u{FEFF}'), self.0, f)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        quote_if(self.0.contains(|c| (ends_word(c) && c != ',') || c == '['), self.0, f)
    }
}

fn quote_if(is_needed: bool, text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if is_needed { write!(f, "\"{}\"", text.replace('"', "\"\"")) } else { f.write_str(text) }
}
