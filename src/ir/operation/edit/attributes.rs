//! An operation's attributes. As in MLIR, the *inherent* ones, which its definition names, are kept
//! in its properties, and the *discardable* ones in a dictionary beside them.

use smallvec::SmallVec;

use crate::ir::operation::module::invalid_edit;
use crate::ir::operation::storage::links::Target;
use crate::ir::operation::{Change, InherentAttribute, Module, Op, OpHooks, OpId, ValueId};
use crate::ir::{Attribute, Dictionary, Location, NamedAttribute, StringAttr};
use crate::{Context, Result};

type Entries<'c> = SmallVec<[NamedAttribute<'c>; 8]>;
type Sorted<'c> = (Option<Attribute<'c>>, Option<Dictionary<'c>>);

pub(crate) fn entries<'c>(dictionary: Option<Dictionary<'c>>) -> &'c [NamedAttribute<'c>] {
    dictionary.map_or(&[], |dictionary| dictionary.entries())
}

fn dictionary<'c>(
    context: &'c Context,
    entries: &[NamedAttribute<'c>],
) -> Result<Option<Dictionary<'c>>> {
    (!entries.is_empty()).then(|| Dictionary::new(context, entries)).transpose()
}

/// `old` with the entry `name` set, or removed.
pub(crate) fn changed<'c>(
    context: &'c Context,
    old: Option<Dictionary<'c>>,
    name: &str,
    value: Option<Attribute<'c>>,
) -> Result<Option<Dictionary<'c>>> {
    let name = StringAttr::new(context, name);
    let mut new: Entries =
        entries(old).iter().filter(|entry| entry.name != name).copied().collect();
    new.extend(value.map(|value| NamedAttribute { name, value }));
    dictionary(context, &new)
}

/// The inherent attribute that `name` stands for. MLIR still takes two names of its earlier
/// versions.
fn inherent_name<'a>(inherent: &'a [InherentAttribute], name: &[u8]) -> Option<&'a str> {
    let current: &[u8] = match name {
        b"operand_segment_sizes" => b"operandSegmentSizes",
        b"result_segment_sizes" => b"resultSegmentSizes",
        _ => name,
    };
    inherent
        .iter()
        .map(InherentAttribute::name)
        .find(|known| known.as_bytes() == name || known.as_bytes() == current)
}

pub(crate) fn is_inherent(inherent: &[InherentAttribute], name: &[u8]) -> bool {
    inherent_name(inherent, name).is_some()
}

impl<'c> Op<'_, 'c> {
    pub(crate) fn declared_attributes(self) -> Result<&'c [InherentAttribute]> {
        Ok(self.hooks()?.map_or(&[], |hooks| hooks.inherent_attributes()))
    }
}

impl<'c> Module<'c> {
    /// Sets an attribute of `op`: in its properties if it has one of that name there or the name is
    /// inherent, and among the discardable ones otherwise.
    pub fn set_attribute(&mut self, op: OpId, name: &str, value: Attribute<'c>) -> Result<()> {
        self.check_context(value.context(), "attribute")?;
        self.change_attribute(op, name, Some(value))
    }

