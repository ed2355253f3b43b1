//! Building a declared operation.

use smallvec::SmallVec;

use super::OpDefinition;
use super::attr::Kind;
use super::division::List;
use super::rules::{ByPart, of_part};
use crate::{
    Attribute, BlockId, Builder, Dictionary, Error, NamedAttribute, OpId, OperationState, RegionId,
    Result, Type, ValueId,
};

/// An operation that is being built: what the `build` function of a view returns.
///
/// Add the optional attributes, and the result types unless the declaration implies them. Then
/// [`finish`](Self::finish) inserts the operation, or reports the first thing that went wrong.
///
/// If the operation has optional attributes, `build` wraps the draft in a type of its own. That has
/// a setter for each, called as its accessor is, or `with_…` if a method here has that name.
/// `Draft::from` unwraps it.
///
/// ```
/// # #[cfg(feature = "arith")] {
/// use dialect_registry::dialects::arith::{Arith, MulIOp, Overflow};
/// use dialect_registry::{Context, InsertPoint, Location, parse_module};
///
/// let context = Context::new();
/// context.load::<Arith>()?;
/// let mut module = parse_module(&context, "%x = arith.constant 3 : i8")?;
/// let x = module.root().children().next().unwrap().id().result(0);
/// let b = &mut module.builder(InsertPoint::End(module.body()?), Location::unknown(&context));
/// MulIOp::build(b, x, x).overflow_flags(Overflow::NSW).value()?;
/// assert!(module.to_string().contains("overflow<nsw> : i8"));
/// # }
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[must_use = "nothing is built until `finish` or `value` is called"]
pub struct Draft<'b, 'm, 'c>(Box<DraftFields<'b, 'm, 'c>>);

/// Boxed, since each call on a [`Draft`] moves it, and that would cost more than the rest of
/// building.
struct DraftFields<'b, 'm, 'c> {
    builder: &'b mut Builder<'m, 'c>,
    definition: &'b OpDefinition,
    state: OperationState<'c>,
    attributes: SmallVec<[NamedAttribute<'c>; 3]>,
    /// The size of each group of operands, and of results.
    sizes: [SmallVec<[i32; 4]>; 2],
    error: Option<Error>,
}

impl OpDefinition {
    /// Starts to build the operation, for code that has no view of it.
    pub fn draft<'b, 'm, 'c>(&'b self, builder: &'b mut Builder<'m, 'c>) -> Draft<'b, 'm, 'c> {
        let name = builder.context().operation_name(&self.name);
        // Allocating first lets it be written in place.
        let (room, state) = (Box::new_uninit(), OperationState::new(name, builder.location));
        let (attributes, sizes) = (SmallVec::new(), [SmallVec::new(), SmallVec::new()]);
        Draft(Box::write(
            room,
            DraftFields { builder, definition: self, state, attributes, sizes, error: None },
        ))
    }
}

impl<'c> Draft<'_, '_, 'c> {
    /// Adds the members of the next operand part.
    #[inline]
    pub fn operands(mut self, values: &[ValueId]) -> Self {
        push_all(&mut self.0.state.operands, values);
        self.0.sizes[List::Operands as usize].push(values.len() as i32);
        self
    }

