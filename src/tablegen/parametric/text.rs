//! Parsing and printing the parameters of a type or attribute by its format.

use smallvec::{SmallVec, smallvec};

use super::read::{Element, Step, Variable};
use crate::ir::literal;
use crate::parser::Parser;
use crate::tablegen::schema::{Arity, Parameter};
use crate::tablegen::spelling::Spelling;
use crate::{Attribute, Diagnostic, Printer};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) fn parse<'c>(
    steps: &[Step],
    parameters: &[Parameter],
    parser: &mut Parser<'c, '_>,
) -> Result<SmallVec<[Attribute<'c>; 4]>> {
    let mut reader = Reader { parameters, parser, values: smallvec![None; parameters.len()] };
    reader.steps(steps)?;
    let complete = |(parameter, value): (&Parameter, _)| match (value, &parameter.default) {
        (Some(value), _) => Ok(value),
        (None, Some(default)) => Ok(literal(reader.parser.context(), default)?),
        (None, None) => {
            Err(reader.parser.expected(format_args!("the parameter '{}'", parameter.name)))
        }
    };
    parameters.iter().zip(reader.values.iter().copied()).map(complete).collect()
}

struct Reader<'r, 'c, 's> {
    parameters: &'r [Parameter],
    parser: &'r mut Parser<'c, 's>,
    values: SmallVec<[Option<Attribute<'c>>; 4]>,
}

impl Reader<'_, '_, '_> {
    fn steps(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| self.element(&step.element, false).map(drop))
    }

    /// Reads an element, and says whether it was there. One that opens a group may be missing.
    fn element(&mut self, element: &Element, opens_group: bool) -> Result<bool> {
        let start = self.parser.offset();
        match element {
            Element::Literal(literal) => return literal.parse(self.parser, opens_group),
            Element::List(variables) => {
                for (index, &variable) in variables.iter().enumerate() {
                    if index > 0 && !self.parser.eat(",") {
                        break;
                    }
                    let may_lack =
                        opens_group || self.parameters[variable.parameter].default.is_some();
                    if !self.variable(variable, index == 0 && may_lack)? {
                        break;
                    }
                }
            }
            Element::Struct(variables) => {
                let mut is_expected = false;
                while self.field(variables, is_expected)? {
                    // A comma after the last field belongs to what follows.
                    let are_all_read =
                        variables.iter().all(|it| self.values[it.parameter].is_some());
                    is_expected = !are_all_read && self.parser.eat(",");
                    if !is_expected {
                        break;
                    }
                }
            }
            Element::Optional { then, otherwise, .. } => {
                let first = then.iter().position(|step| !step.is_whitespace()).unwrap_or(0);
                let is_there = self.element(&then[first].element, true)?;
                self.steps(if is_there { &then[first + 1..] } else { otherwise })?;
            }
        }
        Ok(self.parser.offset() != start)
    }

    /// `name = value`, for one of `variables` that has not been read yet.
    fn field(&mut self, variables: &[Variable], is_expected: bool) -> Result<bool> {
        let mut open = variables.iter().filter(|it| self.values[it.parameter].is_none());
        let name = |variable: &Variable| &*self.parameters[variable.parameter].name;
        let Some(&variable) = open.clone().find(|it| self.parser.at_keyword(name(it))) else {
            if !is_expected {
                return Ok(false);
            }
            let names: Vec<_> = open.by_ref().map(name).collect();
            return Err(self.parser.expected(format_args!("one of: {}", names.join(", "))));
        };
        self.parser.keyword()?;
        self.parser.expect("=")?;
        self.variable(variable, false)
    }

    fn variable(&mut self, variable: Variable, may_lack: bool) -> Result<bool> {
        let Parameter { name, spelling, arity, .. } = &self.parameters[variable.parameter];
        let mut members = SmallVec::<[_; 4]>::new();
        while members.is_empty() || *arity == Arity::Variadic && self.parser.eat(",") {
            match (spelling.parse(self.parser)?, spelling) {
                (Some(member), _) => members.push(member),
                (None, _) if members.is_empty() && (may_lack || *arity == Arity::Variadic) => break,
                (None, Spelling::Case(cases)) => {
                    return Err(self.parser.error(cases.expectation()));
                }
                (None, _) => {
                    return Err(self.parser.expected(format_args!("the parameter '{name}'")));
                }
            }
        }
        self.values[variable.parameter] = match arity {
            Arity::Single => members.first().copied(),
            _ => Some(Attribute::array(self.parser.context(), &members)?),
        };
        Ok(!members.is_empty())
    }
}

