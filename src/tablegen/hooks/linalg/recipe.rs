//! A description of the region that a custom form leaves out. The parser builds the region from
//! it, and the printer compares a region with it, so the two cannot disagree.

use smallvec::SmallVec;

use crate::{
    BlockPoint, Context, Dictionary, InsertPoint, Location, Module, NamedAttribute, Op, RegionId,
    Result, Type, TypeKind, ValueId,
};

const YIELD: &str = "linalg.yield";

/// A value, by its position among the arguments of the block and then the results of the steps.
pub(super) type Slot = usize;

/// A block of operations that have one result each, and a yield of one value.
pub(super) struct Recipe<'r, 'c> {
    context: &'c Context,
    /// By slot.
    types: SmallVec<[Type<'c>; 12]>,
    steps: SmallVec<[Step<'r, 'c>; 4]>,
    pub(super) yielded: Slot,
}

struct Step<'r, 'c> {
    name: &'r str,
    operands: SmallVec<[Slot; 3]>,
    /// Those that it has besides its defaults.
    attributes: SmallVec<[NamedAttribute<'c>; 1]>,
}

impl<'r, 'c> Recipe<'r, 'c> {
    /// A block with an argument for an element of each operand, which yields the first.
    pub(super) fn new(context: &'c Context, operands: impl Iterator<Item = Type<'c>>) -> Self {
        let types = operands.map(|ty| match ty.kind() {
            TypeKind::Tensor { element, .. } | TypeKind::MemRef { element, .. } => element,
            _ => ty,
        });
        Recipe { context, types: types.collect(), steps: SmallVec::new(), yielded: 0 }
    }

    pub(super) fn context(&self) -> &'c Context {
        self.context
    }

    pub(super) fn argument_count(&self) -> usize {
        self.types.len() - self.steps.len()
    }

    pub(super) fn ty(&self, value: Slot) -> Type<'c> {
        self.types[value]
    }

    /// Adds an operation whose result has the type `ty`.
    pub(super) fn add(&mut self, name: &'r str, operands: &[Slot], ty: Type<'c>) -> Slot {
        self.add_with(name, operands, [], ty)
    }

    pub(super) fn add_with(
        &mut self,
        name: &'r str,
        operands: &[Slot],
        attributes: impl IntoIterator<Item = NamedAttribute<'c>>,
        ty: Type<'c>,
    ) -> Slot {
        let attributes = attributes.into_iter().collect();
        self.steps.push(Step { name, operands: operands.into(), attributes });
        self.types.push(ty);
        self.types.len() - 1
    }

    /// Makes the region. There must be an argument or a step to yield.
    pub(super) fn build(
        &self,
        module: &mut Module<'c>,
        location: Location<'c>,
    ) -> Result<RegionId> {
        let (arguments, results) = self.types.split_at(self.argument_count());
        let region = module.create_region();
        let block = module.add_block(BlockPoint::End(region), arguments, location)?;
        let mut values: SmallVec<[ValueId; 12]> =
            module.block(block)?.arguments().map(|argument| argument.id()).collect();
        let mut builder = module.builder(InsertPoint::End(block), location);
        for (step, &ty) in self.steps.iter().zip(results) {
            let mut state = builder.state(step.name).with_results(&[ty]);
            state.operands.extend(step.operands.iter().map(|&slot| values[slot]));
            state.attributes = step.dictionary(self.context)?;
            let op = builder.add(&state)?;
            values.extend(builder.op(op)?.results().map(|result| result.id()));
        }
        builder.build(YIELD, &[values[self.yielded]], &[])?;
        Ok(region)
    }

    /// Whether [`build`](Self::build) would make the region of `owner`, locations aside.
    pub(super) fn describes_region_of(&self, owner: Op<'_, 'c>) -> bool {
        let (arguments, results) = self.types.split_at(self.argument_count());
        let region = owner.region(0).filter(|region| region.has_one_block());
        let Some(block) = region.and_then(|region| region.entry()) else { return false };
        if !block.argument_types().eq(arguments.iter().copied()) {
            return false;
        }
        let mut values: SmallVec<[ValueId; 12]> = block.arguments().map(|it| it.id()).collect();
        let mut ops = block.ops();
        for (step, &ty) in self.steps.iter().zip(results) {
            let Some(op) = ops.next().filter(|&op| step.describes(op, &values, &[ty])) else {
                return false;
            };
            values.extend(op.results().map(|result| result.id()));
        }
        let operands = [self.yielded][..].into();
        let last = Step { name: YIELD, operands, attributes: SmallVec::new() };
        ops.next().is_some_and(|op| last.describes(op, &values, &[])) && ops.next().is_none()
    }
}

impl<'c> Step<'_, 'c> {
    fn describes(&self, op: Op<'_, 'c>, values: &[ValueId], results: &[Type<'c>]) -> bool {
        let operands = self.operands.iter().map(|&slot| values.get(slot).copied());
        op.name().as_str() == self.name
            && op.operands().map(|operand| Some(operand.id())).eq(operands)
            && op.result_types().eq(results.iter().copied())
            && op.num_regions() + op.num_successors() == 0
            && self.describes_attributes(op).unwrap_or(false)
    }

    /// Whether `op` has the attributes of this step, the defaults of the others, and no more.
    fn describes_attributes(&self, op: Op<'_, 'c>) -> Result<bool> {
        let given = self.dictionary(op.context())?;
        let expected = op.module().sort_attributes(op.hooks()?, None, given)?;
        Ok(expected == (op.properties(), op.attribute_dictionary()))
    }

    fn dictionary(&self, context: &'c Context) -> Result<Option<Dictionary<'c>>> {
        let entries = Some(&self.attributes).filter(|entries| !entries.is_empty());
        entries.map(|entries| Dictionary::new(context, entries)).transpose()
    }
}