    /// Adds result types. Where several result parts are variadic, call it once for each part.
    #[inline]
    pub fn results(mut self, types: &[Type<'c>]) -> Self {
        push_all(&mut self.0.state.result_types, types);
        self.0.sizes[List::Results as usize].push(types.len() as i32);
        self
    }

    /// Adds regions.
    #[inline]
    pub fn regions(mut self, regions: &[RegionId]) -> Self {
        push_all(&mut self.0.state.regions, regions);
        self
    }

    /// Adds successors.
    #[inline]
    pub fn successors(mut self, successors: &[BlockId]) -> Self {
        push_all(&mut self.0.state.successors, successors);
        self
    }

    /// Sets an attribute, declared or not. A declared one also goes by the name of its accessor.
    #[inline]
    pub fn attribute(mut self, name: &str, value: Attribute<'c>) -> Self {
        self.0.insert(name, value);
        self
    }

    /// Sets an attribute from its value: `.set::<attr::I64>("alignment", 8)`.
    #[inline]
    pub fn set<K: Kind>(mut self, name: &str, value: K::Value<'c>) -> Self {
        match K::make(self.0.builder.context(), value) {
            Ok(value) => self.0.insert(name, value),
            Err(error) => _ = self.0.error.get_or_insert(error),
        }
        self
    }

    /// Sets or clears an attribute that is only there or not there.
    pub fn flag(mut self, name: &str, is_set: bool) -> Self {
        let unit = Attribute::unit(self.0.builder.context());
        self.0.insert(name, unit);
        if !is_set {
            self.0.attributes.pop();
        }
        self
    }

    /// Creates the operation and inserts it. It is not verified.
    pub fn finish(mut self) -> Result<OpId> {
        self.0.complete()?;
        self.0.builder.add(&self.0.state)
    }

    /// Like [`finish`](Self::finish), and returns the first result.
    pub fn value(mut self) -> Result<ValueId> {
        self.0.complete()?;
        if self.0.state.result_types.is_empty() {
            return Err(Error::new(format_args!(
                "'{}' has no result here; use `finish`",
                self.0.definition.name
            )));
        }
        Ok(self.0.builder.add(&self.0.state)?.result(0))
    }

    /// All that [`Module::create`](crate::Module::create) needs, to make the operation without
    /// inserting it.
    pub fn into_state(mut self) -> Result<OperationState<'c>> {
        self.0.complete()?;
        Ok(self.0.state)
    }
}

/// Lists are mostly of one item, for which `extend_from_slice` is slow.
#[inline]
fn push_all<A: smallvec::Array<Item: Copy>>(list: &mut SmallVec<A>, items: &[A::Item]) {
    items.iter().for_each(|&item| list.push(item));
}

impl<'c> DraftFields<'_, '_, 'c> {
    fn insert(&mut self, name: &str, value: Attribute<'c>) {
        // The accessor's spelling would make a second attribute, which nothing reads.
        let parts = || self.definition.parts.iter();
        let part =
            parts().find(|it| it.name == name).or_else(|| parts().find(|it| it.accessor == name));
        let name = part.filter(|_| !name.is_empty()).map_or(name, |part| &part.name);
        self.attributes.retain(|entry| entry.name != name);
        self.attributes.push(NamedAttribute::new(name, value));
    }

    fn complete(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)?;
        let (plan, context) = (self.definition.plan(), self.builder.context());
        plan.compiled()?;
        if self.sizes[List::Results as usize].is_empty() {
            self.infer_results()?;
        }
        for list in [List::Operands, List::Results] {
            let sizes = self.sizes[list as usize].iter().copied();
            if let Some(stated) = plan.layout.list(list).state(context, sizes) {
                self.attributes.retain(|entry| entry.name != stated.name);
                self.attributes.push(stated);
            }
        }
        if self.attributes.is_empty() {
            return Ok(());
        }
        let dictionary = Dictionary::new(context, &self.attributes)?;
        // Inherent attributes would be moved to the properties anyway, at the cost of a second
        // dictionary.
        match self
            .attributes
            .iter()
            .all(|entry| plan.inherent.iter().any(|known| entry.name == known.name()))
        {
            true => self.state.properties = Some(dictionary.into()),
            false => self.state.attributes = Some(dictionary),
        }
        Ok(())
    }

    fn infer_results(&mut self) -> Result<()> {
        let layout = &self.definition.plan().layout;
        let (builder, mut types) = (&*self.builder, ByPart::new());
        let operands = self.state.operands.iter().map(|&operand| Ok(builder.value(operand)?.ty()));
        let sizes = &self.sizes[List::Operands as usize];
        self.definition.infer(builder.context(), operands, sizes, &self.attributes, &mut types)?;
        for &part in &layout.list(List::Results).parts {
            let size =
                of_part(&types, part).inspect(|&ty| self.state.result_types.push(ty)).count();
            self.sizes[List::Results as usize].push(size as i32);
        }
        Ok(())
    }
}
