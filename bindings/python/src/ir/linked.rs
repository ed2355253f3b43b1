//! The blocks of a region and the operations of a block.
//!
//! They are linked lists, and scripts index them in loops. So each thread remembers where it last
//! was in a few lists, and how long they are, until the shape of the IR changes.

use std::cell::Cell;
use std::iter::successors;
use std::thread::LocalKey;

use dialect_registry::{self as lib, BlockId, BlockPoint, OpId, RegionId};
use parking_lot::Mutex;
use pyo3::exceptions::{PyIndexError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyTuple};

use super::block::Block;
use super::lists::wrap_block;
use super::store::{Id, locate};
use super::{Handle, OpView};
use crate::objects::{Object, hash_of, holds_context, list_of};

/// Items this near an end are found by walking from there.
const NEAR: isize = 8;

#[derive(Clone, Copy)]
struct Cursor<I> {
    /// The shape of the store, and the stamp of the list's owner.
    list: (u64, u64),
    length: Option<usize>,
    /// The item that was last asked for, and its index.
    latest: Option<(I, usize)>,
}

type Cursors<I> = [Cell<Option<Cursor<I>>>; 32];

/// The id of an item of a linked list.
trait Item: Id + 'static {
    type Owner: Id;
    const CURSORS: &'static LocalKey<Cursors<Self>>;

    fn ends(owner: <Self::Owner as Id>::View<'_>) -> [Option<Self::View<'_>>; 2];
    fn neighbour<'a>(item: Self::View<'a>, forwards: bool) -> Option<Self::View<'a>>;

    fn onwards(
        from: Option<Self::View<'_>>,
        forwards: bool,
    ) -> impl Iterator<Item = Self::View<'_>> {
        successors(from, move |&item| Self::neighbour(item, forwards))
    }
}

macro_rules! items {
    ($($id:ident in $owner:ident: $cursors:ident, $first:ident, $last:ident;)*) => {$(
        thread_local! {
            static $cursors: Cursors<$id> = const { [const { Cell::new(None) }; _] };
        }

        impl Item for $id {
            type Owner = $owner;
            const CURSORS: &'static LocalKey<Cursors<Self>> = &$cursors;

            fn ends(owner: <$owner as Id>::View<'_>) -> [Option<Self::View<'_>>; 2] {
                [owner.$first(), owner.$last()]
            }

            fn neighbour<'a>(item: Self::View<'a>, forwards: bool) -> Option<Self::View<'a>> {
                if forwards { item.next() } else { item.previous() }
            }
        }
    )*};
}

items! {
    OpId in BlockId: OP_CURSORS, first_op, last_op;
    BlockId in RegionId: BLOCK_CURSORS, entry, last_block;
}

/// Runs `work` on this thread's cursor for the list of `owner`, whose IR the caller is reading.
fn with_cursor<I: Item, R>(owner: &Handle<I::Owner>, work: impl FnOnce(&mut Cursor<I>) -> R) -> R {
    let list = (owner.store.shape(), owner.id.stamp());
    I::CURSORS.with(|cursors| {
        let slot = &cursors[hash_of(list.1) as usize % cursors.len()];
        let mut cursor = slot.get().filter(|cursor| cursor.list == list).unwrap_or(Cursor {
            list,
            length: None,
            latest: None,
        });
        let outcome = work(&mut cursor);
        slot.set(Some(cursor));
        outcome
    })
}

fn length<I: Item>(py: Python<'_>, owner: &Handle<I::Owner>) -> PyResult<usize> {
    owner.read(py, |view| {
        with_cursor::<I, _>(owner, |cursor| {
            *cursor.length.get_or_insert_with(|| I::onwards(I::ends(view)[0], true).count())
        })
    })
}

