//! Making operations.

use std::sync::atomic::AtomicU64;

use smallvec::SmallVec;

use super::attributes;
use crate::core::suggest::did_you_mean;
use crate::ir::operation::id::NodeId;
use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::links::{Target, Uses};
use crate::ir::operation::storage::node::{NONE, Node, OpData, Results};
use crate::ir::operation::{BlockId, Module, OpHooks, OpId, RegionId, ValueId};
use crate::ir::{Attribute, Dictionary, Location, Type};
use crate::{OperationName, Result};

/// Everything that [`Module::create`] needs to make an operation.
#[derive(Clone, Debug)]
pub struct OperationState<'c> {
    /// What operation it is.
    pub name: OperationName<'c>,
    /// Where it comes from.
    pub location: Location<'c>,
    /// The values that it uses.
    pub operands: SmallVec<[ValueId; 4]>,
    /// The types of the values that it defines.
    pub result_types: SmallVec<[Type<'c>; 2]>,
    /// Its inherent attributes, as a dictionary. An opaque operation may have any attribute here.
    pub properties: Option<Attribute<'c>>,
    /// Its other attributes. Inherent ones found here move to the properties.
    pub attributes: Option<Dictionary<'c>>,
    /// The blocks that it may branch to.
    pub successors: SmallVec<[BlockId; 2]>,
    /// Detached regions, which become its own.
    pub regions: SmallVec<[RegionId; 2]>,
}

/// An [`OperationState`] without its operands, borrowed from wherever its parts are.
pub(crate) struct Parts<'p, 'c> {
    pub(crate) name: OperationName<'c>,
    pub(crate) location: Location<'c>,
    pub(crate) properties: Option<Attribute<'c>>,
    pub(crate) attributes: Option<Dictionary<'c>>,
    pub(crate) result_types: &'p [Type<'c>],
    pub(crate) successors: &'p [BlockId],
    pub(crate) regions: &'p [RegionId],
}

impl<'c> OperationState<'c> {
    /// An operation with nothing but a name and a location.
    #[inline]
    pub fn new(name: OperationName<'c>, location: Location<'c>) -> Self {
        OperationState {
            name,
            location,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            properties: None,
            attributes: None,
            successors: SmallVec::new(),
            regions: SmallVec::new(),
        }
    }

    /// Adds operands.
    #[must_use]
    #[inline]
    pub fn with_operands(mut self, operands: &[ValueId]) -> Self {
        self.operands.extend_from_slice(operands);
        self
    }

    /// Adds results.
    #[must_use]
    #[inline]
    pub fn with_results(mut self, types: &[Type<'c>]) -> Self {
        self.result_types.extend_from_slice(types);
        self
    }

    /// Adds successors.
    #[must_use]
    pub fn with_successors(mut self, successors: &[BlockId]) -> Self {
        self.successors.extend_from_slice(successors);
        self
    }

    /// Adds regions.
    #[must_use]
    pub fn with_regions(mut self, regions: &[RegionId]) -> Self {
        self.regions.extend_from_slice(regions);
        self
    }

    /// Adds an attribute, inherent or not, in place of any other of that name.
    pub fn with_attribute(mut self, name: &str, value: Attribute<'c>) -> Result<Self> {
        self.attributes =
            attributes::changed(self.name.context(), self.attributes, name, Some(value))?;
        Ok(self)
    }
}

impl<'c> Module<'c> {
    /// Makes a detached operation, loading its dialect if need be. It is not verified.
    ///
    /// Fails if the dialect is not registered (unless the context allows that), if the dialect has
    /// no such operation (unless it allows that), or if any part is stale or from elsewhere.
    pub fn create(&mut self, state: &OperationState<'c>) -> Result<OpId> {
        let OperationState { name, location, properties, attributes, .. } = *state;
        let (result_types, successors, regions) =
            (&*state.result_types, &*state.successors, &*state.regions);
        let parts =
            Parts { name, location, properties, attributes, result_types, successors, regions };
        self.create_from(&parts, &state.operands)
    }

