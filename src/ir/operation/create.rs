//! Making operations.

use std::sync::atomic::AtomicU32;

use smallvec::SmallVec;

use super::attributes::Sorted;
use super::id::Key;
use super::module::add;
use super::node::{NONE, Node, OpData, Results, Site, Target};
use super::{BlockId, Module, OpHooks, OpId, RegionId, ValueId, attributes};
use crate::ir::{Attribute, Dictionary, Location, Type};
use crate::suggest::did_you_mean;
use crate::{Error, OperationName, Result};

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
    pub fn with_operands(mut self, operands: &[ValueId]) -> Self {
        self.operands.extend_from_slice(operands);
        self
    }

    /// Adds results.
    #[must_use]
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
        self.attributes = attributes::changed(self.name.context(), self.attributes, name, Some(value))?;
        Ok(self)
    }
}

impl<'c> Module<'c> {
    /// Makes a detached operation, loading its dialect if need be. It is not verified.
    ///
    /// Fails if the dialect is not registered (unless the context allows that), if the dialect has
    /// no such operation (unless it allows that), or if any part is stale or from elsewhere.
    pub fn create(&mut self, state: &OperationState<'c>) -> Result<OpId> {
        self.check_context(state.name.context(), "operation name")?;
        self.check_context(state.location.context(), "location")?;
        for ty in &state.result_types {
            self.check_context(ty.context(), "result type")?;
        }
        let hooks = state.name.interface::<dyn OpHooks>()?;
        if hooks.is_none() {
            check_known(state.name)?;
        }
        let sorted = self.sort_attributes(hooks, state.properties, state.attributes)?;
        for &operand in &state.operands {
            self.value(operand)?;
        }
        for &successor in &state.successors {
            self.block(successor)?;
        }
        if !state.regions.is_empty() {
            self.check_regions_free(&state.regions)?;
        }
        let operands = state.operands.iter().map(|operand| operand.target);
        let op = self.assemble(state.name, state.location, sorted, &state.result_types, operands);
        for successor in &state.successors {
            self.push_use(op.0.slot, Target::block(successor.0.slot));
        }
        for region in &state.regions {
            self.push_region(op.0.slot, region.0.slot);
        }
        Ok(op)
    }

    /// Makes an operation from parts that have been checked.
    #[inline(always)]
    pub(super) fn assemble(
        &mut self,
        name: OperationName<'c>,
        location: Location<'c>,
        (properties, attributes): Sorted<'c>,
        result_types: &[Type<'c>],
        operands: impl ExactSizeIterator<Item = Target>,
    ) -> OpId {
        let (operand_count, results) = (operands.len() as u32, Results::unused(result_types.iter().copied()));
        let key = Key { stamp: self.stamps.next(), slot: self.ops.claim(&self.pools.ops) };
        // Allocating first lets the node be written in place.
        let room = Box::new_uninit();
        let (uses, order) = (SmallVec::new(), AtomicU32::new(0));
        let data =
            OpData { name, location, properties, attributes, uses, operand_count, order, results, regions: None };
        let mut node = Box::write(room, Node::unlinked(key, data));
        if operands.len() > node.uses.inline_size() {
            node.uses.reserve_exact(operands.len());
        }
        self.ops.put(key.slot, node);
        for (index, target) in (0..).zip(operands) {
            let used = self.link_use(Site { op: key.slot, index }, target);
            self.ops[key.slot].uses.push(used);
        }
        OpId(key)
    }

    #[inline]
    pub(super) fn add_op_node(&mut self, data: OpData<'c>) -> OpId {
        OpId(add(&mut self.ops, &self.pools.ops, &mut self.stamps, data))
    }

    pub(super) fn push_region(&mut self, op: u32, region: u32) {
        let regions = self.ops[op].regions.get_or_insert_default();
        let node = &mut self.regions[region];
        node.parent = op;
        node.index = regions.len() as u32;
        regions.push(region);
    }

    pub(super) fn check_regions_free(&self, regions: &[RegionId]) -> Result<()> {
        let mut slots = SmallVec::<[u32; 4]>::new();
        for &region in regions {
            if self.region(region)?.node.parent != NONE {
                return Err(Error::new(
                    "the region already belongs to an operation; create a new one and move the \
                     blocks with `inline_region`",
                ));
            }
            slots.push(region.0.slot);
        }
        slots.sort_unstable();
        if slots.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::new("the same region is given twice; create one for each position"));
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
    Err(Error::new(message))
}
