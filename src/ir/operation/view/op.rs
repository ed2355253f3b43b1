//! Reading an operation.

use std::fmt;

use crate::ir::operation::edit::attributes;
use crate::ir::operation::storage::links::Target;
use crate::ir::operation::storage::node::{NONE, Node, OpData};
use crate::ir::operation::{Block, Module, OpHooks, OpId, Region, Traits, Value};
use crate::ir::{Attribute, Diagnostic, Dictionary, Location, NamedAttribute, PrintOptions, Type};
use crate::{Context, Interface, OperationName, Result};

/// A view of an operation in a [`Module`] that is borrowed for `'a`.
#[derive(Clone, Copy)]
pub struct Op<'a, 'c> {
    pub(crate) module: &'a Module<'c>,
    pub(crate) node: &'a Node<OpData<'c>>,
}

/// A view of one kind of operation, with accessors named for its parts. See [`Op::cast`].
///
/// ```
/// use dialect_registry::{Context, Module, ModuleOp};
///
/// let context = Context::new();
/// let module = Module::new(&context)?;
/// let typed: ModuleOp = module.root().cast().unwrap();
/// assert!(typed.body().unwrap().is_empty());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub trait OpView<'a, 'c>: Copy {
    /// The name of the operation, such as `arith.addi`.
    const NAME: &'static str;

    /// Wraps an operation that has that name.
    fn wrap(op: Op<'a, 'c>) -> Self;

    /// The operation that it wraps.
    fn op(self) -> Op<'a, 'c>;
}

/// Makes a view compare and hash by what it shows.
macro_rules! compare_by_node {
    ($view:ident) => {
        impl PartialEq for $view<'_, '_> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.node, other.node)
            }
        }

        impl Eq for $view<'_, '_> {}

        impl std::hash::Hash for $view<'_, '_> {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u64(self.node.slot.into());
            }
        }
    };
}
pub(crate) use compare_by_node;

compare_by_node!(Op);

impl fmt::Debug for Op<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} '{}'", self.id(), self.name().as_str())
    }
}

/// What it is.
impl<'a, 'c> Op<'a, 'c> {
    /// Its id, for editing.
    #[inline]
    pub fn id(self) -> OpId {
        OpId(self.node.id())
    }

    /// The module that owns it.
    #[inline]
    pub fn module(self) -> &'a Module<'c> {
        self.module
    }

    /// The context of its module.
    #[inline]
    pub fn context(self) -> &'c Context {
        self.module.context
    }

    /// Its name, such as `arith.addi`.
    #[inline]
    pub fn name(self) -> OperationName<'c> {
        self.node.name
    }

    /// Where it comes from.
    #[inline]
    pub fn location(self) -> Location<'c> {
        self.node.location
    }

    /// It as the typed view `V`, if it is that operation.
    #[inline]
    pub fn cast<V: OpView<'a, 'c>>(self) -> Option<V> {
        (self.name().as_str() == V::NAME).then(|| V::wrap(self))
    }

    /// Its model of the interface `I`, if it has one.
    #[inline]
    pub fn interface<I: Interface + ?Sized>(self) -> Result<Option<&'c I>> {
        self.name().interface::<I>()
    }

    /// Its definition. An operation without one is *opaque*: it may have any trait.
    #[inline]
    pub fn hooks(self) -> Result<Option<&'c dyn OpHooks>> {
        self.interface::<dyn OpHooks>()
    }

    /// Its traits, or `None` if it is opaque.
    #[inline]
    pub fn traits(self) -> Option<Traits> {
        // `create` made this query too. It can only fail now if the dialect was registered later
        // and does not load, which leaves the operation opaque, and which the verifier reports.
        self.hooks().ok().flatten().map(|hooks| hooks.traits())
    }

    /// Whether it is known to have all of `traits`.
    #[inline]
    pub fn has_trait(self, traits: Traits) -> bool {
        self.traits().is_some_and(|own| own.contains(traits))
    }

    /// Whether it has all of `traits` or is opaque.
    #[inline]
    pub fn might_have_trait(self, traits: Traits) -> bool {
        self.traits().is_none_or(|own| own.contains(traits))
    }

    /// An error at its location that reads `'toy.add' op MESSAGE`.
    #[cold]
    pub fn error(self, message: impl fmt::Display) -> Diagnostic {
        self.plain_error(format_args!("'{}' op {message}", self.name().as_str()))
    }

    /// An error at its location.
    #[cold]
    pub fn plain_error(self, message: impl fmt::Display) -> Diagnostic {
        let error = Diagnostic::error(message).at_location(self.location());
        if !self.context().quotes_operations() {
            return error;
        }
        let text = self.to_text(&PrintOptions { local_scope: true, ..PrintOptions::GENERIC });
        let gap = if text.contains('\n') { "\n" } else { "" };
        error.with_note(self.note(format_args!("see current operation: {gap}{text}")))
    }

    /// A note at its location.
    #[cold]
    pub fn note(self, message: impl fmt::Display) -> Diagnostic {
        Diagnostic::note(message).at_location(self.location())
    }
}

