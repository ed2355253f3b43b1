//! Affine maps and integer sets.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Delimiter, OpParser, Parser, Result, UnresolvedOperand};
use crate::ir::Simplifier;
use crate::{AffineConstraint, AffineExpr, AffineOp, Attribute, Context};

/// How an expression names its dimensions and symbols.
trait Inputs<'c, 's> {
    fn read(&mut self, parser: &mut Parser<'c, 's>) -> Result<AffineExpr<'c>>;
}

/// The dimensions and symbols that a map or set declares.
struct Declared<'c, 's> {
    by_name: HashMap<&'s str, AffineExpr<'c>>,
    dims: u32,
    symbols: u32,
}

impl<'c, 's> Parser<'c, 's> {
    /// Parses `(d0)[s0] -> (d0 + s0)`, without `affine_map<…>` around it.
    pub fn affine_map(&mut self) -> Result<Attribute<'c>> {
        let start = self.offset();
        let mut inputs = self.affine_inputs()?;
        if !self.eat("->") {
            return Err(self.wrong_separator("AffineMap", "IntegerSet"));
        }
        let mut results = SmallVec::<[_; 6]>::new();
        self.list_in(Delimiter::Paren, " in affine map range", |parser| {
            parser.affine_sum(&mut inputs).map(|sum| results.push(sum))
        })?;
        self.blame(
            start,
            Attribute::affine_map(self.context, inputs.dims, inputs.symbols, &results),
        )
    }

    /// Parses `(d0)[s0] : (s0 - d0 >= 0)`, without `affine_set<…>` around it.
    pub fn integer_set(&mut self) -> Result<Attribute<'c>> {
        let start = self.offset();
        let mut inputs = self.affine_inputs()?;
        if !self.eat(":") {
            return Err(self.wrong_separator("IntegerSet", "AffineMap"));
        }
        let mut all = Vec::new();
        self.list_in(Delimiter::Paren, " in integer set constraint list", |parser| {
            parser.affine_constraint(&mut inputs).map(|one| all.push(one))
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
    fn affine_inputs(&mut self) -> Result<Declared<'c, 's>> {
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
        Ok(Declared { by_name, dims, symbols })
    }

    /// `sum ('>=' | '<=' | '==') sum`
    fn affine_constraint(
        &mut self,
        inputs: &mut impl Inputs<'c, 's>,
    ) -> Result<AffineConstraint<'c>> {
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
    fn affine_sum(&mut self, inputs: &mut impl Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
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
    fn affine_product(&mut self, inputs: &mut impl Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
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
            if !AffineExpr::is_affine_product(op, product, right) {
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
    fn affine_operand(&mut self, inputs: &mut impl Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
        if self.eat("(") {
            let sum = self.nested(|parser| parser.affine_sum(inputs))?;
            return self.expect(")").map(|()| sum);
        }
        if self.eat("-") {
            // `-(…)` is one level, as it is in the expression, so that what prints reads back.
            let mut operand = |parser: &mut Self| parser.affine_operand(inputs);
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

    fn affine_leaf(&mut self, inputs: &mut impl Inputs<'c, 's>) -> Result<AffineExpr<'c>> {
        let start = self.offset();
        if let Some(value) = self.optional_integer().map_err(|error| {
            match self.lexer.text()[start..self.offset()].contains(&b'.') {
                true => error.with_prefix("expected affine expression: "),
                false => error.with_prefix("constant too large for index: "),
            }
        })? {
            return Ok(AffineExpr::constant(self.context, value));
        }
        inputs.read(self)
    }
}

impl<'c, 's> Inputs<'c, 's> for Declared<'c, 's> {
    fn read(&mut self, parser: &mut Parser<'c, 's>) -> Result<AffineExpr<'c>> {
        let start = parser.offset();
        let name = parser.optional_keyword().ok_or_else(|| parser.missing_operand())?;
        self.by_name.get(name).copied().ok_or_else(|| {
            parser.error_at(start, format_args!("use of undeclared identifier '{name}'"))
        })
    }
}

/// The values that the dimensions and symbols of some affine expressions stand for. Each is listed
/// once, in the order in which the text first names it.
#[derive(Debug, Default)]
pub struct AffineOperands<'s> {
    dims: SmallVec<[UnresolvedOperand<'s>; 4]>,
    symbols: SmallVec<[UnresolvedOperand<'s>; 4]>,
}

impl<'s> AffineOperands<'s> {
    /// The values of `d0`, `d1` and so on.
    pub fn dims(&self) -> &[UnresolvedOperand<'s>] {
        &self.dims
    }

    /// The values of `s0`, `s1` and so on.
    pub fn symbols(&self) -> &[UnresolvedOperand<'s>] {
        &self.symbols
    }
}

/// Inputs that are written as `%i` and `symbol(%n)`.
struct Values<'v, 'c, 's> {
    operands: &'v mut AffineOperands<'s>,
    /// As in MLIR, a value stays the dimension or symbol that it first was within one list.
    seen: SmallVec<[(UnresolvedOperand<'s>, AffineExpr<'c>); 4]>,
}

impl<'c, 's> Inputs<'c, 's> for Values<'_, 'c, 's> {
    fn read(&mut self, parser: &mut Parser<'c, 's>) -> Result<AffineExpr<'c>> {
        let is_symbol = parser.eat_keyword("symbol");
        if is_symbol {
            parser.expect("(")?;
        } else if !parser.at("%") {
            return Err(parser.missing_operand());
        }
        let value = parser.ssa_use()?;
        if is_symbol {
            parser.expect(")")?;
        }
        let AffineOperands { dims, symbols } = self.operands;
        parser.spend((dims.len() + symbols.len()) as _, "values in affine expressions")?;
        let is_same =
            |other: &UnresolvedOperand| (other.name, other.index) == (value.name, value.index);
        if let Some(&(_, input)) = self.seen.iter().find(|(other, _)| is_same(other)) {
            return Ok(input);
        }
        let list = if is_symbol { symbols } else { dims };
        let position = list.iter().position(is_same).unwrap_or(list.len());
        if position == list.len() {
            list.push(value);
        }
        let make = if is_symbol { AffineExpr::symbol } else { AffineExpr::dim };
        let input = make(parser.context, position as u32);
        self.seen.push((value, input));
        Ok(input)
    }
}

impl<'c, 's> OpParser<'c, 's> {
    /// Parses `%i + symbol(%n)`, and adds the values that are new to `operands`.
    pub fn affine_expr_of_values(
        &mut self,
        operands: &mut AffineOperands<'s>,
    ) -> Result<AffineExpr<'c>> {
        self.affine_sum(&mut Values { operands, seen: SmallVec::new() })
    }

    /// Parses a list of [such expressions](Self::affine_expr_of_values) into `results`.
    pub fn affine_exprs_of_values(
        &mut self,
        delimiter: Delimiter,
        operands: &mut AffineOperands<'s>,
        results: &mut impl Extend<AffineExpr<'c>>,
    ) -> Result<()> {
        let mut inputs = Values { operands, seen: SmallVec::new() };
        self.list_in(delimiter, " in affine map", |parser| {
            parser.affine_sum(&mut inputs).map(|sum| results.extend([sum]))
        })
    }
}
