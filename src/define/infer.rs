//! Result types for code that builds an operation without a [`Draft`](super::Draft).

use smallvec::SmallVec;

use super::OpDefinition;
use super::layout::List;
use super::rules::{ByPart, of_part};
use crate::{Context, NamedAttribute, Result, Type};

impl OpDefinition {
    /// The result types that follow from the attributes and the types of the operands.
    ///
    /// `sizes` says how many operands each part has. If it does not have a size for each, the first
    /// part that is not single gets all the operands that the others leave.
    #[inline]
    pub fn result_types<'c>(
        &self,
        context: &'c Context,
        operands: &[Type<'c>],
        sizes: &[i32],
        attributes: &[NamedAttribute<'c>],
    ) -> Result<SmallVec<[Type<'c>; 2]>> {
        let (layout, mut types) = (&self.plan().layout, ByPart::new());
        let list = layout.list(List::Operands);
        let (mut spare, mut operands) =
            (operands.len().saturating_sub(list.singles()), operands.iter());
        for (index, &part) in list.parts.iter().enumerate() {
            let size = match self.parts[part].arity {
                _ if sizes.len() == list.parts.len() => sizes[index] as usize,
                super::Arity::Single => 1,
                _ => std::mem::take(&mut spare),
            };
            operands.by_ref().take(size).for_each(|&ty| types.push((part as u8, ty)));
        }
        self.infer_results(context, attributes, &mut types)?;
        Ok(layout
            .list(List::Results)
            .parts
            .iter()
            .flat_map(|&part| of_part(&types, part))
            .collect())
    }
}
