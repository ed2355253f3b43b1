//! The types that the formats of `from_elements`, `to_elements` and `shuffle` leave to C++.

use super::{Dimension, dimensions, vector_of};
use crate::define::{Known, SyntaxHook, ints};
use crate::{Error, Result, Type};

pub(super) const FROM_ELEMENTS: SyntaxHook = SyntaxHook::new("%elements* =dest")
    .infer(|_, known| Ok(vec![known.ty("dest")?.element_or_self()]))
    .printable(|op| {
        op.result_types().all(|ty| element_count(ty) == Some(op.num_operands() as u64))
    });
pub(super) const TO_ELEMENTS: SyntaxHook = SyntaxHook::new("%source =_*").infer(elements);
pub(super) const SHUFFLE: SyntaxHook = SyntaxHook::new("%v1 %v2 #mask =_").infer(shuffled);

/// A few bytes of text can ask for any number of results.
const MAX_RESULTS: u64 = 1 << 16;

fn element_count(ty: Type<'_>) -> Option<u64> {
    ty.as_shaped()?.element_count()
}

fn elements<'c>(_: &str, known: &Known<'_, 'c>) -> Result<Vec<Type<'c>>> {
    let source = known.ty("source")?;
    match element_count(source) {
        Some(count @ ..=MAX_RESULTS) => Ok(vec![source.element_or_self(); count as usize]),
        _ => Err(Error::new(format_args!(
            "expected a vector of at most {MAX_RESULTS} elements, but found '{source}'"
        ))),
    }
}

/// Like the first operand, with one row for each entry of the mask.
fn shuffled<'c>(_: &str, known: &Known<'_, 'c>) -> Result<Vec<Type<'c>>> {
    let first = known.ty("v1")?;
    let mut shape = vec![Dimension::fixed(ints(known.attribute("mask")?).count() as i64)];
    shape.extend(dimensions(first)?.into_iter().skip(1));
    Ok(vec![vector_of(&shape, first.element_or_self())?])
}
