//! Symbols: operations that others refer to by name.

use std::ops::Deref;
use std::sync::{OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

use super::storage::name_index::NameIndex;
use super::{InsertPoint, Module, Op, OpId, Traits};
use crate::ir::operation::module::invalid_edit;
use crate::ir::{Attribute, AttributeKind, Dictionary, Location, NamedAttribute, StringAttr};
use crate::{OperationName, Result};

impl<'a, 'c> Op<'a, 'c> {
    /// Its `sym_name`.
    #[inline]
    pub fn symbol_name(self) -> Option<StringAttr<'c>> {
        // Entries are sorted, so this one is mostly the last.
        let is_name = |entry: &&NamedAttribute| entry.name.as_bytes() == b"sym_name";
        match self.inherent_attributes().iter().rfind(is_name) {
            Some(entry) => entry.value.as_string(),
            None => self.node.attributes?.get("sym_name")?.as_string(),
        }
    }

    /// The nearest symbol table that it is or is in. There is none if an opaque operation that may
    /// be one comes first.
    pub fn nearest_symbol_table(self) -> Option<Op<'a, 'c>> {
        let may_be_table =
            |op: &Op| op.num_regions() == 1 && op.might_have_trait(Traits::SYMBOL_TABLE);
        std::iter::once(self)
            .chain(self.ancestors())
            .find(may_be_table)
            .filter(|op| op.traits().is_some())
    }

    /// The named operations directly in it.
    fn symbols(self) -> impl Iterator<Item = (StringAttr<'c>, Op<'a, 'c>)> {
        self.children().filter_map(|op| Some((op.symbol_name()?, op)))
    }
}

/// An index of the symbols directly in one operation. It borrows nothing, and stays true as long
/// as symbols are added and erased through it.
#[derive(Clone, Debug)]
pub struct SymbolTable<'c> {
    op: OpId,
    symbols: NameIndex<'c>,
    /// The next suffix to try when a name is taken.
    counter: u64,
}

impl<'c> SymbolTable<'c> {
    /// Indexes the symbols of `op`. Of two with one name, it keeps the first.
    pub fn new(op: Op<'_, 'c>) -> Self {
        Self::reporting_clashes(op, drop)
    }

    /// `clash` gets a name, the symbol that has it, and one that wants it too.
    pub(in crate::ir) fn reporting_clashes<'a>(
        op: Op<'a, 'c>,
        mut clash: impl FnMut((StringAttr<'c>, OpId, Op<'a, 'c>)),
    ) -> Self {
        let mut symbols = NameIndex::default();
        for (name, symbol) in op.symbols() {
            let holder = symbols.get_or_insert(name, symbol.id());
            if holder != symbol.id() {
                clash((name, holder, symbol));
            }
        }
        SymbolTable { op: op.id(), symbols, counter: 0 }
    }

    /// The symbol called `name`.
    #[inline]
    pub fn lookup(&self, name: StringAttr<'c>) -> Option<OpId> {
        self.symbols.get(name)
    }

    /// Moves `symbol` to the end of the table, unless it is in it already, and returns its name:
    /// its own, or if that is taken, its own with a suffix such as `_0`.
    pub fn insert(&mut self, module: &mut Module<'c>, symbol: OpId) -> Result<StringAttr<'c>> {
        let (view, table) = (module.op(symbol)?, module.op(self.op)?);
        let wanted = view.symbol_name().ok_or_else(|| {
            invalid_edit(format!(
                "'{}' is not a symbol: it needs a string attribute 'sym_name'",
                view.name().as_str()
            ))
        })?;
        if view.parent_op() != Some(table) {
            let body = table.body().ok_or_else(|| invalid_edit("the symbol table has no block"))?;
            let terminator = body.last_op().filter(|op| op.has_trait(Traits::TERMINATOR));
            let point =
                terminator.map_or(InsertPoint::End(body.id()), |op| InsertPoint::Before(op.id()));
            module.insert(point, symbol)?;
        }
        let mut name = wanted;
        while self.symbols.get_or_insert(name, symbol) != symbol {
            let suffix = format!("_{}", self.counter);
            name =
                StringAttr::new(module.context(), [wanted.as_bytes(), suffix.as_bytes()].concat());
            self.counter += 1;
        }
        if name != wanted {
            module.set_attribute(symbol, "sym_name", name.into())?;
        }
        Ok(name)
    }

    /// Erases `symbol`. References to it are not looked for.
    #[inline]
    pub fn erase(&mut self, module: &mut Module<'c>, symbol: OpId) -> Result<()> {
        let name = module.op(symbol)?.symbol_name();
        module.erase(symbol)?;
        if let Some(name) = name {
            self.symbols.remove(name, symbol);
        }
        Ok(())
    }
}

/// Resolves symbol references in IR that is not changing, indexing each table when it is first
/// needed. Threads may share it.
#[derive(Default)]
pub struct SymbolTables<'a, 'c> {
    /// Nearly all lookups are in one table, which takes no lock.
    first: OnceLock<(Op<'a, 'c>, SymbolTable<'c>)>,
    others: RwLock<HashMap<Op<'a, 'c>, SymbolTable<'c>>>,
}

impl<'a, 'c> SymbolTables<'a, 'c> {
    /// One that knows `index` to be the index of `table`.
    pub(in crate::ir) fn starting_with(table: Op<'a, 'c>, index: SymbolTable<'c>) -> Self {
        SymbolTables { first: OnceLock::from((table, index)), others: RwLock::default() }
    }

    /// What `reference`, such as `@f` or `@library::@f`, means to the operation `from`.
    pub fn lookup(&self, from: Op<'a, 'c>, reference: Attribute<'c>) -> Option<Op<'a, 'c>> {
        self.lookup_in(from.nearest_symbol_table()?, reference)
    }

    /// What `reference` means in the symbol table `table`.
    pub fn lookup_in(&self, table: Op<'a, 'c>, reference: Attribute<'c>) -> Option<Op<'a, 'c>> {
        symbol_path(reference)?.try_fold(table, |table, name| {
            table.might_have_trait(Traits::SYMBOL_TABLE).then(|| self.lookup_name(table, name))?
        })
    }

    /// The symbol called `name` directly in `table`.
    pub fn lookup_name(&self, table: Op<'a, 'c>, name: StringAttr<'c>) -> Option<Op<'a, 'c>> {
        let (first, index) = self.first.get_or_init(|| (table, SymbolTable::new(table)));
        let found = if *first == table {
            index.lookup(name)
        } else {
            let others = self.others.read().unwrap_or_else(PoisonError::into_inner);
            let known = others.get(&table).map(|index| index.lookup(name));
            drop(others);
            known.unwrap_or_else(|| {
                let index = SymbolTable::new(table);
                let mut others = self.others.write().unwrap_or_else(PoisonError::into_inner);
                others.entry(table).or_insert(index).lookup(name)
            })
        };
        table.module().op(found?).ok()
    }
}

fn symbol_path<'c>(reference: Attribute<'c>) -> Option<impl Iterator<Item = StringAttr<'c>>> {
    match reference.kind() {
        AttributeKind::SymbolRef { root, nested } => {
            Some(std::iter::once(root).chain(nested.iter().copied()))
        }
        _ => None,
    }
}

/// A snapshot of the symbols of one table, without their bodies. A pass that runs on one function
/// reads it to learn about the others.
#[derive(Clone, Debug, Default)]
pub struct SymbolSummary<'c> {
    symbols: HashMap<StringAttr<'c>, Symbol<'c>>,
}

