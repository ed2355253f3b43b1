//! Reading the format of a type or attribute.

use crate::define::format::cursor::{Cursor, Literal};
use crate::tablegen::schema::{Arity, Parametric};
use crate::tablegen::spelling::Spelling;

type Result<T> = std::result::Result<T, String>;

pub(super) struct Step {
    /// Whether a space is printed in front.
    pub(super) spaced: bool,
    pub(super) element: Element,
}

pub(super) enum Element {
    Literal(Literal),
    /// These parameters, with commas between.
    List(Vec<Variable>),
    /// The same, each as `name = value` and in any order.
    Struct(Vec<Variable>),
    /// `then` if one of `anchor` is present, and `otherwise` if none is; or the reverse.
    Optional {
        anchor: Vec<usize>,
        is_inverted: bool,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) parameter: usize,
    /// Whether a dialect's type or attribute is written with its name.
    pub(super) is_qualified: bool,
}

pub(super) fn read(record: &Parametric) -> Result<Vec<Step>> {
    let mut reader = Reader { text: Cursor::new(&record.format), record, mentioned: Vec::new() };
    let mut steps = Vec::new();
    while !reader.text.is_at_end() {
        steps.push(reader.step().map_err(|cause| reader.text.explain(&cause))?);
    }
    match (0..record.parameters.len()).find(|index| !reader.mentioned.contains(index)) {
        Some(index) => Err(format!("its format lacks '{}'", record.parameters[index].name)),
        None => Ok(steps),
    }
}

struct Reader<'r> {
    text: Cursor<'r>,
    record: &'r Parametric,
    mentioned: Vec<usize>,
}

impl Reader<'_> {
    fn step(&mut self) -> Result<Step> {
        if self.text.eat("`") {
            return match self.text.literal()? {
                (Literal::Newline, _) => Err("it has a line break".into()),
                (literal, spaced) => Ok(Step { spaced, element: Element::Literal(literal) }),
            };
        }
        if self.text.eat("(") {
            return Ok(Step { spaced: false, element: self.optional()? });
        }
        let element = if self.text.eat("struct") {
            self.text.expect("(")?;
            let mut variables = self.variables()?;
            while self.text.eat(",") {
                variables.extend(self.variables()?);
            }
            self.text.expect(")")?;
            let is_list =
                |it: &Variable| self.record.parameters[it.parameter].arity == Arity::Variadic;
            if variables.iter().any(is_list) {
                return Err("nothing says where a list in its `struct` ends".into());
            }
            Element::Struct(variables)
        } else {
            Element::List(self.variables()?)
        };
        Ok(Step { spaced: self.text.spacing.before_value(), element })
    }

    /// `$name`, `params`, or either in `qualified(…)`.
    fn variables(&mut self) -> Result<Vec<Variable>> {
        let is_qualified = self.text.eat("qualified");
        if is_qualified {
            self.text.expect("(")?;
        }
        let all = &self.record.parameters;
        let indices = match (self.text.eat("$"), self.text.word()) {
            (true, name) => {
                let index = all.iter().position(|parameter| parameter.name == name);
                vec![index.ok_or_else(|| format!("it has no parameter called '{name}'"))?]
            }
            (false, "params") => (0..all.len()).collect(),
            (false, "custom") => return Err("it has a directive in C++".into()),
            (false, _) => return Err("expected a literal, a variable or a directive".into()),
        };
        if is_qualified {
            self.text.expect(")")?;
        }
        for &index in &indices {
            if all[index].spelling == Spelling::Cpp {
                return Err(format!("only C++ knows how '{}' is written", all[index].name));
            }
            if self.mentioned.contains(&index) {
                return Err("the same thing is named twice".into());
            }
            self.mentioned.push(index);
        }
        Ok(indices.into_iter().map(|parameter| Variable { parameter, is_qualified }).collect())
    }

    /// What follows the opening parenthesis of an optional group.
    fn optional(&mut self) -> Result<Element> {
        self.text.enter()?;
        let mut anchor = Vec::new();
        let then = self.branch(&mut anchor)?;
        let (is_inverted, mut otherwise) = (anchor.is_empty(), Vec::new());
        if self.text.eat(":") {
            self.text.expect("(")?;
            otherwise = self.branch(&mut anchor)?;
        }
        self.text.leave();
        self.text.expect("?")?;
        if anchor.is_empty() || then.iter().all(Step::is_whitespace) {
            return Err("an optional group needs an anchor, and something to start with".into());
        }
        Ok(Element::Optional { anchor, is_inverted, then, otherwise })
    }

    fn branch(&mut self, anchor: &mut Vec<usize>) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        while !self.text.eat(")") {
            let before = self.mentioned.len();
            steps.push(self.step()?);
            if self.text.eat("^") {
                anchor.extend(&self.mentioned[before..]);
            }
        }
        Ok(steps)
    }
}

impl Step {
    pub(super) fn is_whitespace(&self) -> bool {
        matches!(&self.element, Element::Literal(literal) if literal.is_whitespace())
    }
}
