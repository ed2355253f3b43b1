//! Affine maps and integer sets.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Delimiter, Parser, Result};
use crate::ir::Simplifier;
use crate::{AffineConstraint, AffineExpr, AffineOp, Attribute, Context};

/// The dimensions and symbols that a map or set declares.
struct Inputs<'c, 's> {
    by_name: HashMap<&'s str, AffineExpr<'c>>,
    dims: u32,
    symbols: u32,
}

impl<'c, 's> Parser<'c, 's> {
    /// Parses `(d0)[s0] -> (d0 + s0)`, without `affine_map<…>` around it.
    pub fn affine_map(&mut self) -> Result<Attribute<'c>> {
        let start = self.offset();
        let inputs = self.affine_inputs()?;
        if !self.eat("->") {
            return Err(self.wrong_separator("AffineMap", "IntegerSet"));
        }
        let mut results = SmallVec::<[_; 6]>::new();
        self.list_in(Delimiter::Paren, " in affine map range", |parser| {
            parser.affine_sum(&inputs).map(|sum| results.push(sum))
        })?;
        self.blame(
            start,
            Attribute::affine_map(self.context, inputs.dims, inputs.symbols, &results),
        )
    }

    /// Parses `(d0)[s0] : (s0 - d0 >= 0)`, without `affine_set<…>` around it.
    pub fn integer_set(&mut self) -> Result<Attribute<'c>> {
        let start = self.offset();
        let inputs = self.affine_inputs()?;
        if !self.eat(":") {
            return Err(self.wrong_separator("IntegerSet", "AffineMap"));
        }
        let mut all = Vec::new();
        self.list_in(Delimiter::Paren, " in integer set constraint list", |parser| {
            parser.affine_constraint(&inputs).map(|one| all.push(one))
        })?;
        self.blame(start, Attribute::integer_set(self.context, inputs.dims, inputs.symbols, &all))
    }

    #[cold]
    fn wrong_separator(&self, wanted: &str, other: &str) -> crate::Diagnostic {
        match self.at("->") || self.at(":") {
            true => self.error(format_args!("expected {wanted}, but got {other}")),
            false => self.expected("'->' or ':'"),
        }
    }

    /// `'(' names? ')' ('[' names? ']')?`
    fn affine_inputs(&mut self) -> Result<Inputs<'c, 's>> {
        let mut by_name = HashMap::with_capacity_and_hasher(7, Default::default());
        let mut declare = |delimiter, place, input: fn(&'c Context, u32) -> AffineExpr<'c>| {
            let mut count = 0;
            let declared = self.list_in(delimiter, place, |parser| {
                let start = parser.offset();
                let name =
                    parser.optional_keyword().ok_or_else(|| parser.expected("bare identifier"))?;
                if by_name.insert(name, input(parser.context, count)).is_some() {
                    return Err(
                        parser.error_at(start, format_args!("redefinition of identifier '{name}'"))
                    );
                }
                count += 1;
                Ok(())
            });
            declared.map(|()| count)
        };
        let dims = declare(Delimiter::Paren, " in dimensional identifier list", AffineExpr::dim)?;
        let symbols = declare(Delimiter::OptionalSquare, " in symbol list", AffineExpr::symbol)?;
        Ok(Inputs { by_name, dims, symbols })
    }

    /// `sum ('>=' | '<=' | '==') sum`
    fn affine_constraint(&mut self, inputs: &Inputs<'c, 's>) -> Result<AffineConstraint<'c>> {
        let left = self.affine_sum(inputs)?;
        let relation = self.lexer.peek();
        if !((self.eat(">") || self.eat("<") || self.eat("=")) && self.eat("=")) {
            return Err(
                self.expected("'== affine-expr' or '>= affine-expr' at end of affine constraint")
            );
        }
        let right = self.affine_sum(inputs)?;
        let expr = if relation == b'<' { right.minus(left)? } else { left.minus(right)? };
        Ok(AffineConstraint { expr, is_equality: relation == b'=' })
    }

    /// `product (('+' | '-') product)*`
    fn affine_sum(&mut self, inputs: &Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
        let mut sum = self.affine_product(inputs)?;
        loop {
            sum = if self.eat("+") {
                AffineExpr::binary(AffineOp::Add, sum, self.affine_product(inputs)?)?
            } else if self.eat("-") {
                sum.minus(self.affine_product(inputs)?)?
            } else {
                return Ok(sum);
            };
        }
    }

    /// `operand (('*' | 'floordiv' | 'ceildiv' | 'mod') operand)*`
    fn affine_product(&mut self, inputs: &Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
        let mut product = self.affine_operand(inputs)?;
        loop {
            let start = self.offset();
            let token = if self.at("*") { "*" } else { self.lexer.peek_word() };
            let op = match token {
                "*" => AffineOp::Mul,
                "floordiv" => AffineOp::FloorDiv,
                "ceildiv" => AffineOp::CeilDiv,
                "mod" => AffineOp::Mod,
                _ => return Ok(product),
            };
            self.lexer.skip(token);
            let right = self.affine_operand(inputs)?;
            let may_swap = op == AffineOp::Mul && product.is_symbolic_or_constant();
            if !(right.is_symbolic_or_constant() || may_swap) {
                return Err(self.not_affine(start, token));
            }
            let mut simplifier = Simplifier::default();
            product = simplifier.apply(op, product, right)?;
            self.spend(simplifier.steps, "divisions of long affine sums")?;
        }
    }

    #[cold]
    fn not_affine(&self, start: usize, operator: &str) -> crate::Diagnostic {
        let operand = match operator {
            "*" => "at least one of the multiply operands".to_owned(),
            _ => format!("right operand of {operator}"),
        };
        self.error_at(
            start,
            format_args!(
                "non-affine expression: {operand} has to be either a constant or symbolic"
            ),
        )
    }

    /// `name | integer | '-' operand | '(' sum ')'`
    fn affine_operand(&mut self, inputs: &Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
        if self.eat("(") {
            let sum = self.nested(|parser| parser.affine_sum(inputs))?;
            return self.expect(")").map(|()| sum);
        }
        if self.eat("-") {
            // `-(…)` is one level, as it is in the expression, so that what prints reads back.
            let operand = |parser: &mut Self| parser.affine_operand(inputs);
            return Ok(if self.at("(") { operand(self) } else { self.nested(operand) }?.negated()?);
        }
        self.affine_leaf(inputs)
    }

    /// The tokens on either side say what is missing.
    #[cold]
    fn missing_operand(&self) -> crate::Diagnostic {
        let before = self.lexer.text()[..self.lexer.previous_end()].last();
        let cause = match (before, self.lexer.peek()) {
            (_, b'%') => "unexpected ssa identifier: ",
            (Some(b'('), b')') => "no expression inside parentheses: ",
            (Some(b'(' | b',' | b'='), b'+' | b'*') => "missing left operand of binary operator: ",
            (Some(b'(' | b',' | b'='), _) => "",
            (Some(b'-'), _) => {
                "missing operand of negation, or missing right operand of binary operator: "
            }
            _ => "missing right operand of binary operator: ",
        };
        self.expected("affine expression").with_prefix(cause)
    }

    fn affine_leaf(&mut self, inputs: &Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
        let start = self.offset();
        if let Some(value) = self.optional_integer().map_err(|error| {
            match self.lexer.text()[start..self.offset()].contains(&b'.') {
                true => error.with_prefix("expected affine expression: "),
                false => error.with_prefix("constant too large for index: "),
            }
        })? {
            return Ok(AffineExpr::constant(self.context, value));
        }
        let name = self.optional_keyword().ok_or_else(|| self.missing_operand())?;
        let input = inputs.by_name.get(name).copied();
        input.ok_or_else(|| {
            self.error_at(start, format_args!("use of undeclared identifier '{name}'"))
        })
    }
}
