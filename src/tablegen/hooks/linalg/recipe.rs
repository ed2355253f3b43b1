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
            if !step.attributes.is_empty() {
                state.attributes = Some(Dictionary::new(self.context, &step.attributes)?);
            }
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
            && self.describes_attributes(op)
    }

    /// Whether `op` has the attributes of this step, the defaults of the others, and no more.
    fn describes_attributes(&self, op: Op<'_, 'c>) -> bool {
        let declared = op.hooks().ok().flatten().map_or(&[][..], |it| it.inherent_attributes());
        let is_declared =
            |entry: &NamedAttribute| declared.iter().any(|it| entry.name == it.name());
        let is_given = |name: &str| self.attributes.iter().any(|entry| entry.name == name);
        let mut expected = self.attributes.len();
        for attribute in declared.iter().filter(|it| !is_given(it.name())) {
            if let Some(default) = &attribute.default {
                if op.property(attribute.name()) != default.get(op.context()).ok() {
                    return false;
                }
                expected += 1;
            }
        }
        op.properties().is_none_or(|properties| properties.as_dictionary().is_some())
            && op.inherent_attributes().iter().all(is_declared)
            && op.inherent_attributes().len() + op.discardable_attributes().len() == expected
            && self.attributes.iter().all(|&given| op.attributes().any(|entry| entry == given))
    }
}
