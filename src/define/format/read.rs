//! Reading the text of a format.

use super::{Element, Mentions, OPERANDS, RESULTS, Step, arity};
use crate::core::suggest::did_you_mean;
use crate::define::rules::find_part;
use crate::define::{Arity, OpDefinition, Role};

type Result<T> = std::result::Result<T, String>;

const PUNCTUATION: [&str; 17] =
    [":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "->", "?", "+", "*", "|", "..."];

/// Reading, parsing and printing all recurse into groups, and a format may come from any file.
const MAX_GROUP_DEPTH: usize = 16;

pub(super) fn read(text: &str, definition: &OpDefinition) -> Result<(Vec<Step>, Mentions)> {
    let mentions = Mentions::default();
    let mut reader = Reader {
        rest: text,
        definition,
        mentions,
        depth: 0,
        wants_space: true,
        after_punctuation: false,
    };
    let steps = reader.top_level().map_err(|cause| {
        let read = text[..text.len() - reader.rest.len()].trim();
        format!("{cause}, in its format after \"{read}\"")
    })?;
    Ok((steps, reader.mentions))
}

struct Reader<'d> {
    rest: &'d str,
    definition: &'d OpDefinition,
    mentions: Mentions,
    /// How many groups are open.
    depth: usize,
    // MLIR decides on spaces from these two as it goes through the format, whichever groups are
    // printed.
    wants_space: bool,
    after_punctuation: bool,
}

impl<'d> Reader<'d> {
    fn top_level(&mut self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        while !self.rest.trim_start().is_empty() {
            steps.push(self.step()?);
        }
        Ok(steps)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected '{token}'")) }
    }

