//! Who may refer to a symbol, and who does.
//!
//! A *use* is a reference anywhere in the attributes of an operation, so no dialect has to declare
//! its uses. A reference starts at the nearest symbol table around its user. An opaque operation on
//! the way might be a table itself; then the use is *uncertain*, and passes count it without
//! relying on it.

use smallvec::SmallVec;

use crate::Result;
use crate::ir::{
    Attribute, AttributeKind, Module, Op, OpId, SideTable, StringAttr, SymbolTables, Traits,
};

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// Anything, also outside the IR.
    Public,
    /// What is in the IR around its table.
    Nested,
    /// What is in its table.
    Private,
}

/// A reference to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolUse<'a, 'c> {
    /// The operation in whose attributes it is.
    pub user: Op<'a, 'c>,
    /// The reference, such as `@f` or `@library::@f`.
    pub reference: Attribute<'c>,
}

/// What a [`SymbolUse`] leads to.
pub(crate) struct Resolved<'a, 'c> {
    /// One for each name in the reference, as far as they exist.
    pub(crate) symbols: SmallVec<[Op<'a, 'c>; 2]>,
    is_complete: bool,
    pub(super) is_certain: bool,
}

impl<'a, 'c> Resolved<'a, 'c> {
    /// The symbol that the whole reference names, if there is no doubt.
    pub(crate) fn target(&self) -> Option<Op<'a, 'c>> {
        self.symbols.last().copied().filter(|_| self.is_complete && self.is_certain)
    }
}

/// Where a reference starts.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a, 'c> {
    table: Option<Op<'a, 'c>>,
    pub(super) is_certain: bool,
}

impl<'a, 'c> Scope<'a, 'c> {
    /// The scope of the references of `op`.
    pub(crate) fn of(op: Op<'a, 'c>) -> Self {
        Self::climbing(op, |_| None)
    }

    /// `known` may give the scope of what is directly in an operation, which ends the climb.
    fn climbing(op: Op<'a, 'c>, known: impl Fn(Op<'a, 'c>) -> Option<Self>) -> Self {
        let mut is_certain = true;
        for outer in op.ancestors() {
            if let Some(scope) = known(outer) {
                return Scope { is_certain: is_certain && scope.is_certain, ..scope };
            }
            match outer.traits() {
                Some(traits) if traits.contains(Traits::SYMBOL_TABLE) => {
                    return Scope { table: Some(outer), is_certain };
                }
                Some(_) => {}
                None => is_certain &= outer.num_regions() != 1,
            }
        }
        Scope { table: None, is_certain }
    }
}

/// Resolves many uses in IR that is not changing, without climbing out of a deep nest for each.
#[derive(Default)]
pub(crate) struct Resolver<'a, 'c> {
    tables: SymbolTables<'a, 'c>,
    /// The scopes of what is directly in the operations around earlier users.
    scopes: SideTable<OpId, Scope<'a, 'c>>,
}

impl<'a, 'c> Resolver<'a, 'c> {
    pub(crate) fn resolve(&mut self, used: SymbolUse<'a, 'c>) -> Resolved<'a, 'c> {
        /// So short a climb is cheaper than remembering it.
        const SHALLOW: usize = 4;
        let scope = Scope::climbing(used.user, |outer| self.scopes.get(&outer.id()).copied());
        if used.user.ancestors().nth(SHALLOW).is_some() {
            self.scopes.extend(used.user.parent_op().map(|parent| (parent.id(), scope)));
        }
        used.resolve(scope, |table, name| self.tables.lookup_name(table, name))
    }
}

impl<'a, 'c> SymbolUse<'a, 'c> {
    /// Follows the reference from `scope`. `lookup` finds a name directly in a table.
    pub(crate) fn resolve(
        self,
        Scope { table: around, is_certain }: Scope<'a, 'c>,
        lookup: impl Fn(Op<'a, 'c>, StringAttr<'c>) -> Option<Op<'a, 'c>>,
    ) -> Resolved<'a, 'c> {
        let mut found = Resolved { symbols: SmallVec::new(), is_complete: false, is_certain };
        let AttributeKind::SymbolRef { root, nested } = self.reference.kind() else { return found };
        let is_table = |op: &Op| op.has_trait(Traits::SYMBOL_TABLE);
        // A table may also name what it holds, as in `module attributes {my.entry = @main}`.
        let mut symbol = (around.and_then(|table| lookup(table, root)))
            .or_else(|| lookup(Some(self.user).filter(is_table)?, root));
        for &name in nested {
            found.symbols.extend(symbol);
            symbol = symbol.filter(is_table).and_then(|table| lookup(table, name));
        }
        found.symbols.extend(symbol);
        found.is_complete = symbol.is_some();
        found
    }
}

impl<'a, 'c> Op<'a, 'c> {
    /// Whether its definition makes it a symbol.
    pub fn is_symbol(self) -> bool {
        let either = Traits::SYMBOL | Traits::OPTIONAL_SYMBOL;
        self.traits().is_some_and(|traits| traits.intersects(either))
            && self.symbol_name().is_some()
    }

