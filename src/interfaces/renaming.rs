//! Changing the references to a symbol.
//!
//! Everything that can fail comes before the first edit.

use super::SymbolUse;
use crate::ir::{
    Attribute, AttributeKind, Dictionary, Module, NamedAttribute, Op, OpId, StringAttr, Traits,
};
use crate::{Error, Result};

/// An operation, with its new properties and other attributes.
type Edit<'c> = (OpId, [Option<Attribute<'c>>; 2]);

const STUCK: &str = "it is used in a type, or in a distinct or opaque attribute, which cannot be \
                     rewritten; replace that use first";

impl<'c> Module<'c> {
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
        let mut edits = Vec::new();
        for uses in view.resolved_uses().chunk_by(|a, b| a.0.user == b.0.user) {
            // One reference may mean different symbols to different users.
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
            edits.push(replacer.edit(user, &old)?.ok_or_else(|| refuse(STUCK))?);
        }
        self.make_edits(edits)?;
        self.set_attribute(symbol, "sym_name", name.into())
    }

    /// Makes the references that start with `@old` start with `@new`, in the regions of `within`.
    /// It does not enter a symbol table there, where the name means something else.
    ///
    /// Unlike [`rename_symbol`](Self::rename_symbol), it resolves nothing and changes no symbol.
    /// It fails if a use is in a type, or in a distinct or opaque attribute.
    pub fn replace_symbol_uses(
        &mut self,
        within: OpId,
        old: StringAttr<'c>,
        new: StringAttr<'c>,
    ) -> Result<()> {
        self.check_context(old.context(), "name")?;
        self.check_context(new.context(), "name")?;
        let is_old = |reference: &Attribute<'c>| matches!(reference.kind(), AttributeKind::SymbolRef { root, .. } if root == old && old != new);
        let (mut edits, mut replacer) = (Vec::new(), Replacer::default());
        let mut walk = self.op(within)?.walk();
        walk.next();
        while let Some(user) = walk.next() {
            if user.has_trait(Traits::SYMBOL_TABLE) {
                walk.skip_regions();
            }
            let found: Vec<_> =
                user.symbol_references().map(|it| it.reference).filter(is_old).collect();
            for &reference in &found {
                replacer.0.insert(reference, with_name(reference, 0, new)?);
            }
            if !found.is_empty() {
                let refuse =
                    || Error::new(format!("cannot replace @{old} in '{}': {STUCK}", user.name()));
                edits.push(replacer.edit(user, &found)?.ok_or_else(refuse)?);
            }
        }
        self.make_edits(edits)
    }

    fn make_edits(&mut self, edits: Vec<Edit<'c>>) -> Result<()> {
        edits.into_iter().try_for_each(|(user, [properties, attributes])| {
            self.set_properties(user, properties)?;
            self.set_attributes(user, attributes.and_then(Attribute::as_dictionary))
        })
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
    /// What `user` becomes, unless one of the `old` references would stay in it.
    fn edit(&mut self, user: Op<'_, 'c>, old: &[Attribute<'c>]) -> Result<Option<Edit<'c>>> {
        let mut replace = |old: Option<_>| old.map(|old| self.replace(old)).transpose();
        let own = user.attribute_dictionary().map(Attribute::from);
        let new = [replace(user.properties())?, replace(own)?];
        let is_stuck = Attribute::symbol_references_in(new).iter().any(|left| old.contains(left));
        Ok((!is_stuck).then_some((user.id(), new)))
    }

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
