//! Symbol tables.

use std::ffi::c_void;

use dialect_registry::ffi::*;
use dialect_registry::{Attribute, Diagnostic, StringAttr, SymbolTable, Traits, c_api, c_structs};

c_structs!(
    /// An index of the symbols directly in one operation. Its holder owns it.
    pub struct MlirSymbolTable {
        pub ptr: *mut c_void,
    }
);

crate::boxed_handle!(MlirSymbolTable, (MlirOperation, SymbolTable<'static>), "symbol table");

impl Argument for MlirSymbolTable {
    unsafe fn report(self, pending: &mut Option<Diagnostic>) {
        // SAFETY: the C API's contract.
        unsafe { self.optional().map_or((), |(op, _)| op.report(pending)) }
    }
}

c_api!(
    /// `sym_name`, the attribute that names a symbol.
    fn mlirSymbolTableGetSymbolAttributeName() -> MlirStringRef {
        "sym_name"
    }

    /// `sym_visibility`, the attribute that says who may refer to a symbol.
    fn mlirSymbolTableGetVisibilityAttributeName() -> MlirStringRef {
        "sym_visibility"
    }

    /// Indexes the symbols in an operation. Null if it is not a symbol table.
    fn mlirSymbolTableCreate(operation: MlirOperation) -> MlirSymbolTable {
        let op = Some(operation.get()?).filter(|op| op.has_trait(Traits::SYMBOL_TABLE));
        op.map(|op| MlirSymbolTable::new((operation, SymbolTable::new(op)))).unwrap_or_default()
    }

    /// Frees an index. The symbols stay.
    fn mlirSymbolTableDestroy(symbolTable: MlirSymbolTable) {
        drop(symbolTable.into_owned())
    }

    /// The symbol of a name, or null.
    fn mlirSymbolTableLookup(symbolTable: MlirSymbolTable, name: MlirStringRef) -> MlirOperation {
        let (op, table) = symbolTable.get()?;
        let symbol = table.lookup(StringAttr::new(context_of(op.get()?), name.bytes()?));
        symbol.map(|symbol| op.beside(symbol)).unwrap_or_default()
    }

    /// Gives a symbol to the table, renamed if its name is taken, and returns its name.
    fn mlirSymbolTableInsert(
        symbolTable: MlirSymbolTable,
        operation: MlirOperation,
    ) -> MlirAttribute {
        let (op, table) = symbolTable.get_mut()?;
        Attribute::from(table.insert(&mut *op.edit()?, operation.get()?.id())?)
    }

    /// Destroys a symbol of the table. References to it are not looked for.
    fn mlirSymbolTableErase(symbolTable: MlirSymbolTable, operation: MlirOperation) {
        let (op, table) = symbolTable.get_mut()?;
        table.erase(&mut *op.edit()?, operation.get()?.id())?
    }
);