    /// What its `sym_visibility` says.
    pub fn visibility(self) -> Visibility {
        let text = self.attribute("sym_visibility").and_then(Attribute::as_string);
        match text.map(StringAttr::as_bytes) {
            Some(b"private") => Visibility::Private,
            Some(b"nested") => Visibility::Nested,
            _ => Visibility::Public,
        }
    }

    /// Whether it is a symbol that only the IR in its module can refer to. In a pass, that is the
    /// IR in the operation that the pass runs on.
    pub fn is_internal_symbol(self) -> bool {
        let hides = |table: Op| !table.is_symbol() || table.visibility() == Visibility::Private;
        let is_outermost = |op: Op| op.parent_name().is_none();
        self.is_symbol()
            && self.parent_op().is_some_and(|table| table.has_trait(Traits::SYMBOL_TABLE))
            && match self.visibility() {
                Visibility::Public => false,
                Visibility::Nested => self.ancestors().any(|op| hides(op) || is_outermost(op)),
                Visibility::Private => true,
            }
    }

    /// The references in its own attributes, each once.
    #[inline]
    pub fn symbol_references(self) -> impl Iterator<Item = SymbolUse<'a, 'c>> {
        let attributes = [self.properties(), self.attribute_dictionary().map(Attribute::from)];
        let references = Attribute::symbol_references_in(attributes);
        references.into_iter().map(move |reference| SymbolUse { user: self, reference })
    }

    /// The references to this symbol or to one in it, from anywhere in its module, in the order of
    /// the text. It walks the whole module.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_module};
    ///
    /// let context = Context::new();
    /// let module = parse_module(&context, "module @a {} module attributes {my.after = [@a]} {}")?;
    /// let ops: Vec<_> = module.root().children().collect();
    /// assert_eq!(ops[0].symbol_uses()[0].user, ops[1]);
    /// # Ok::<(), dialect_registry::Diagnostic>(())
    /// ```
    pub fn symbol_uses(self) -> Vec<SymbolUse<'a, 'c>> {
        self.resolved_uses().into_iter().map(|(used, _)| used).collect()
    }

    /// The symbol tables that it is or holds, inner ones first. With each comes whether every use
    /// of its symbols is in this operation, if `sees_all_uses` says so of this operation's own.
    pub fn symbol_tables(self, sees_all_uses: bool) -> impl Iterator<Item = (Op<'a, 'c>, bool)> {
        let is_table = |op: &Op| op.has_trait(Traits::SYMBOL_TABLE);
        // No reference from outside leads through such an operation.
        let hides = move |op: Op| {
            !is_table(&op) || !op.is_symbol() || op.visibility() == Visibility::Private
        };
        self.walk_post_order().filter(is_table).map(move |table| {
            let inner = std::iter::once(table).chain(table.ancestors());
            (table, sees_all_uses || inner.take_while(|&op| op != self).chain([self]).any(hides))
        })
    }

    pub(super) fn resolved_uses(self) -> Vec<(SymbolUse<'a, 'c>, Resolved<'a, 'c>)> {
        let (top, mut resolver) = (self.ancestors().last().unwrap_or(self), Resolver::default());
        top.walk()
            .flat_map(Op::symbol_references)
            .map(|used| (used, resolver.resolve(used)))
            .filter(|(_, resolved)| resolved.symbols.contains(&self))
            .collect()
    }
}

impl<'c> Module<'c> {
    /// Changes the [visibility](Op::visibility) of `symbol`.
    pub fn set_visibility(&mut self, symbol: OpId, visibility: Visibility) -> Result<()> {
        let text = match visibility {
            Visibility::Public => return self.remove_attribute(symbol, "sym_visibility").map(drop),
            Visibility::Nested => "nested",
            Visibility::Private => "private",
        };
        self.set_attribute(symbol, "sym_visibility", Attribute::string(self.context(), text))
    }
}
