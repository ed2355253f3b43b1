//! Printing affine expressions, maps and sets.

use super::Printer;
use crate::ir::{AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};

/// Writes a dimension or a symbol.
type Input<'i, 'p, 'c> = &'i dyn Fn(&mut Printer<'p, 'c>, AffineKind<'c>);

impl<'p, 'c> Printer<'p, 'c> {
    /// `d0 + s0 * 2`.
    pub fn affine_expr(&mut self, expr: AffineExpr<'c>) {
        self.affine(expr, false, &|printer, input| match input {
            AffineKind::Dim(position) => printer.affine_input(b'd', position),
            AffineKind::Symbol(position) => printer.affine_input(b's', position),
            _ => {}
        });
    }

    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: AffineMap<'c>) {
        self.affine_inputs(map.dims, map.symbols);
        self.text(" -> (");
        self.list(map.results.iter().copied(), Self::affine_expr);
        self.out.push(b')');
    }

    /// `(d0)[s0] : (d0 - s0 >= 0)`.
    pub fn integer_set(&mut self, set: IntegerSet<'c>) {
        self.affine_inputs(set.dims, set.symbols);
        self.text(" : (");
        self.list(set.constraints, |printer, constraint| {
            printer.affine_expr(constraint.expr);
            printer.text(if constraint.is_equality { " == 0" } else { " >= 0" });
        });
        self.out.push(b')');
    }

    fn affine_inputs(&mut self, dims: u32, symbols: u32) {
        self.out.push(b'(');
        self.list(0..dims, |printer, position| printer.affine_input(b'd', position));
        self.out.push(b')');
        if symbols > 0 {
            self.out.push(b'[');
            self.list(0..symbols, |printer, position| printer.affine_input(b's', position));
            self.out.push(b']');
        }
    }

    fn affine_input(&mut self, letter: u8, position: u32) {
        self.out.push(letter);
        self.integer(position);
    }

    /// With `enclosed`, an expression that has an operator goes in parentheses.
    pub(super) fn affine(
        &mut self,
        expr: AffineExpr<'c>,
        enclosed: bool,
        input: Input<'_, 'p, 'c>,
    ) {
        let (op, left, right) = match expr.kind() {
            kind @ (AffineKind::Dim(_) | AffineKind::Symbol(_)) => return input(self, kind),
            // Its magnitude is too large for a literal.
            AffineKind::Constant(i64::MIN) => return self.text("(-9223372036854775807 - 1)"),
            AffineKind::Constant(value) => return self.integer(value),
            AffineKind::Binary(op, left, right) => (op, left, right),
        };
        self.out.extend(enclosed.then_some(b'('));
        let spelling = match op {
            AffineOp::Add => " + ",
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        if op == AffineOp::Add {
            let mut terms: smallvec::SmallVec<[_; 8]> = expr.terms_reversed().collect();
            self.affine(terms.pop().unwrap_or(left), false, input);
            terms.into_iter().rev().for_each(|term| self.affine_term(term, input));
        } else if op == AffineOp::Mul && right.as_constant() == Some(-1) {
            self.out.push(b'-');
            self.affine(left, true, input);
        } else {
            self.affine(left, true, input);
            self.text(spelling);
            self.affine(right, true, input);
        }
        self.out.extend(enclosed.then_some(b')'));
    }

    /// The right side of a sum with its sign, which is minus for a negative constant or factor.
    fn affine_term(&mut self, term: AffineExpr<'c>, input: Input<'_, 'p, 'c>) {
        match (term.with_constant(AffineOp::Mul), term.as_constant()) {
            (Some((negated, -1)), _) => {
                self.text(" - ");
                self.affine(negated, negated.operands(AffineOp::Add).is_some(), input);
            }
            (Some((scaled, factor @ ..-1)), _) if factor != i64::MIN => {
                self.text(" - ");
                self.affine(scaled, true, input);
                self.text(" * ");
                self.integer(factor.unsigned_abs());
            }
            (_, Some(value @ ..0)) if value != i64::MIN => {
                self.text(" - ");
                self.integer(value.unsigned_abs());
            }
            _ => {
                self.text(" + ");
                self.affine(term, false, input);
            }
        }
    }
}
