//! The owner of IR, and how ids become views.

use std::mem::take;
use std::sync::{Arc, Mutex};

use super::id::{NodeId, Stamps};
use super::storage::links::Target;
use super::storage::node::{ArgumentData, BlockData, NONE, Node, OpData, RegionData};
use super::storage::pages::Blank;
use super::storage::slots::SlotPool;
use super::storage::table::Table;
use super::transfer::surroundings::Surroundings;
use super::{Block, BlockId, Change, Op, OpId, OperationState, Region, RegionId, Value, ValueId};
use crate::ir::Location;
use crate::{Context, Error, ErrorKind, OperationName, Result};

/// Owns operations, blocks, regions and values: a root operation with all that it holds, and
/// whatever has been created or detached and is not yet inserted anywhere.
///
/// An edit that returns an error has changed nothing.
///
/// ```
/// use dialect_registry::{Context, InsertPoint, Location, Module, Type};
///
/// let context = Context::new();
/// let mut module = Module::new(&context)?;
/// let end = InsertPoint::End(module.body()?);
/// let mut builder = module.builder(end, Location::unknown(&context));
/// let cast = builder.build("builtin.unrealized_conversion_cast", &[], &[Type::index(&context)])?;
///
/// assert_eq!(module.op(cast)?.to_string(), "%0 = unrealized_conversion_cast to index");
/// module.erase(cast)?;
/// assert!(module.op(cast).is_err());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub struct Module<'c> {
    pub(crate) context: &'c Context,
    pub(crate) ops: Table<OpData<'c>>,
    pub(crate) blocks: Table<BlockData>,
    pub(crate) regions: Table<RegionData>,
    pub(crate) arguments: Table<ArgumentData<'c>>,
    pub(crate) family: Arc<Family>,
    pub(crate) stamps: Stamps,
    pub(crate) root: u32,
    /// What [`version`](Self::version) last gave.
    version: u64,
    /// Set while its edits are [recorded](Self::recording).
    pub(crate) changes: Option<Vec<Change>>,
    /// Set while the root is on loan from another module.
    pub(crate) surroundings: Option<Surroundings<'c>>,
}

/// What a module shares with its [annexes](Module::annex).
#[derive(Default)]
pub(crate) struct Family {
    pub(crate) ops: SlotPool,
    pub(crate) blocks: SlotPool,
    pub(crate) regions: SlotPool,
    pub(crate) arguments: SlotPool,
    /// The tables of past borrowers. A directory is as long as the family is large, so making one
    /// for each small loan would take quadratic time.
    pub(crate) blank_tables: Mutex<Vec<[Blank; 4]>>,
}

#[cold]
pub(crate) fn invalid_edit(message: impl std::fmt::Display) -> Error {
    Error::with_kind(ErrorKind::InvalidEdit, message)
}

#[cold]
pub(crate) fn missing(what: &str) -> Error {
    Error::with_kind(
        ErrorKind::NotInModule,
        format!(
            "the {what} is not in this module: it has been erased, belongs to another module, or lies \
         outside the operation that this pass runs on"
        ),
    )
}

impl<'c> Module<'c> {
    /// An empty `builtin.module`.
    pub fn new(context: &'c Context) -> Result<Self> {
        Self::with_location(context, Location::unknown(context))
    }

    /// An empty `builtin.module` at `location`.
    pub fn with_location(context: &'c Context, location: Location<'c>) -> Result<Self> {
        let mut module = Self::without_root(context);
        let mut state = OperationState::new(context.operation_name("builtin.module"), location);
        let (region, block) = (module.create_region(), module.create_block());
        module.append_block(region, block)?;
        state.regions.push(region);
        module.root = module.create(&state)?.0.slot;
        Ok(module)
    }

    /// A module that holds nothing, for building from the bottom up. See
    /// [`set_root`](Self::set_root).
    pub fn without_root(context: &'c Context) -> Self {
        Self::in_family(context, Arc::default())
    }

    pub(crate) fn in_family(context: &'c Context, family: Arc<Family>) -> Self {
        Module {
            context,
            ops: Table::default(),
            blocks: Table::default(),
            regions: Table::default(),
            arguments: Table::default(),
            family,
            stamps: Stamps::default(),
            root: NONE,
            version: 0,
            changes: None,
            surroundings: None,
        }
    }