    #[inline(always)]
    pub(crate) fn create_from(
        &mut self,
        parts: &Parts<'_, 'c>,
        operands: &[ValueId],
    ) -> Result<OpId> {
        self.check_context(parts.name.context(), "operation name")?;
        let hooks = parts.name.interface::<dyn OpHooks>()?;
        if hooks.is_none() {
            check_known(parts.name)?;
        }
        for &operand in operands {
            self.value(operand)?;
        }
        self.assemble(parts, hooks, operands.iter().map(|operand| operand.target))
    }

    /// Makes an operation whose name and operands have been checked.
    #[inline(always)]
    pub(crate) fn assemble(
        &mut self,
        &Parts { name, location, properties, attributes, result_types, successors, regions }: &Parts<'_, 'c>,
        hooks: Option<&'c dyn OpHooks>,
        operands: impl ExactSizeIterator<Item = Target>,
    ) -> Result<OpId> {
        self.check_context(location.context(), "location")?;
        for ty in result_types {
            self.check_context(ty.context(), "result type")?;
        }
        let (properties, attributes) = match (hooks, properties, attributes) {
            (Some(hooks), None, None) => {
                (self.default_properties(hooks.inherent_attributes())?, None)
            }
            _ => self.sort_attributes(hooks, properties, attributes)?,
        };
        for &successor in successors {
            self.block(successor)?;
        }
        if !regions.is_empty() {
            self.check_regions_free(regions)?;
        }

        let id = NodeId { stamp: self.stamps.next(), slot: self.ops.claim(&self.family.ops) };
        let room = self.ops.allocate();
        let (uses, order) = (Uses::new(operands.len() as u32), AtomicU64::new(0));
        let results = Results::unused(result_types.iter().copied());
        let data =
            OpData { name, location, properties, attributes, uses, order, results, extra: None };
        let mut node = Box::write(room, Node::unlinked(id, data));
        for target in operands {
            self.push_use_early(&mut node, target);
        }
        self.ops.put(id.slot, node);
        if !successors.is_empty() || !regions.is_empty() {
            self.add_successors_and_regions(id.slot, successors, regions);
        }
        Ok(OpId(id))
    }

    fn add_successors_and_regions(
        &mut self,
        op: u32,
        successors: &[BlockId],
        regions: &[RegionId],
    ) {
        successors.iter().for_each(|successor| self.push_use(op, Target::block(successor.0.slot)));
        for (index, region) in (0..).zip(regions) {
            let node = &mut self.regions[region.0.slot];
            (node.parent, node.index) = (op, index);
            self.ops[op].extra.get_or_insert_default().regions.push(region.0.slot);
        }
    }

    fn check_regions_free(&self, regions: &[RegionId]) -> Result<()> {
        let mut slots = SmallVec::<[u32; 4]>::new();
        for &region in regions {
            if self.region(region)?.node.parent != NONE {
                return Err(invalid_edit(
                    "the region already belongs to an operation; create a new one and move the \
                     blocks with `inline_region`",
                ));
            }
            slots.push(region.0.slot);
        }
        slots.sort_unstable();
        if slots.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(invalid_edit(
                "the same region is given twice; create one for each position",
            ));
        }
        Ok(())
    }
}

/// Fails unless the operation is registered or may be opaque.
pub(in crate::ir) fn check_known(name: OperationName<'_>) -> Result<()> {
    if name.is_registered()? {
        return Ok(());
    }
    let (context, text, namespace) = (name.context(), name.as_str(), name.namespace());
    let message = match name.dialect()? {
        _ if text.is_empty() => "empty operation name is invalid".to_owned(),
        Some(dialect) if dialect.allows_unknown_operations() => return Ok(()),
        Some(dialect) => {
            let known = dialect.operations()?.into_iter().map(|name| name.as_str());
            format!(
                "unregistered operation '{text}' found in dialect ('{namespace}') that does not \
                 allow unknown operations{}",
                did_you_mean(text, known)
            )
        }
        None if context.allows_unregistered_dialects() => return Ok(()),
        None => {
            format!(
                "'{text}' op created with unregistered dialect: '{namespace}' is not registered{}. \
                 Add it to the registry, or allow unregistered dialects on the context \
                 (--allow-unregistered-dialect)",
                did_you_mean(namespace, context.available_dialects())
            )
        }
    };
    Err(invalid_edit(message))
}