/// Attributes.
impl<'c> Op<'_, 'c> {
    /// Its properties: the dictionary of its inherent attributes, unless it is opaque.
    #[inline]
    pub fn properties(self) -> Option<Attribute<'c>> {
        self.node.properties
    }

    /// The inherent attribute `name`.
    #[inline]
    pub fn property(self, name: &str) -> Option<Attribute<'c>> {
        self.properties()?.as_dictionary()?.get(name)
    }

    /// The attribute `name`, inherent or else discardable.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<Attribute<'c>> {
        self.property(name).or_else(|| self.node.attributes?.get(name))
    }

    /// Its inherent attributes, by name.
    #[inline]
    pub fn inherent_attributes(self) -> &'c [NamedAttribute<'c>] {
        attributes::entries(self.properties().and_then(Attribute::as_dictionary))
    }

    /// Its discardable attributes, by name.
    #[inline]
    pub fn discardable_attributes(self) -> &'c [NamedAttribute<'c>] {
        attributes::entries(self.node.attributes)
    }

    /// Its discardable attributes as one handle, if it has any.
    #[inline]
    pub fn attribute_dictionary(self) -> Option<Dictionary<'c>> {
        self.node.attributes
    }

    /// Its attributes of both kinds, by name.
    pub fn attributes(self) -> impl Iterator<Item = NamedAttribute<'c>> + Clone {
        let (mut inherent, mut discardable) =
            (self.inherent_attributes(), self.discardable_attributes());
        std::iter::from_fn(move || {
            let next = match (inherent.first(), discardable.first()) {
                (Some(a), Some(b)) if a.name.as_bytes() > b.name.as_bytes() => &mut discardable,
                (Some(_), _) => &mut inherent,
                (None, _) => &mut discardable,
            };
            next.split_off_first().copied()
        })
    }
}

/// Operands, results, successors and regions.
impl<'a, 'c> Op<'a, 'c> {
    /// How many operands it has.
    #[inline]
    pub fn num_operands(self) -> usize {
        self.node.uses.operand_count as usize
    }

    /// Operand `index`.
    #[inline]
    pub fn operand(self, index: usize) -> Option<Value<'a, 'c>> {
        let used = self.node.uses.operand(index)?;
        Some(Value { module: self.module, target: used.target })
    }

    /// Its operands.
    #[inline]
    pub fn operands(
        self,
    ) -> impl ExactSizeIterator<Item = Value<'a, 'c>> + DoubleEndedIterator + Clone {
        self.operand_range(0..self.num_operands())
    }

    /// Those of its operands whose indices are in `range`.
    #[inline]
    pub fn operand_range(
        self,
        range: std::ops::Range<usize>,
    ) -> impl ExactSizeIterator<Item = Value<'a, 'c>> + DoubleEndedIterator + Clone {
        let within = |index: usize| index.min(self.num_operands()) as u32;
        self.node
            .uses
            .range(within(range.start)..within(range.end))
            .map(move |used| Value { module: self.module, target: used.target })
    }

