//! Who may refer to a symbol, and who does.
//!
//! A *use* is a reference anywhere in the attributes of an operation, so no dialect has to declare
//! its uses. A reference starts at the nearest symbol table around its user. An opaque operation on
//! the way might be a table itself; then the use is *uncertain*, and passes count it without
//! relying on it.

use smallvec::SmallVec;

use crate::ir::{
    Attribute, AttributeKind, Dictionary, Module, NamedAttribute, Op, OpId, SideTable, StringAttr,
    SymbolTables, Traits,
};
use crate::{Error, Result};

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
    is_certain: bool,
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
    is_certain: bool,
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

    fn resolved_uses(self) -> Vec<(SymbolUse<'a, 'c>, Resolved<'a, 'c>)> {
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

    /// Gives `symbol` another name, and changes its [uses](Op::symbol_uses) to match.
    ///
    /// Fails if the name is taken, or if a use is in a type or in an opaque operation that might be
    /// a symbol table.
    ///
    /// ```
    /// use dialect_registry::{Context, StringAttr, parse_module};
    ///
    /// let context = Context::new();
    /// let text = "module @a {} module attributes {my.to = @a::@f} {}";
    /// let mut module = parse_module(&context, text)?;
    /// let first = module.root().children().next().unwrap().id();
    /// module.rename_symbol(first, StringAttr::new(&context, "b"))?;
    /// assert!(module.to_string().contains("my.to = @b::@f"));
    /// # Ok::<(), dialect_registry::Diagnostic>(())
    /// ```
    pub fn rename_symbol(&mut self, symbol: OpId, name: StringAttr<'c>) -> Result<()> {
        self.check_context(name.context(), "name")?;
        let view = self.op(symbol)?;
        let refuse = |cause: &str| {
            let old = view.symbol_name().map(|old| format!(" @{old}")).unwrap_or_default();
            let op = view.name().as_str();
            Error::new(format!("cannot rename '{op}'{old} to @{name}: {cause}"))
        };
        let (Some(table), Some(_)) = (view.parent_op(), view.symbol_name()) else {
            return Err(refuse("it must be a symbol, and its table must be in this module"));
        };
        if table.children().any(|other| other != view && other.symbol_name() == Some(name)) {
            return Err(refuse("that name is taken; choose another"));
        }
        // Everything that can fail comes before the first edit.
        let mut edits = Vec::new();
        for uses in view.resolved_uses().chunk_by(|a, b| a.0.user == b.0.user) {
            let (user, mut replacer) = (uses[0].0.user, Replacer::default());
            for (SymbolUse { reference, .. }, resolved) in uses {
                if !resolved.is_certain {
                    return Err(refuse(
                        "it is used inside an operation that might be a symbol table; register \
                         the dialect of that operation",
                    ));
                }
                let position = resolved.symbols.iter().position(|&op| op == view).unwrap_or(0);
                replacer.0.insert(*reference, with_name(*reference, position, name)?);
            }
            let old: Vec<_> = replacer.0.iter().filter(|(a, b)| a != b).map(|it| *it.0).collect();
            let mut replace = |old: Option<_>| old.map(|old| replacer.replace(old)).transpose();
            let own = user.attribute_dictionary().map(Attribute::from);
            let new = [replace(user.properties())?, replace(own)?];
            if Attribute::symbol_references_in(new).iter().any(|left| old.contains(left)) {
                return Err(refuse(
                    "it is used in a type, or in a distinct or opaque attribute, which cannot be \
                     rewritten; replace that use first",
                ));
            }
            edits.push((user.id(), new));
        }
        for (user, [properties, attributes]) in edits {
            self.set_properties(user, properties)?;
            self.set_attributes(user, attributes.and_then(Attribute::as_dictionary))?;
        }
        self.set_attribute(symbol, "sym_name", name.into())
    }
}

/// `reference` with `name` at `position` in its path.
fn with_name<'c>(
    reference: Attribute<'c>,
    position: usize,
    name: StringAttr<'c>,
) -> Result<Attribute<'c>> {
    let AttributeKind::SymbolRef { root, nested } = reference.kind() else { return Ok(reference) };
    let mut path = [&[root], nested].concat();
    path[position] = name;
    Attribute::symbol_ref(path[0], &path[1..])
}

/// What attributes become. It remembers each, since attributes share their parts.
#[derive(Default)]
struct Replacer<'c>(foldhash::HashMap<Attribute<'c>, Attribute<'c>>);

impl<'c> Replacer<'c> {
    fn replace(&mut self, old: Attribute<'c>) -> Result<Attribute<'c>> {
        if let Some(&new) = self.0.get(&old) {
            return Ok(new);
        }
        let new = match old.kind() {
            AttributeKind::Array(elements) => {
                Attribute::array(old.context(), &self.each(elements)?)?
            }
            AttributeKind::Dialect { name, parameters, ty } => {
                Attribute::dialect(name, &self.each(parameters)?, ty)?
            }
            AttributeKind::Dictionary(entries) => {
                let entry = |&NamedAttribute { name, value }: &_| {
                    Ok(NamedAttribute { name, value: self.replace(value)? })
                };
                let entries = entries.iter().map(entry).collect::<Result<Vec<_>>>()?;
                Dictionary::new(old.context(), &entries)?.into()
            }
            _ => old,
        };
        self.0.insert(old, new);
        Ok(new)
    }

    fn each(&mut self, old: &[Attribute<'c>]) -> Result<Vec<Attribute<'c>>> {
        old.iter().map(|&old| self.replace(old)).collect()
    }
}
