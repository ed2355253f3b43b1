//! `SymbolTable`.

use dialect_registry::{self as lib, OpId, StringAttr, Traits};
use parking_lot::Mutex;
use pyo3::exceptions::{PyKeyError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::store::{Ir, locate};
use super::{Handle, OpView, Operation, OperationBase};
use crate::attributes::Attribute;
use crate::error::{Raise, in_callback};
use crate::objects::{Object, holds_context};

/// The symbols of an operation. As in MLIR, it is an index: it knows those that were there when it
/// was made, and those inserted through it.
#[pyclass(frozen, mapping, module = "dialect_registry.ir")]
pub(crate) struct SymbolTable {
    op: Handle<OpId>,
    /// With the id that the operation had then. Locked only under the store's lock.
    index: Mutex<(OpId, lib::SymbolTable<'static>)>,
}
holds_context!(SymbolTable, |this| &this.op.context);

fn index_of(op: lib::Op<'_, 'static>) -> (OpId, lib::SymbolTable<'static>) {
    (op.id(), lib::SymbolTable::new(op))
}

impl SymbolTable {
    fn find(&self, py: Python<'_>, name: &str) -> PyResult<Option<OpId>> {
        self.op.read(py, |table| {
            let id = self.index.lock().1.lookup(StringAttr::new(table.context(), name))?;
            locate(id, &self.op.store, table.module()).map(lib::Op::id)
        })
    }

    fn with_symbol<R: Send>(
        &self,
        py: Python<'_>,
        symbol: &Handle<OpId>,
        work: impl FnOnce(&mut lib::SymbolTable<'static>, &mut Ir, OpId) -> lib::Result<R> + Send,
    ) -> PyResult<R> {
        self.op.join(py, symbol)?;
        symbol.write(py, |ir, id| {
            let (mut index, table) = (self.index.lock(), self.op.view(ir)?);
            if index.0 != table.id() {
                *index = index_of(table);
            }
            work(&mut index.1, ir, id).or_value_error()
        })
    }
}

fn get<'py>(py: Python<'py>, symbol: &OperationBase, name: &str) -> PyResult<Object<'py>> {
    let handle = symbol.handle()?;
    let value = handle.read(py, |op| op.attribute(name))?;
    let missing = || {
        let part = name.trim_start_matches("sym_");
        PyValueError::new_err(format!("Expected operation to have a symbol {part}: '{name}'"))
    };
    Attribute::wrap(py, &handle.context, value.ok_or_else(missing)?)
}

fn set(py: Python<'_>, symbol: &OperationBase, name: &str, value: &str) -> PyResult<()> {
    get(py, symbol, "sym_name")?;
    let set =
        |ir: &mut Ir, id| ir.set_attribute(id, name, lib::Attribute::string(ir.context(), value));
    symbol.handle()?.amend(py, |ir, id| set(ir, id).or_value_error())
}

#[pymethods]
impl SymbolTable {
    #[new]
    fn new(py: Python<'_>, operation: &OperationBase) -> PyResult<Self> {
        let op = operation.handle()?.copy(py);
        let index = op.read(py, |op| op.has_trait(Traits::SYMBOL_TABLE).then(|| index_of(op)))?;
        let index =
            index.ok_or_else(|| PyTypeError::new_err("Operation is not a Symbol Table."))?;
        Ok(SymbolTable { op, index: Mutex::new(index) })
    }

    fn __contains__(&self, py: Python<'_>, name: &str) -> PyResult<bool> {
        Ok(self.find(py, name)?.is_some())
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        let missing = || PyKeyError::new_err(format!("Symbol '{name}' not in the symbol table."));
        OpView::wrap(py, self.op.to(py, self.find(py, name)?.ok_or_else(missing)?))
    }

    fn __delitem__(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.erase(py, self.__getitem__(py, name)?.cast::<OperationBase>()?.get())
    }

    /// Moves a symbol to the end of the table, and returns its name, changed if that was taken.
    fn insert<'py>(&self, py: Python<'py>, operation: &OperationBase) -> PyResult<Object<'py>> {
        get(py, operation, "sym_name")?;
        let symbol = operation.handle()?;
        let name = self.with_symbol(py, symbol, |index, ir, id| index.insert(ir, id))?;
        symbol.store.moved(Some(symbol.id), &self.op.store);
        Attribute::wrap(py, &self.op.context, name.into())
    }

    fn erase(&self, py: Python<'_>, operation: &OperationBase) -> PyResult<()> {
        self.with_symbol(py, operation.handle()?, |index, ir, id| index.erase(ir, id))
    }

    #[staticmethod]
    fn get_symbol_name<'py>(py: Python<'py>, symbol: &OperationBase) -> PyResult<Object<'py>> {
        get(py, symbol, "sym_name")
    }

    #[staticmethod]
    fn set_symbol_name(py: Python<'_>, symbol: &OperationBase, name: &str) -> PyResult<()> {
        set(py, symbol, "sym_name", name)
    }

    #[staticmethod]
    fn get_visibility<'py>(py: Python<'py>, symbol: &OperationBase) -> PyResult<Object<'py>> {
        get(py, symbol, "sym_visibility")
    }

    #[staticmethod]
    fn set_visibility(py: Python<'_>, symbol: &OperationBase, visibility: &str) -> PyResult<()> {
        if !["public", "private", "nested"].contains(&visibility) {
            return Err(PyValueError::new_err(
                "Expected visibility to be 'public', 'private' or 'nested'",
            ));
        }
        set(py, symbol, "sym_visibility", visibility)
    }

    /// Changes the references in the regions of `from_op`, except inside other symbol tables.
    #[staticmethod]
    fn replace_all_symbol_uses(
        py: Python<'_>,
        old_symbol: &str,
        new_symbol: &str,
        from_op: &OperationBase,
    ) -> PyResult<()> {
        from_op.handle()?.amend(py, |ir, id| {
            let [old, new] = [old_symbol, new_symbol].map(|it| StringAttr::new(ir.context(), it));
            ir.replace_symbol_uses(id, old, new).or_value_error()
        })
    }

    /// Calls `callback(table, sees_all_uses)` for each symbol table that `from_op` is or holds,
    /// inner ones first, except those that have been erased along the way.
    #[staticmethod]
    fn walk_symbol_tables(
        from_op: &OperationBase,
        all_sym_uses_visible: bool,
        callback: &Object<'_>,
    ) -> PyResult<()> {
        let (py, root) = (callback.py(), from_op.handle()?);
        let tables: Vec<_> = root.read(py, |op| {
            op.symbol_tables(all_sym_uses_visible).map(|(table, sees)| (table.id(), sees)).collect()
        })?;
        for (id, sees_all_uses) in tables {
            if root.store.read(py, |ir| Ok(locate(id, &root.store, ir).is_some()))? {
                let table = Operation::wrap(py, root.to(py, id))?;
                callback.call1((table, sees_all_uses)).map_err(|cause| in_callback(py, cause))?;
            }
        }
        Ok(())
    }
}