    /// The types of its operands.
    #[inline]
    pub fn operand_types(
        self,
    ) -> impl ExactSizeIterator<Item = Type<'c>> + DoubleEndedIterator + Clone {
        self.operands().map(Value::ty)
    }

    /// How many results it has.
    #[inline]
    pub fn num_results(self) -> usize {
        self.node.results.len()
    }

    /// Result `index`.
    #[inline]
    pub fn result(self, index: usize) -> Option<Value<'a, 'c>> {
        let target = Target { slot: self.node.slot, index: index as u32 };
        (index < self.num_results()).then_some(Value { module: self.module, target })
    }

    /// Its results.
    #[inline]
    pub fn results(
        self,
    ) -> impl ExactSizeIterator<Item = Value<'a, 'c>> + DoubleEndedIterator + Clone {
        let slot = self.node.slot;
        (0..self.num_results() as u32)
            .map(move |index| Value { module: self.module, target: Target { slot, index } })
    }

    /// The types of its results.
    #[inline]
    pub fn result_types(
        self,
    ) -> impl ExactSizeIterator<Item = Type<'c>> + DoubleEndedIterator + Clone {
        self.node.results.iter().map(|result| result.ty)
    }

    /// Whether none of its results is used.
    #[inline]
    pub fn is_unused(self) -> bool {
        self.node.results.iter().all(|result| result.first_use.op == NONE)
    }

    /// How many successors it has.
    #[inline]
    pub fn num_successors(self) -> usize {
        self.node.uses.len() as usize - self.num_operands()
    }

    /// Successor `index`.
    #[inline]
    pub fn successor(self, index: usize) -> Option<Block<'a, 'c>> {
        let uses = &self.node.uses;
        let index = (index < self.num_successors()).then(|| uses.operand_count + index as u32)?;
        self.module.block_at(uses[index].target.slot)
    }

    /// The blocks that it may branch to.
    #[inline]
    pub fn successors(
        self,
    ) -> impl ExactSizeIterator<Item = Block<'a, 'c>> + DoubleEndedIterator + Clone {
        let module = self.module;
        self.node
            .uses
            .successors()
            .map(move |used| Block { module, node: &module.blocks[used.target.slot] })
    }

    /// How many regions it has.
    #[inline]
    pub fn num_regions(self) -> usize {
        self.node.regions().len()
    }

    /// Region `index`.
    #[inline]
    pub fn region(self, index: usize) -> Option<Region<'a, 'c>> {
        self.module.region_at(*self.node.regions().get(index)?)
    }

    /// Its regions.
    #[inline]
    pub fn regions(
        self,
    ) -> impl ExactSizeIterator<Item = Region<'a, 'c>> + DoubleEndedIterator + Clone {
        let module = self.module;
        self.node.regions().iter().map(move |&slot| Region { module, node: &module.regions[slot] })
    }

    /// The first block of its first region.
    #[inline]
    pub fn body(self) -> Option<Block<'a, 'c>> {
        self.region(0)?.entry()
    }

    /// The operations directly in its regions.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        self.regions().flat_map(Region::ops)
    }
}

/// Where it is.
impl<'a, 'c> Op<'a, 'c> {
    /// The block that it is in.
    #[inline]
    pub fn block(self) -> Option<Block<'a, 'c>> {
        self.module.block_at(self.node.parent)
    }

    /// The region that it is in.
    #[inline]
    pub fn parent_region(self) -> Option<Region<'a, 'c>> {
        self.block()?.region()
    }

    /// The operation that it is in. The operation that a pass runs on has none.
    #[inline]
    pub fn parent_op(self) -> Option<Op<'a, 'c>> {
        self.parent_region()?.parent_op()
    }

    /// The name of the operation that it is in, which is known even for the one that a pass runs
    /// on.
    pub fn parent_name(self) -> Option<OperationName<'c>> {
        match &self.module.surroundings {
            Some(around) if self.node.slot == self.module.root => around.first().map(|it| it.name),
            _ => self.parent_op().map(Op::name),
        }
    }

    /// The operations that hold it, innermost first.
    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Op<'a, 'c>> + Clone {
        std::iter::successors(self.parent_op(), |op| op.parent_op())
    }

    /// The operation behind it in its block.
    #[inline]
    pub fn next(self) -> Option<Op<'a, 'c>> {
        self.module.op_at(self.node.next)
    }

    /// The operation in front of it in its block.
    #[inline]
    pub fn previous(self) -> Option<Op<'a, 'c>> {
        self.module.op_at(self.node.previous)
    }
}
