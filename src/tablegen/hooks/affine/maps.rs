//! The two ways to write a map with its operands: after it, as in `#map(%i)[%n]`, and within it, as
//! in `[%i + symbol(%n)]`.

use smallvec::SmallVec;

use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::syntax::{Names, Result};
use crate::ir::{AffineKind, AffineMap, AffineOp};
use crate::parser::{AffineOperands, Delimiter, OpParser, ParsedOperation};
use crate::{AffineExpr, Attribute, Op, OpPrinter, Value};

pub(super) type Exprs<'c> = SmallVec<[AffineExpr<'c>; 4]>;
pub(super) type Operands<'a, 'c> = SmallVec<[Value<'a, 'c>; 6]>;

/// Values within a map are found by comparing each with all before it, here and in the parser.
const MAX_OPERANDS: usize = 256;

/// The map in the attribute of `op` that is called `name`.
pub(super) fn map_of<'c>(op: Op<'_, 'c>, name: &str) -> Option<AffineMap<'c>> {
    op.attribute(name)?.as_affine_map()
}

pub(super) fn input_count(map: AffineMap<'_>) -> usize {
    map.dims as usize + map.symbols as usize
}

/// Reads `(%dim, ..) ([%symbol, ..])?` into `op`, for a map or set that has so many of each.
pub(super) fn parse_inputs<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    dims: u32,
    symbols: u32,
) -> Result {
    let lists = [(Delimiter::Paren, dims, "dim"), (Delimiter::OptionalSquare, symbols, "symbol")];
    for (delimiter, count, what) in lists {
        let (start, mut names) = (parser.offset(), Names::new());
        parser.operand_list(delimiter, &mut names)?;
        if names.len() != count as usize {
            let found = names.len();
            let message = format_args!("expected {count} {what} operands, but found {found}");
            return Err(parser.error_at(start, message));
        }
        resolve_indices(parser, op, &names)?;
    }
    Ok(())
}

/// `#map(%i)[%n]`, for a map or set that has `dims` dimensions.
pub(super) fn print_applied<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    map: Attribute<'c>,
    dims: u32,
    mut operands: impl ExactSizeIterator<Item = Value<'a, 'c>>,
) {
    printer.attribute(map);
    printer.text("(");
    printer.operands(operands.by_ref().take(dims as usize));
    printer.text(")");
    if operands.len() > 0 {
        printer.text("[");
        printer.operands(operands);
        printer.text("]");
    }
}

/// A map that has been read with its operands within it.
#[derive(Default)]
pub(super) struct WrittenMap<'c, 's> {
    pub(super) operands: AffineOperands<'s>,
    pub(super) results: Exprs<'c>,
}

impl<'c, 's> WrittenMap<'c, 's> {
    /// Reads a list of expressions, as further results.
    pub(super) fn read(&mut self, parser: &mut OpParser<'c, 's>, delimiter: Delimiter) -> Result {
        parser.affine_exprs_of_values(delimiter, &mut self.operands, &mut self.results)
    }

    /// Adds the operands to `op`, and gives the map.
    pub(super) fn resolve(
        &self,
        parser: &mut OpParser<'c, 's>,
        op: &mut ParsedOperation<'c>,
    ) -> Result<Attribute<'c>> {
        let (dims, symbols) = (self.operands.dims(), self.operands.symbols());
        resolve_indices(parser, op, dims)?;
        resolve_indices(parser, op, symbols)?;
        let context = parser.context();
        Ok(Attribute::affine_map(context, dims.len() as u32, symbols.len() as u32, &self.results)?)
    }
}

/// A map with a value for each of its inputs.
pub(super) struct BoundMap<'a, 'c> {
    pub(super) map: AffineMap<'c>,
    operands: Operands<'a, 'c>,
}

impl<'a, 'c> BoundMap<'a, 'c> {
    /// Takes as many of `operands` as `map` needs, if there are enough.
    pub(super) fn take(
        map: AffineMap<'c>,
        operands: &mut impl Iterator<Item = Value<'a, 'c>>,
    ) -> Option<Self> {
        let operands: Operands = operands.take(input_count(map)).collect();
        (operands.len() == input_count(map)).then_some(BoundMap { map, operands })
    }

    /// Whether reading what [`print`](Self::print) writes gives this very map and these operands.
    /// The reader makes one input for each value, and numbers them as it meets them.
    pub(super) fn reads_back(&self) -> bool {
        let is_new = |(at, value)| !self.operands[..at].contains(value);
        let mut met = [0, 0];
        self.operands.len() <= MAX_OPERANDS
            && self.operands.iter().enumerate().all(is_new)
            && self.operands.iter().all(|value| value.ty().is_index())
            && self.map.results.iter().all(|&result| meets_in_order(result, &mut met))
            && met == [self.map.dims, self.map.symbols]
    }

    /// Some results of the map, with commas between.
    pub(super) fn print(&self, printer: &mut OpPrinter<'_, 'a, 'c>, results: &[AffineExpr<'c>]) {
        let (dims, symbols) = self.operands.split_at(self.map.dims as usize);
        printer.list(results, |printer, &expr| printer.affine_expr_of_values(expr, dims, symbols));
    }
}

/// Whether `expr` skips no dimension and no symbol. `met` counts those that have come so far.
fn meets_in_order(expr: AffineExpr<'_>, met: &mut [u32; 2]) -> bool {
    let (position, count) = match expr.kind() {
        AffineKind::Dim(position) => (position, &mut met[0]),
        AffineKind::Symbol(position) => (position, &mut met[1]),
        AffineKind::Constant(_) => return true,
        // A sum may be too long to recur on.
        AffineKind::Binary(AffineOp::Add, ..) => {
            let terms: Exprs = expr.terms_reversed().collect();
            return terms.into_iter().rev().all(|term| meets_in_order(term, met));
        }
        AffineKind::Binary(_, left, right) => {
            return meets_in_order(left, met) && meets_in_order(right, met);
        }
    };
    *count += u32::from(position == *count);
    position < *count
}
