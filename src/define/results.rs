//! The types of results, for every builder: a [`Draft`](super::Draft), C's and Python's.

use smallvec::SmallVec;

use super::OpDefinition;
use super::division::{List, Sizes};
use super::rules::{ByPart, of_part};
use crate::{Context, Error, NamedAttribute, Result, Type};

impl OpDefinition {
    /// Whether the result types follow from the operands and attributes.
    pub fn infers_results(&self) -> bool {
        self.plan().compiled().is_ok_and(|compiled| compiled.results.is_some())
    }

    /// The result types that follow from the attributes and the types of the operands.
    ///
    /// `sizes` says how many operands each part has. If it does not have a size for each, they are
    /// divided as those of an operation with these attributes are.
    #[inline]
    pub fn result_types<'c>(
        &self,
        context: &'c Context,
        operands: &[Type<'c>],
        sizes: &[i32],
        attributes: &[NamedAttribute<'c>],
    ) -> Result<SmallVec<[Type<'c>; 2]>> {
        let (division, mut types) = (self.division(List::Operands), ByPart::new());
        let divided: Sizes;
        let sizes = if sizes.len() == division.parts.len() {
            sizes
        } else {
            let find = |name| attributes.iter().find(|entry| entry.name == name);
            let stated = division.segments.and_then(find).map(|entry| entry.value);
            divided = division.sizes(stated, operands.len()).map(|size| size as i32).collect();
            &divided
        };
        self.infer(context, operands.iter().copied().map(Ok), sizes, attributes, &mut types)?;
        let results = self.division(List::Results).parts.iter();
        Ok(results.flat_map(|&part| of_part(&types, part)).collect())
    }

    /// Fills `types` with those of the operands and of the results.
    #[inline]
    pub(super) fn infer<'c>(
        &self,
        context: &'c Context,
        mut operands: impl Iterator<Item = Result<Type<'c>>>,
        sizes: &[i32],
        attributes: &[NamedAttribute<'c>],
        types: &mut ByPart<Type<'c>>,
    ) -> Result<()> {
        let plan = self.plan();
        for (&part, &size) in plan.layout.list(List::Operands).parts.iter().zip(sizes) {
            for ty in operands.by_ref().take(size as usize) {
                types.push((part as u8, ty?));
            }
        }
        match &plan.compiled()?.results {
            Some(inferences) => inferences.run(self, context, [attributes, &[]], types),
            None if plan.layout.list(List::Results).singles() == 0 => Ok(()),
            None => Err(Error::new(format_args!(
                "the result types of '{}' cannot be inferred; give them with `results`",
                self.name
            ))),
        }
    }
}