/// The item at a Python index.
fn item<I: Item>(py: Python<'_>, owner: &Handle<I::Owner>, index: isize) -> PyResult<I> {
    let item = owner.store.read(py, |ir| {
        let [first, last] = I::ends(owner.view(ir)?);
        let (end, forwards, steps) =
            if index < 0 { (last, false, !index) } else { (first, true, index) };
        if steps < NEAR {
            return Ok(I::onwards(end, forwards).nth(steps as usize).map(I::of));
        }
        Ok(with_cursor(owner, |cursor: &mut Cursor<I>| {
            let index = match forwards {
                true => index as usize,
                false => cursor
                    .length
                    .get_or_insert_with(|| I::onwards(first, true).count())
                    .checked_add_signed(index)?,
            };
            let found = match cursor.latest.filter(|&(_, at)| at.abs_diff(index) < steps as usize) {
                Some((id, at)) => I::onwards(id.view(ir), at < index).nth(at.abs_diff(index)),
                None => I::onwards(end, forwards).nth(steps as usize),
            };
            found.map(I::of).inspect(|&id| cursor.latest = Some((id, index)))
        }))
    })?;
    item.ok_or_else(|| {
        PyIndexError::new_err(format!("attempt to access out of bounds {}", I::NOUN))
    })
}

/// The blocks of a region.
#[pyclass(frozen, sequence, module = "dialect_registry.ir")]
pub(crate) struct BlockList(pub(super) Handle<RegionId>);
holds_context!(BlockList, |this| &this.0.context);

#[pymethods]
impl BlockList {
    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        length::<BlockId>(py, &self.0)
    }

    fn __bool__(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.read(py, |region| !region.is_empty())
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Object<'py>> {
        wrap_block(py, &self.0, item(py, &self.0, index)?)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let blocks: Vec<_> =
            self.0.read(py, |region| region.blocks().map(lib::Block::id).collect())?;
        list_of(py, blocks, |id| wrap_block(py, &self.0, id))?.try_iter()
    }

    /// Adds a block with arguments of the given types.
    #[pyo3(signature = (*arg_types, arg_locs=None))]
    fn append(
        &self,
        arg_types: &Bound<'_, PyTuple>,
        arg_locs: Option<Object<'_>>,
    ) -> PyResult<Block> {
        Block::create(&self.0, BlockPoint::End, arg_types, arg_locs)
    }
}

/// The operations of a block.
#[pyclass(frozen, sequence, module = "dialect_registry.ir")]
pub(crate) struct OperationList(pub(super) Handle<BlockId>);
holds_context!(OperationList, |this| &this.0.context);

#[pymethods]
impl OperationList {
    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        length::<OpId>(py, &self.0)
    }

    fn __bool__(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.read(py, |block| !block.is_empty())
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Object<'py>> {
        OpView::wrap(py, self.0.to(py, item(py, &self.0, index)?))
    }

    pub(super) fn __iter__(&self, py: Python<'_>) -> PyResult<OperationIterator> {
        let first = self.0.read(py, |block| block.first_op().map(lib::Op::id))?;
        Ok(OperationIterator { block: self.0.copy(py), next: Mutex::new(first) })
    }

    fn __reversed__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let ops: Vec<_> =
            self.0.read(py, |block| block.ops_reversed().map(lib::Op::id).collect())?;
        list_of(py, ops, |op| OpView::wrap(py, self.0.to(py, op)))?.try_iter()
    }
}

/// As in MLIR, it looks one operation ahead, so the current one may be moved or erased.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct OperationIterator {
    block: Handle<BlockId>,
    next: Mutex<Option<OpId>>,
}
holds_context!(OperationIterator, |this| &this.block.context);

#[pymethods]
impl OperationIterator {
    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let step = self.block.store.read(py, |ir| {
            let mut next = self.next.lock();
            let Some(id) = *next else { return Ok(None) };
            let op = locate(id, &self.block.store, ir).ok_or_else(|| {
                PyRuntimeError::new_err(
                    "the next operation was erased during iteration; iterate over \
                     list(block.operations)",
                )
            })?;
            *next = op.next().map(lib::Op::id);
            Ok(Some((op.id(), op.name())))
        })?;
        step.map(|(id, name)| OpView::wrap_named(py, self.block.to(py, id), name)).transpose()
    }
}