    /// The context of its names, types, attributes and locations.
    #[inline]
    pub fn context(&self) -> &'c Context {
        self.context
    }

    /// The outermost operation. In a pass, that is the operation that the pass runs on.
    ///
    /// # Panics
    /// If it was made [without one](Self::without_root) and none has been set.
    pub fn root(&self) -> Op<'_, 'c> {
        self.try_root().expect("the module has no root operation; call `set_root` first")
    }

    /// The outermost operation, if there is one.
    pub fn try_root(&self) -> Option<Op<'_, 'c>> {
        self.op_at(self.root)
    }

    /// The first block of the root.
    pub fn body(&self) -> Result<BlockId> {
        let block = self.try_root().and_then(Op::body);
        block
            .map(Block::id)
            .ok_or_else(|| invalid_edit("the module has no root with a block in it"))
    }

    /// Makes a detached operation the root, or leaves the module without one. The old root stays,
    /// detached.
    pub fn set_root(&mut self, op: impl Into<Option<OpId>>) -> Result<()> {
        if self.surroundings.is_some() {
            return Err(invalid_edit("a pass cannot replace the operation that it runs on"));
        }
        self.root = match op.into().map(|op| self.op(op)).transpose()? {
            Some(op) if op.node.parent != NONE => {
                return Err(invalid_edit(
                    "the root cannot be in a block; detach the operation first",
                ));
            }
            Some(op) => op.node.slot,
            None => NONE,
        };
        Ok(())
    }

    /// A view of an operation.
    #[inline]
    pub fn op(&self, id: OpId) -> Result<Op<'_, 'c>> {
        let node = self.ops.find(id.0).ok_or_else(|| missing("operation"))?;
        Ok(Op { module: self, node })
    }

    /// A view of a block.
    #[inline]
    pub fn block(&self, id: BlockId) -> Result<Block<'_, 'c>> {
        let node = self.blocks.find(id.0).ok_or_else(|| missing("block"))?;
        Ok(Block { module: self, node })
    }

    /// A view of a region.
    #[inline]
    pub fn region(&self, id: RegionId) -> Result<Region<'_, 'c>> {
        let node = self.regions.find(id.0).ok_or_else(|| missing("region"))?;
        Ok(Region { module: self, node })
    }

    /// A view of a value.
    #[inline]
    pub fn value(&self, id: ValueId) -> Result<Value<'_, 'c>> {
        let found = match id.target.index {
            Target::ARGUMENT => self.arguments.find(id.node()).is_some(),
            index => {
                let op = self.ops.find(id.node());
                if let Some(op) = op.filter(|op| op.results.at(index).is_none()) {
                    return Err(no_such(op.name, "result", index as usize, op.results.len()));
                }
                op.is_some()
            }
        };
        if found { Ok(Value { module: self, target: id.target }) } else { Err(missing("value")) }
    }

    /// A bound on the number of operations in it, in constant time.
    pub fn capacity(&self) -> usize {
        self.ops.capacity()
    }

    /// A number that stays the same only while nothing is edited.
    pub(crate) fn version(&mut self) -> u64 {
        let Module { ops, blocks, regions, arguments, .. } = self;
        let is_edited = take(&mut ops.is_edited)
            | take(&mut blocks.is_edited)
            | take(&mut regions.is_edited)
            | take(&mut arguments.is_edited);
        self.version += u64::from(is_edited);
        self.version
    }

    #[inline]
    pub(crate) fn op_at(&self, slot: u32) -> Option<Op<'_, 'c>> {
        self.ops.get(slot).map(|node| Op { module: self, node })
    }

    #[inline]
    pub(crate) fn block_at(&self, slot: u32) -> Option<Block<'_, 'c>> {
        self.blocks.get(slot).map(|node| Block { module: self, node })
    }

    #[inline]
    pub(crate) fn region_at(&self, slot: u32) -> Option<Region<'_, 'c>> {
        self.regions.get(slot).map(|node| Region { module: self, node })
    }

    /// Refuses a handle of another context.
    #[inline]
    pub(crate) fn check_context(&self, owner: &Context, what: &str) -> Result<()> {
        #[cold]
        fn foreign(what: &str) -> Error {
            Error::with_kind(
                ErrorKind::OtherContext,
                format!(
                    "the {what} belongs to another context; get it from the context of this module"
                ),
            )
        }
        if owner == self.context { Ok(()) } else { Err(foreign(what)) }
    }
}

#[cold]
pub(crate) fn no_such(op: OperationName<'_>, what: &str, index: usize, count: usize) -> Error {
    Error::with_kind(
        ErrorKind::OutOfRange,
        format!("'{}' has no {what} #{index}: it has {count}", op.as_str()),
    )
}

/// Stores a new, detached node.
#[inline(always)]
pub(crate) fn add<T>(
    table: &mut Table<T>,
    pool: &SlotPool,
    stamps: &mut Stamps,
    data: T,
) -> NodeId {
    let id = NodeId { stamp: stamps.next(), slot: table.claim(pool) };
    let node = Box::write(table.allocate(), Node::unlinked(id, data));
    table.put(id.slot, node);
    id
}
