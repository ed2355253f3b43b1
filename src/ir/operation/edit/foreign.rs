//! Copying IR from another context.
//!
//! All that the nodes hold is made anew first, since that can fail. They are then linked as in any
//! other [copy](super::clone).

use foldhash::HashMap;

use super::clone::Mapping;
use super::create::check_known;
use super::metadata::note_metadata;
use crate::ir::operation::storage::node::{ArgumentData, Node, OpData, Results, ValueData};
use crate::ir::operation::storage::subtree::Subtree;
use crate::ir::operation::{Module, Op, OpHooks, OpId};
use crate::ir::translator::Translator;
use crate::ir::{Attribute, Type};
use crate::{Context, OperationName, Result};

impl Op<'_, '_> {
    /// Like [`to_module`](Self::to_module), in another context. That loads the dialects which the
    /// copy needs, and the copy fails if it lacks one. Nothing in the copy refers to the original.
    ///
    /// ```
    /// use dialect_registry::{Context, parse_module};
    ///
    /// let warm = Context::new();
    /// let library = parse_module(&warm, "module @library attributes {my.size = 4 : i8} {}")?;
    ///
    /// let job = warm.fork();
    /// let copy = library.root().copy_to(&job)?;
    /// assert_eq!(copy.to_string(), library.to_string());
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    pub fn copy_to(self, context: &Context) -> Result<Module<'_>> {
        let mut module = Module::without_root(context);
        let root = module.copy_foreign(self, None)?;
        module.take_root_from(root, self);
        Ok(module)
    }
}

impl<'c> Module<'c> {
    pub(super) fn copy_foreign(
        &mut self,
        op: Op<'_, '_>,
        mapping: Option<&mut Mapping>,
    ) -> Result<OpId> {
        let (source, root) = (op.module, op.node.slot);
        let tree = Subtree::of_op(source, root);
        let mut maker = Maker {
            module: self,
            translator: Translator::new(self.context),
            names: HashMap::default(),
            types: Vec::new(),
        };
        let ops = source.ops.each(&tree.ops).map(|old| maker.op(old));
        let mut ops = ops.collect::<Result<Vec<_>>>()?.into_iter();
        let arguments = source.arguments.each(&tree.arguments).map(|old| maker.argument(old));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?.into_iter();
        let copy = self.link_copies(
            (Some(source), &tree, root),
            mapping,
            |_, _, id| Box::new(Node::unlinked(id, ops.next().expect("one for each operation"))),
            |_, _| arguments.next().expect("one for each argument"),
        )?;
        Ok(OpId(self.ops[copy.ops[0]].id()))
    }
}

/// Makes the contents of nodes for `module`, from those in a context that lives for `'s`.
struct Maker<'m, 's, 'c> {
    module: &'m Module<'c>,
    translator: Translator<'c>,
    names: HashMap<OperationName<'s>, (OperationName<'c>, Option<&'c dyn OpHooks>)>,
    /// Room for the result types of one operation.
    types: Vec<Type<'c>>,
}

impl<'s, 'c> Maker<'_, 's, 'c> {
    fn op(&mut self, old: &OpData<'s>) -> Result<OpData<'c>> {
        let (name, hooks) = self.name(old.name)?;
        let mut copy =
            |old: Option<Attribute>| old.map(|it| self.translator.attribute(it)).transpose();
        let (properties, attributes) =
            (copy(old.properties)?, copy(old.attributes.map(Into::into))?);
        // The operation may be declared in only one of the two contexts.
        let (properties, attributes) = self.module.sort_attributes(
            hooks,
            properties,
            attributes.and_then(Attribute::as_dictionary),
        )?;
        for result in old.results.iter() {
            self.types.push(self.translator.ty(result.ty)?);
        }
        if old.extra.as_ref().is_some_and(|extra| extra.metadata.is_some()) {
            note_metadata(self.module.context);
        }
        let location = self.translator.location(old.location)?;
        Ok(old.bare(
            name,
            location,
            (properties, attributes),
            Results::unused(self.types.drain(..)),
        ))
    }

    fn name(
        &mut self,
        old: OperationName<'s>,
    ) -> Result<(OperationName<'c>, Option<&'c dyn OpHooks>)> {
        if let Some(&known) = self.names.get(&old) {
            return Ok(known);
        }
        let name = self.module.context.operation_name(old.as_str());
        check_known(name)?;
        Ok(*self.names.entry(old).or_insert((name, name.interface::<dyn OpHooks>()?)))
    }

    fn argument(&mut self, old: &ArgumentData<'s>) -> Result<ArgumentData<'c>> {
        Ok(ArgumentData {
            value: ValueData::unused(self.translator.ty(old.value.ty)?),
            location: self.translator.location(old.location)?,
            index: old.index,
        })
    }
}
