//! Reading the text of a format.

use super::cursor::Cursor;
use super::{
    Custom, DICTIONARY, Element, Group, Mentions, OPERANDS, REGIONS, RESULTS, SUCCESSORS, Step,
    TEXT, arity,
};
use crate::core::suggest::did_you_mean;
use crate::define::rules::find_part;
use crate::define::{Arity, OpDefinition, Role};

type Result<T> = std::result::Result<T, String>;

const DIRECTIVES: [&str; 11] = [
    "attr-dict",
    "attr-dict-with-keyword",
    "custom",
    "functional-type",
    "oilist",
    "operands",
    "prop-dict",
    "qualified",
    "regions",
    "successors",
    "type",
];

pub(super) fn read(text: &str, definition: &OpDefinition) -> Result<(Vec<Step>, Mentions)> {
    let mut reader = Reader { text: Cursor::new(text), definition, mentions: Mentions::default() };
    let mut steps = Vec::new();
    while !reader.text.is_at_end() {
        steps.push(reader.step().map_err(|cause| reader.text.explain(&cause))?);
    }
    Ok((steps, reader.mentions))
}

struct Reader<'d> {
    text: Cursor<'d>,
    definition: &'d OpDefinition,
    mentions: Mentions,
}

impl Reader<'_> {
    fn parenthesized<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.text.expect("(")?;
        self.text.enter()?;
        let value = body(self)?;
        self.text.leave();
        self.text.expect(")").map(|()| value)
    }

    fn step(&mut self) -> Result<Step> {
        if self.text.eat("`") {
            let (literal, spaced) = self.text.literal()?;
            return Ok(Step { spaced, element: Element::Literal(literal) });
        }
        if self.text.at("(") {
            return Ok(Step { spaced: false, element: self.optional()? });
        }
        let element = self.variable_or_directive()?;
        let spaced = match element {
            Element::Clauses(_) => false,
            Element::Dictionary { .. } | Element::Properties => {
                self.text.spacing.before_dictionary();
                false
            }
            _ => self.text.spacing.before_value(),
        };
        Ok(Step { spaced, element })
    }

    fn variable_or_directive(&mut self) -> Result<Element> {
        if self.text.eat("$") {
            let part = self.variable()?;
            if self.definition.imported.as_ref().is_some_and(|it| !it.can_spell(part)) {
                return Err("only C++ knows how this is written".into());
            }
            return Ok(match self.definition.parts[part].role {
                Role::Attribute(..) => Element::Attribute { part, is_qualified: false },
                Role::Region(_) => Element::Regions(part),
                Role::Successor => Element::Successors(part),
                _ => Element::Operands(part),
            });
        }
        Ok(match self.text.word() {
            word @ ("attr-dict" | "attr-dict-with-keyword") => {
                self.dictionary()?;
                Element::Dictionary { keyword: word != "attr-dict" }
            }
            "prop-dict" => {
                self.mentions.has_properties = true;
                Element::Properties
            }
            "operands" => Element::Operands(mention(&mut self.mentions.values, OPERANDS)?),
            "regions" => Element::Regions(mention(&mut self.mentions.values, REGIONS)?),
            "successors" => Element::Successors(mention(&mut self.mentions.values, SUCCESSORS)?),
            "type" => {
                Element::Types { part: self.parenthesized(Self::typed)?, is_qualified: false }
            }
            "functional-type" => self.parenthesized(|reader| {
                let inputs = reader.typed()?;
                reader.text.expect(",")?;
                Ok(Element::FunctionalType(inputs, reader.typed()?))
            })?,
            "qualified" => match self.parenthesized(Self::variable_or_directive)? {
                Element::Attribute { part, .. } => Element::Attribute { part, is_qualified: true },
                Element::Types { part, .. } => Element::Types { part, is_qualified: true },
                _ => return Err("`qualified` takes an attribute or `type(…)`".into()),
            },
            "custom" => Element::Custom(Box::new(self.custom()?)),
            "oilist" => Element::Clauses(self.parenthesized(Self::clauses)?),
            "" => {
                return Err(
                    "expected a literal, a variable, a directive or an optional group".into()
                );
            }
            word => {
                return Err(format!(
                    "unknown directive '{word}'{}",
                    did_you_mean(word, DIRECTIVES)
                ));
            }
        })
    }

    fn dictionary(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.mentions.has_dictionary, true) {
            true => Err("`attr-dict` is there twice".into()),
            false => Ok(()),
        }
    }

    /// The name after a `$`, as a value.
    fn variable(&mut self) -> Result<usize> {
        let part = find_part(self.definition.parts(), self.text.word())?;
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
        let part = match (self.text.eat("$"), self.text.word()) {
            (true, name) => Some(find_part(self.definition.parts(), name)?)
                .filter(|&part| self.definition.parts[part].type_constraint().is_some()),
            (false, "operands") => Some(OPERANDS),
            (false, "results") => Some(RESULTS),
            (false, _) => None,
        };
        part.ok_or_else(|| "expected an operand, a result, `operands` or `results`".into())
    }

    /// `<Name>(arguments)`
    fn custom(&mut self) -> Result<Custom> {
        self.text.expect("<")?;
        let name = self.text.word();
        let directive = self.definition.directives.iter().find(|it| it.name == name);
        if directive.is_none() && self.definition.imported.is_none() {
            return Err(format!("`directives` has none called '{name}'"));
        }
        self.text.expect(">")?;
        let (arguments, kinds): (_, Vec<_>) = self.parenthesized(|reader| {
            let mut arguments = vec![reader.argument()?];
            while reader.text.eat(",") {
                arguments.push(reader.argument()?);
            }
            Ok(arguments.into_iter().unzip())
        })?;
        Ok(Custom { name: name.into(), directive, arguments, signature: kinds.join(", "), kinds })
    }

    /// An argument of a directive, and its word in the directive's signature.
    fn argument(&mut self) -> Result<(usize, String)> {
        if self.text.eat("$") {
            let part = self.variable()?;
            return Ok((part, self.kind(part, false)));
        }
        if self.text.eat("\"") {
            return Ok((TEXT, format!("\"{}\"", self.text.until('"')?)));
        }
        match self.text.word() {
            "type" => self.parenthesized(Self::typed).map(|part| (part, self.kind(part, true))),
            "qualified" => self.parenthesized(Self::argument),
            "ref" => self.parenthesized(Self::reference),
            "attr-dict" => self.dictionary().map(|()| (DICTIONARY, "attr-dict".into())),
            "prop-dict" => {
                self.mentions.has_properties = true;
                Ok((DICTIONARY, "prop-dict".into()))
            }
            _ => Err("expected a variable, a string, `type(…)`, `ref(…)` or `attr-dict`".into()),
        }
    }

    fn reference(&mut self) -> Result<(usize, String)> {
        if self.text.eat("attr-dict") {
            return Ok((DICTIONARY, "ref attr-dict".into()));
        }
        let is_type = !self.text.eat("$");
        let (part, earlier) = if is_type {
            self.text.expect("type")?;
            (self.parenthesized(Self::has_types)?, &self.mentions.types)
        } else {
            (find_part(self.definition.parts(), self.text.word())?, &self.mentions.values)
        };
        match earlier.contains(&part) {
            true => Ok((part, format!("ref {}", self.kind(part, is_type)))),
            false => Err("`ref` must follow what it refers to".into()),
        }
    }

    fn kind(&self, part: usize, is_type: bool) -> String {
        let noun = match self.definition.parts.get(part).map(|part| part.role) {
            _ if is_type => "type",
            Some(Role::Attribute(..)) => return "attribute".into(),
            Some(Role::Region(_)) => "region",
            Some(Role::Successor) => "successor",
            _ => "operand",
        };
        [noun, arity(self.definition, part).suffix()].concat()
    }

    /// `'(' steps ')' (':' '(' steps ')')? '?'`
    fn optional(&mut self) -> Result<Element> {
        let mut anchors = Vec::new();
        let then = self.parenthesized(|reader| reader.branch(&mut anchors))?;
        let is_inverted = anchors.is_empty();
        let otherwise = match self.text.eat(":") {
            true => self.parenthesized(|reader| reader.branch(&mut anchors))?,
            false => Group::default(),
        };
        self.text.expect("?")?;
        let anchor = match <[_; 1]>::try_from(anchors) {
            Ok([anchor]) => anchor,
            Err(none) if none.is_empty() => {
                return Err("an optional group needs an anchor, marked with '^'".into());
            }
            Err(_) => return Err("an optional group has two anchors".into()),
        };
        match then.first() {
            None
            | Some(
                Element::FunctionalType(..)
                | Element::Dictionary { .. }
                | Element::Properties
                | Element::Clauses(_)
                | Element::Optional { .. },
            ) => Err(
                "an optional group must start with a literal, a variable, `type(…)` or `custom`"
                    .into(),
            ),
            _ => Ok(Element::Optional { anchor, is_inverted, then, otherwise }),
        }
    }

    /// The steps up to a closing parenthesis.
    fn branch(&mut self, anchors: &mut Vec<Vec<usize>>) -> Result<Group> {
        let mut steps = Vec::new();
        while !self.text.at(")") {
            let before = self.text.spacing;
            let mut step = self.step()?;
            if self.text.eat("^") {
                anchors.push(self.anchor(&step.element)?);
                if !steps.is_empty() && self.imply_flag(&mut step) {
                    self.text.spacing = before;
                }
            }
            steps.push(step);
        }
        Ok(Group::new(steps))
    }

    /// If `step` is a flag, lets what is around it stand for it.
    fn imply_flag(&self, step: &mut Step) -> bool {
        let Element::Attribute { part, .. } = step.element else { return false };
        let is_flag = self.definition.parts[part].is_flag();
        if is_flag {
            *step = Step { spaced: false, element: Element::Implied(part) };
        }
        is_flag
    }

    fn anchor(&self, element: &Element) -> Result<Vec<usize>> {
        let mut parts = Vec::new();
        element.add_parts(&mut parts);
        let may_lack = |&part: &usize| {
            arity(self.definition, part) != Arity::Single
                || matches!(self.definition.parts[part].role, Role::Region(_))
        };
        parts.retain(may_lack);
        match parts.is_empty() {
            true => Err("an anchor must be a region, or something optional or variadic".into()),
            false => Ok(parts),
        }
    }

    /// `literal steps ('|' literal steps)*`
    fn clauses(&mut self) -> Result<Vec<Group>> {
        let mut clauses = Vec::new();
        loop {
            let mut steps = vec![self.step()?];
            if steps[0].element.is_whitespace() || !matches!(steps[0].element, Element::Literal(_))
            {
                return Err("a clause of `oilist` must start with a literal".into());
            }
            let after_keyword = self.text.spacing;
            while !self.text.at(")") && !self.text.at("|") {
                steps.push(self.step()?);
            }
            if let [_, only] = &mut steps[..]
                && self.imply_flag(only)
            {
                self.text.spacing = after_keyword;
            }
            clauses.push(Group::new(steps));
            if !self.text.eat("|") {
                return Ok(clauses);
            }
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