    /// Removes an attribute of `op`, and returns it. An inherent one goes back to its default.
    pub fn remove_attribute(&mut self, op: OpId, name: &str) -> Result<Option<Attribute<'c>>> {
        let old = self.op(op)?.attribute(name);
        self.change_attribute(op, name, None)?;
        Ok(old)
    }

    /// Replaces the properties of `op`.
    pub fn set_properties(&mut self, op: OpId, properties: Option<Attribute<'c>>) -> Result<()> {
        let attributes = self.op(op)?.node.attributes;
        self.store_attributes(op, properties, attributes)
    }

    /// Replaces the discardable attributes of `op`. An inherent one among them is set in its
    /// properties.
    pub fn set_attributes(&mut self, op: OpId, attributes: Option<Dictionary<'c>>) -> Result<()> {
        let view = self.op(op)?;
        let (inherent, mut properties) = (view.declared_attributes()?, view.properties());
        for name in entries(attributes)
            .iter()
            .filter_map(|entry| inherent_name(inherent, entry.name.as_bytes()))
        {
            // The old value would win.
            let old = properties.and_then(Attribute::as_dictionary);
            properties = changed(self.context, old, name, None)?.map(Attribute::from);
        }
        self.store_attributes(op, properties, attributes)
    }

    /// Changes the location of an operation.
    #[inline]
    pub fn set_location(&mut self, op: OpId, location: Location<'c>) -> Result<()> {
        self.check_context(location.context(), "location")?;
        self.op(op)?;
        self.ops[op.0.slot].location = location;
        Ok(())
    }

    /// Changes the location of a value, which for a result is that of its operation.
    pub fn set_value_location(&mut self, value: ValueId, location: Location<'c>) -> Result<()> {
        self.check_context(location.context(), "location")?;
        match self.value(value)?.target {
            Target { slot, index: Target::ARGUMENT } => self.arguments[slot].location = location,
            Target { slot, .. } => self.ops[slot].location = location,
        }
        Ok(())
    }

    fn change_attribute(
        &mut self,
        op: OpId,
        name: &str,
        value: Option<Attribute<'c>>,
    ) -> Result<()> {
        let view = self.op(op)?;
        let inherent = view.declared_attributes()?;
        let name = inherent_name(inherent, name.as_bytes()).unwrap_or(name);
        let (properties, attributes) = (view.properties(), view.node.attributes);
        if view.property(name).is_some() || is_inherent(inherent, name.as_bytes()) {
            let old = properties.and_then(Attribute::as_dictionary);
            return self.store_attributes(
                op,
                changed(self.context, old, name, value)?.map(Attribute::from),
                attributes,
            );
        }
        self.ops[op.0.slot].attributes = changed(self.context, attributes, name, value)?;
        self.record(Change::Modified, op.0.slot);
        Ok(())
    }

    fn store_attributes(
        &mut self,
        op: OpId,
        properties: Option<Attribute<'c>>,
        attributes: Option<Dictionary<'c>>,
    ) -> Result<()> {
        let sorted = self.sort_attributes(self.op(op)?.hooks()?, properties, attributes)?;
        let node = &mut **self.ops.get_mut(op.0.slot).expect("the id was checked");
        (node.properties, node.attributes) = sorted;
        self.record(Change::Modified, op.0.slot);
        Ok(())
    }

    /// The properties of an operation that is given no attributes.
    #[inline]
    pub(crate) fn default_properties(
        &self,
        inherent: &'c [InherentAttribute],
    ) -> Result<Option<Attribute<'c>>> {
        if inherent.iter().all(|known| known.default.is_none()) {
            return Ok(None);
        }
        crate::ir::operation::definition::defaults::remembered(self.context, inherent, || {
            Ok(rearranged(self.context, inherent, &[], &[], false)?.0)
        })
    }

    /// Puts each attribute where it belongs, and fills in defaults.
    pub(crate) fn sort_attributes(
        &self,
        hooks: Option<&'c dyn OpHooks>,
        properties: Option<Attribute<'c>>,
        attributes: Option<Dictionary<'c>>,
    ) -> Result<Sorted<'c>> {
        if let Some(properties) = properties {
            self.check_context(properties.context(), "attribute")?;
        }
        if let Some(attributes) = attributes {
            self.check_context(attributes.context(), "attribute")?;
        }
        let attributes = attributes.filter(|attributes| !attributes.entries().is_empty());
        let Some(hooks) = hooks else { return Ok((properties, attributes)) };
        let inherent = hooks.inherent_attributes();
        let given = match properties.map(Attribute::as_dictionary) {
            Some(None) if inherent.is_empty() && !hooks.has_custom_form() => {
                return Ok((properties, attributes));
            }
            Some(None) => return Err(invalid_edit("expected DictionaryAttr to set properties")),
            given => entries(given.flatten()),
        };
        if given.is_empty() && attributes.is_none() {
            return Ok((self.default_properties(inherent)?, None));
        }
        // Builders give inherent attributes with the others, and mostly give no others.
        if given.is_empty() && are_the_properties(entries(attributes), inherent) {
            return Ok((attributes.map(Attribute::from), None));
        }
        let (mut known_count, mut lacks_default) = (0, false);
        for known in inherent {
            let is_given = has(given, known);
            known_count += usize::from(is_given);
            lacks_default |= !is_given && known.default.is_some();
        }
        // A custom form cannot say that an attribute it does not know is a property. MLIR drops
        // such a property; here it becomes discardable, as it would on being printed and read.
        let demote = known_count < given.len() && hooks.has_custom_form();
        let misplaced = |entry: &NamedAttribute| is_inherent(inherent, entry.name.as_bytes());
        if demote || lacks_default || entries(attributes).iter().any(misplaced) {
            return rearranged(self.context, inherent, given, entries(attributes), demote);
        }
        Ok((properties.filter(|_| !given.is_empty()), attributes))
    }
}

/// Whether all of `entries` are inherent, and no default is missing from them.
fn are_the_properties(entries: &[NamedAttribute<'_>], inherent: &[InherentAttribute]) -> bool {
    let mut found = 0;
    for known in inherent {
        match has(entries, known) {
            true => found += 1,
            false if known.default.is_some() => return false,
            false => {}
        }
    }
    found == entries.len()
}

#[inline]
fn has(entries: &[NamedAttribute<'_>], known: &InherentAttribute) -> bool {
    entries.iter().any(|entry| entry.name == known.name())
}

fn rearranged<'c>(
    context: &'c Context,
    inherent: &[InherentAttribute],
    properties: &[NamedAttribute<'c>],
    attributes: &[NamedAttribute<'c>],
    demote: bool,
) -> Result<Sorted<'c>> {
    let belongs = |entry: &NamedAttribute| is_inherent(inherent, entry.name.as_bytes());
    let renamed = |&entry: &NamedAttribute<'c>| match inherent_name(inherent, entry.name.as_bytes())
    {
        Some(name) if entry.name != name => NamedAttribute::new(name, entry.value),
        _ => entry,
    };
    let (mut properties, mut discardable): (Entries, Entries) =
        properties.iter().map(renamed).partition(|entry| !demote || belongs(entry));
    // Both lists start out sorted, and what was given as a property wins.
    let given = (properties.len(), discardable.len());
    for entry in attributes.iter().map(renamed) {
        let (list, given) =
            if belongs(&entry) { (&mut properties, given.0) } else { (&mut discardable, given.1) };
        if list[..given]
            .binary_search_by_key(&entry.name.as_bytes(), |other| other.name.as_bytes())
            .is_err()
        {
            list.push(entry);
        }
    }
    for known in inherent {
        if let Some(default) = known.default.as_ref().filter(|_| !has(&properties, known)) {
            let name = StringAttr::new(context, known.name());
            properties.push(NamedAttribute { name, value: default.get(context)? });
        }
    }
    Ok((dictionary(context, &properties)?.map(Attribute::from), dictionary(context, &discardable)?))
}