fn takes_first_branch(
    anchor: &[usize],
    is_inverted: bool,
    parameters: &[Parameter],
    values: &[Attribute<'_>],
) -> bool {
    anchor.iter().any(|&index| parameters[index].is_present(values[index])) != is_inverted
}

/// Whether the text shows every parameter that is present.
pub(super) fn hides_nothing(
    steps: &[Step],
    parameters: &[Parameter],
    values: &[Attribute<'_>],
) -> bool {
    let is_present = |it: &Variable| parameters[it.parameter].is_present(values[it.parameter]);
    fn variables(steps: &[Step]) -> Vec<Variable> {
        let of = |step: &Step| match &step.element {
            Element::Literal(_) => Vec::new(),
            Element::List(all) | Element::Struct(all) => all.clone(),
            Element::Optional { then, otherwise, .. } => {
                [variables(then), variables(otherwise)].concat()
            }
        };
        steps.iter().flat_map(of).collect()
    }
    steps.iter().all(|step| match &step.element {
        Element::Optional { anchor, is_inverted, then, otherwise } => {
            let is_first = takes_first_branch(anchor, *is_inverted, parameters, values);
            let (shown, hidden) = if is_first { (then, otherwise) } else { (otherwise, then) };
            !variables(hidden).iter().any(is_present) && hides_nothing(shown, parameters, values)
        }
        _ => true,
    })
}

pub(super) fn print<'c>(
    steps: &[Step],
    parameters: &[Parameter],
    values: &[Attribute<'c>],
    printer: &mut Printer<'_, 'c>,
) {
    let is_present = |it: &Variable| parameters[it.parameter].is_present(values[it.parameter]);
    let print_value = |printer: &mut Printer<'_, 'c>, variable: &Variable| {
        let (parameter, value) = (&parameters[variable.parameter], &values[variable.parameter]);
        let members = value.as_array().filter(|_| parameter.arity != Arity::Single);
        let is_stripped =
            matches!(parameter.spelling, Spelling::Stripped(_) | Spelling::StrippedType(_));
        let spelling = if variable.is_qualified && is_stripped {
            &Spelling::Whole
        } else {
            &parameter.spelling
        };
        let members = members.unwrap_or(std::slice::from_ref(value));
        printer.list(members, |printer, &member| spelling.print(member, printer));
    };
    for Step { spaced, element } in steps {
        let space = if *spaced { " " } else { "" };
        match element {
            Element::Literal(literal) => {
                printer.text(space);
                literal.print(printer);
            }
            // Only those at the end can be left out, since they go by position.
            Element::List(variables) => {
                if let Some(last) = variables.iter().rposition(is_present) {
                    printer.text(space);
                    printer.list(&variables[..=last], print_value);
                }
            }
            Element::Struct(variables) => {
                printer.text(if variables.iter().any(is_present) { space } else { "" });
                printer.list(variables.iter().filter(|it| is_present(it)), |printer, variable| {
                    printer.text(&parameters[variable.parameter].name);
                    printer.text(" = ");
                    print_value(printer, variable);
                });
            }
            Element::Optional { anchor, is_inverted, then, otherwise } => {
                let is_first = takes_first_branch(anchor, *is_inverted, parameters, values);
                print(if is_first { then } else { otherwise }, parameters, values, printer);
            }
        }
    }
}