/// A summary that may not have been made yet.
pub(crate) type LazySymbols<'a, 'c> = &'a (dyn Deref<Target = SymbolSummary<'c>> + Sync + 'a);

/// What a [`SymbolSummary`] keeps of a symbol.
#[derive(Clone, Debug)]
pub struct Symbol<'c> {
    /// What operation it is.
    pub operation: OperationName<'c>,
    /// Where it comes from.
    pub location: Location<'c>,
    /// Whether it has no block, like a function that is defined elsewhere.
    pub is_declaration: bool,
    properties: Option<Dictionary<'c>>,
    attributes: Option<Dictionary<'c>>,
    nested: Option<Box<SymbolSummary<'c>>>,
}

impl<'c> Symbol<'c> {
    /// Its attribute `name`, inherent or else discardable.
    pub fn attribute(&self, name: &str) -> Option<Attribute<'c>> {
        [self.properties, self.attributes].into_iter().find_map(|entries| entries?.get(name))
    }
}

impl<'c> SymbolSummary<'c> {
    /// The symbols in `table`, and those in the tables among them.
    pub fn new(table: Op<'_, 'c>) -> Self {
        Self::of(table.children())
    }

    /// The symbols among `ops`.
    pub(crate) fn of<'a>(ops: impl IntoIterator<Item = Op<'a, 'c>>) -> Self
    where
        'c: 'a,
    {
        Self::to_depth(&mut ops.into_iter(), super::MAX_REGION_DEPTH)
    }

    pub(crate) fn with(mut self, more: Self) -> Self {
        self.symbols.extend(more.symbols);
        self
    }

    fn to_depth(ops: &mut dyn Iterator<Item = Op<'_, 'c>>, depth: usize) -> Self {
        let mut symbols = HashMap::default();
        for (name, op) in ops.filter_map(|op| Some((op.symbol_name()?, op))) {
            let is_table = depth > 0 && op.has_trait(Traits::SYMBOL_TABLE);
            symbols.entry(name).or_insert_with(|| Symbol {
                operation: op.name(),
                location: op.location(),
                is_declaration: op.body().is_none(),
                properties: op.properties().and_then(Attribute::as_dictionary),
                attributes: op.attribute_dictionary(),
                nested: is_table.then(|| Box::new(Self::to_depth(&mut op.children(), depth - 1))),
            });
        }
        SymbolSummary { symbols }
    }

    /// The symbol called `name`.
    pub fn get(&self, name: StringAttr<'c>) -> Option<&Symbol<'c>> {
        self.symbols.get(&name)
    }

    /// The symbol that `reference`, such as `@f` or `@library::@f`, names.
    pub fn lookup(&self, reference: Attribute<'c>) -> Option<&Symbol<'c>> {
        let mut path = symbol_path(reference)?;
        let first = self.get(path.next()?)?;
        path.try_fold(first, |outer, name| outer.nested.as_ref()?.get(name))
    }
}