    fn word(&mut self) -> &'d str {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) = text.split_at(
            text.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(text.len()),
        );
        word
    }

    fn parenthesized<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let value = body(self)?;
        self.expect(")").map(|()| value)
    }

    fn step(&mut self) -> Result<Step> {
        if self.eat("`") {
            return self.literal();
        }
        if self.eat("(") {
            if self.depth == MAX_GROUP_DEPTH {
                return Err(format!("optional groups nest at most {MAX_GROUP_DEPTH} deep"));
            }
            self.depth += 1;
            let element = self.group()?;
            self.depth -= 1;
            return Ok(Step { spaced: false, element });
        }
        let element = self.variable_or_directive()?;
        // A dictionary prints its own space.
        let is_dictionary = matches!(element, Element::Dictionary { .. });
        let spaced = !is_dictionary && (self.wants_space || !self.after_punctuation);
        self.wants_space |= !is_dictionary;
        self.after_punctuation = false;
        Ok(Step { spaced, element })
    }

    fn literal(&mut self) -> Result<Step> {
        let text;
        (text, self.rest) =
            self.rest.split_once('`').ok_or("a literal lacks its closing backquote")?;
        let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
        let element = match text {
            "\n" | "\\n" => return Ok(Step { spaced: false, element: Element::Newline }),
            "" | " " => {
                (self.wants_space, self.after_punctuation) = (false, text.is_empty());
                return Ok(Step { spaced: !text.is_empty(), element: Element::Blank });
            }
            _ if is_keyword => Element::Keyword(text.into()),
            _ => match PUNCTUATION.into_iter().find(|&known| known == text) {
                Some(known) => Element::Punctuation(known),
                None => return Err(format!("`{text}` is neither a keyword nor punctuation")),
            },
        };
        let clings = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let spaced = self.wants_space && (text.len() > 1 || !clings.contains(text));
        self.wants_space = text.len() > 1 || !"<({[".contains(text);
        self.after_punctuation = !is_keyword;
        Ok(Step { spaced, element })
    }

    fn variable_or_directive(&mut self) -> Result<Element> {
        if self.eat("$") {
            let part = self.variable()?;
            return Ok(match self.definition.parts[part].role {
                Role::Attribute(..) => Element::Attribute(part),
                Role::Region(_) => Element::Regions(part),
                Role::Successor => Element::Successors(part),
                _ => Element::Operands(part),
            });
        }
        Ok(match self.word() {
            word @ ("attr-dict" | "attr-dict-with-keyword") => {
                if std::mem::replace(&mut self.mentions.has_dictionary, true) {
                    return Err("`attr-dict` is there twice".into());
                }
                Element::Dictionary { keyword: word != "attr-dict" }
            }
            "operands" => Element::Operands(mention(&mut self.mentions.values, OPERANDS)?),
            "type" => Element::Types(self.parenthesized(Self::typed)?),
            "functional-type" => self.parenthesized(|reader| {
                let inputs = reader.typed()?;
                reader.expect(",")?;
                Ok(Element::FunctionalType(inputs, reader.typed()?))
            })?,
            "custom" => self.custom()?,
            "" => {
                return Err(
                    "expected a literal, a variable, a directive or an optional group".into()
                );
            }
            word => {
                let known = [
                    "attr-dict",
                    "attr-dict-with-keyword",
                    "operands",
                    "type",
                    "functional-type",
                    "custom",
                ];
                return Err(format!("unknown directive '{word}'{}", did_you_mean(word, known)));
            }
        })
    }

    /// The name after a `$`, as a value.
    fn variable(&mut self) -> Result<usize> {
        let part = find_part(self.definition.parts(), self.word())?;
        if let Role::Result(_) = self.definition.parts[part].role {
            return Err("a result can only be named in `type(…)`".into());
        }
        mention(&mut self.mentions.values, part)
    }

    /// What `type` takes.
    fn typed(&mut self) -> Result<usize> {
        let part = self.has_types()?;
        mention(&mut self.mentions.types, part)
    }

    fn has_types(&mut self) -> Result<usize> {
        let part = match (self.eat("$"), self.word()) {
            (true, name) => Some(find_part(self.definition.parts(), name)?)
                .filter(|&part| self.definition.parts[part].type_constraint().is_some()),
            (false, "operands") => Some(OPERANDS),
            (false, "results") => Some(RESULTS),
            (false, _) => None,
        };
        part.ok_or_else(|| "expected an operand, a result, `operands` or `results`".into())
    }

    /// `<Name>(arguments)`
    fn custom(&mut self) -> Result<Element> {
        self.expect("<")?;
        let (name, known) = (self.word(), self.definition.directives);
        let directive = known.iter().find(|directive| directive.name == name);
        let directive =
            directive.ok_or_else(|| format!("`directives` has none called '{name}'"))?;
        self.expect(">")?;
        self.parenthesized(|reader| {
            let mut arguments = vec![reader.argument()?];
            while reader.eat(",") {
                arguments.push(reader.argument()?);
            }
            Ok(Element::Custom(directive, arguments))
        })
    }

    fn argument(&mut self) -> Result<usize> {
        if self.eat("$") {
            return self.variable();
        }
        match self.word() {
            "type" => self.parenthesized(Self::typed),
            "ref" => self.parenthesized(Self::reference),
            _ => Err("expected a variable, `type(…)` or `ref(…)`".into()),
        }
    }

    fn reference(&mut self) -> Result<usize> {
        let (part, earlier) = if self.eat("$") {
            (find_part(self.definition.parts(), self.word())?, &self.mentions.values)
        } else {
            self.expect("type")?;
            (self.parenthesized(Self::has_types)?, &self.mentions.types)
        };
        if earlier.contains(&part) {
            Ok(part)
        } else {
            Err("`ref` must follow what it refers to".into())
        }
    }

    /// `steps ')' (':' '(' steps ')')? '?'`
    fn group(&mut self) -> Result<Element> {
        let (mut then, mut otherwise, mut anchor) = (Vec::new(), Vec::new(), None);
        while !self.eat(")") {
            let before = (self.wants_space, self.after_punctuation);
            let mut step = self.step()?;
            if self.eat("^") {
                let part = self.anchor(&step.element)?;
                if anchor.replace(part).is_some() {
                    return Err("an optional group has two anchors".into());
                }
                if !then.is_empty()
                    && self.definition.parts.get(part).is_some_and(|part| part.is_flag())
                {
                    (self.wants_space, self.after_punctuation) = before;
                    step = Step { spaced: false, element: Element::Implied(part) };
                }
            }
            then.push(step);
        }
        if self.eat(":") {
            self.expect("(")?;
            while !self.eat(")") {
                otherwise.push(self.step()?);
            }
        }
        self.expect("?")?;
        let anchor = anchor.ok_or("an optional group needs an anchor, marked with '^'")?;
        match then.iter().find(|step| !step.element.is_whitespace()).map(|step| &step.element) {
            Some(
                Element::FunctionalType(..)
                | Element::Dictionary { .. }
                | Element::Custom(..)
                | Element::Optional { .. },
            ) => Err("an optional group must start with a literal, a variable or `type(…)`".into()),
            _ => Ok(Element::Optional { anchor, then, otherwise }),
        }
    }

    fn anchor(&self, element: &Element) -> Result<usize> {
        match *element {
            Element::Regions(part) => Ok(part),
            Element::Operands(part)
            | Element::Types(part)
            | Element::Attribute(part)
            | Element::Successors(part)
                if arity(self.definition, part) != Arity::Single =>
            {
                Ok(part)
            }
            _ => Err("an anchor must be a region, or something optional or variadic".into()),
        }
    }
}

fn mention(mentioned: &mut Vec<usize>, part: usize) -> Result<usize> {
    if mentioned.contains(&part) {
        return Err("the same thing is named twice".into());
    }
    mentioned.push(part);
    Ok(part)
}

impl Element {
    #[inline]
    pub(super) fn is_whitespace(&self) -> bool {
        matches!(self, Element::Blank | Element::Newline)
    }
}
