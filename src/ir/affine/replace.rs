//! Substitution in affine expressions.

use std::ops::Range;

use super::{AffineExpr, AffineKind, AffineMap, AffineOp};
use crate::{Attribute, Context, Error, Result};

impl<'c> AffineExpr<'c> {
    /// This expression with each part replaced for which `replacement` has an answer, and
    /// simplified again. Larger parts are asked about first, and answers are not looked into.
    ///
    /// ```
    /// use dialect_registry::{AffineExpr, Context};
    ///
    /// let context = Context::new();
    /// let (d0, s0) = (AffineExpr::dim(&context, 0), AffineExpr::symbol(&context, 0));
    /// let seven = AffineExpr::constant(&context, 7);
    /// let bound = d0.minus(s0)?.replace(&mut |part| (part == s0).then_some(seven))?;
    /// assert_eq!(bound.to_string(), "d0 - 7");
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    pub fn replace(self, replacement: &mut impl FnMut(Self) -> Option<Self>) -> Result<Self> {
        // A sum nests to the left without limit, so that side is a loop.
        let (mut first, mut enclosing) = (self, Vec::new());
        let mut result = loop {
            match (replacement(first), first.kind()) {
                (Some(answer), _) => {
                    break answer.check_context(self.context()).map(|()| answer)?;
                }
                (None, AffineKind::Binary(op, left, right)) => {
                    enclosing.push((first, op, left, right));
                    first = left;
                }
                (None, _) => break first,
            }
        };
        for (whole, op, left, right) in enclosing.into_iter().rev() {
            let operands = (result, right.replace(replacement)?);
            result = match operands == (left, right) {
                true => whole,
                false => Self::binary(op, operands.0, operands.1)?,
            };
        }
        Ok(result)
    }

    /// This expression with each dimension and symbol replaced by the entry at its position.
    /// Those past the end stay. With a map's results as `dims`, it composes the two.
    ///
    /// ```
    /// use dialect_registry::{AffineExpr, Context};
    ///
    /// let context = Context::new();
    /// let [d0, d1] = [0, 1].map(|position| AffineExpr::dim(&context, position));
    /// assert_eq!(d0.minus(d1)?.replace_inputs(&[d1, d0], &[])?, d1.minus(d0)?);
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    pub fn replace_inputs(self, dims: &[Self], symbols: &[Self]) -> Result<Self> {
        self.replace(&mut |part| match part.kind() {
            AffineKind::Dim(position) => dims.get(position as usize).copied(),
            AffineKind::Symbol(position) => symbols.get(position as usize).copied(),
            _ => None,
        })
    }

    /// This expression with `shift` added to the dimensions whose positions are in `range`.
    ///
    /// ```
    /// use dialect_registry::{AffineExpr, Context};
    ///
    /// let context = Context::new();
    /// let [d0, d1] = [0, 1].map(|position| AffineExpr::dim(&context, position));
    /// assert_eq!(d0.minus(d1)?.shift_dims(1..2, 3)?.to_string(), "d0 - d4");
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    pub fn shift_dims(self, range: Range<u32>, shift: u32) -> Result<Self> {
        check_shift(range.end, shift)?;
        self.replace(&mut |part| match part.kind() {
            AffineKind::Dim(position) if range.contains(&position) => {
                Some(Self::dim(self.context(), position + shift))
            }
            _ => None,
        })
    }

    /// Like [`shift_dims`](Self::shift_dims), for symbols.
    pub fn shift_symbols(self, range: Range<u32>, shift: u32) -> Result<Self> {
        check_shift(range.end, shift)?;
        self.replace(&mut |part| match part.kind() {
            AffineKind::Symbol(position) if range.contains(&position) => {
                Some(Self::symbol(self.context(), position + shift))
            }
            _ => None,
        })
    }

    /// Calls `visit` with each dimension, symbol and constant in this expression.
    fn for_each_leaf(self, visit: &mut impl FnMut(AffineKind<'c>)) {
        match self.kind() {
            AffineKind::Binary(AffineOp::Add, ..) => {
                self.terms_reversed().for_each(|term| term.for_each_leaf(visit));
            }
            AffineKind::Binary(_, left, right) => {
                left.for_each_leaf(visit);
                right.for_each_leaf(visit);
            }
            leaf => visit(leaf),
        }
    }
}

fn check_shift(end: u32, shift: u32) -> Result<()> {
    let overflow = || Error::new(format!("positions up to {end} cannot be shifted by {shift}"));
    end.checked_add(shift).map(drop).ok_or_else(overflow)
}

impl<'c> AffineMap<'c> {
    /// The maps, as attributes of `context`, without the symbols that none of them uses. The
    /// others keep their order.
    ///
    /// ```
    /// use dialect_registry::{AffineMap, Context, parse_attribute};
    ///
    /// let context = Context::new();
    /// let map = parse_attribute(&context, "affine_map<(d0)[s0, s1] -> (d0 + s1)>")?;
    /// let maps = AffineMap::compress_unused_symbols(&context, &[map.as_affine_map().unwrap()])?;
    /// assert_eq!(maps[0].to_string(), "affine_map<(d0)[s0] -> (d0 + s0)>");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compress_unused_symbols(
        context: &'c Context,
        maps: &[Self],
    ) -> Result<Vec<Attribute<'c>>> {
        let mut used = Vec::new();
        for result in maps.iter().flat_map(|map| map.results) {
            result.for_each_leaf(&mut |leaf| {
                if let AffineKind::Symbol(position) = leaf {
                    used.push(position);
                }
            });
        }
        used.sort_unstable();
        used.dedup();
        let mut renumber = |part: AffineExpr<'c>| match part.kind() {
            AffineKind::Symbol(position) => {
                Some(AffineExpr::symbol(context, used.binary_search(&position).ok()? as u32))
            }
            _ => None,
        };
        let compress = |map: &Self| {
            let results = map.results.iter().map(|result| result.replace(&mut renumber));
            let results = results.collect::<Result<Vec<_>>>()?;
            Attribute::affine_map(context, map.dims, used.len() as u32, &results)
        };
        maps.iter().map(compress).collect()
    }
}
