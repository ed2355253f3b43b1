//! The custom form of operations, which their dialects' hooks read.

use super::expansion::PART;
use super::{OpParser, Result};
use crate::core::suggest::did_you_mean;
use crate::{
    Attribute, BlockId, Diagnostic, Dictionary, Location, NamedAttribute, OpHooks, OperationName,
    OperationState, RegionId, Type, ValueId,
};

/// The text of any operation pays for so many results.
const FEW_RESULTS: usize = 16;

/// Reads the custom form of an operation. Attach it to the operation's name, or to the dialect for
/// all its operations. A function of the right signature is a model.
///
/// ```
/// use dialect_registry::parser::{OpParser, ParseOperation, ParsedOperation};
/// use dialect_registry::*;
///
/// /// `toy.negate %x : i32`
/// fn negate<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result<(), Diagnostic> {
///     let operand = parser.operand()?;
///     parser.optional_attribute_dictionary(&mut op.attributes)?;
///     let ty = parser.colon_type()?;
///     op.operands.push(parser.resolve(operand, ty)?);
///     op.result_types.push(ty);
///     Ok(())
/// }
///
/// let context = Context::new();
/// context.load_definition(&DialectDefinition::dynamic("toy", |toy| {
///     toy.operation("toy.negate").attach::<dyn ParseOperation>(negate);
///     Ok(())
/// }))?;
/// let module = parse_module(&context, "%x = unrealized_conversion_cast to i8  %y = toy.negate %x : i8")?;
/// assert!(module.root().to_string().contains(r#"%1 = "toy.negate"(%0) : (i8) -> i8"#));
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait ParseOperation: Send + Sync {
    /// Reads what follows the name, up to the trailing location, into `op`. An error without a
    /// place gets that of the name.
    fn parse<'c>(&self, parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result<()>;
}
crate::interface!(dyn ParseOperation);

impl<F> ParseOperation for F
where
    F: for<'c> Fn(&mut OpParser<'c, '_>, &mut ParsedOperation<'c>) -> Result<()> + Send + Sync,
{
    fn parse<'c>(&self, parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result<()> {
        self(parser, op)
    }
}

/// The parts of an operation, for a [`ParseOperation`] hook to fill in.
#[derive(Debug)]
#[non_exhaustive]
pub struct ParsedOperation<'c> {
    /// What operation it is.
    pub name: OperationName<'c>,
    /// Where its name is written.
    pub location: Location<'c>,
    /// The values that it uses.
    pub operands: Vec<ValueId>,
    /// The types of the values that it defines.
    pub result_types: Vec<Type<'c>>,
    /// Its inherent attributes, in any order.
    pub properties: Vec<NamedAttribute<'c>>,
    /// Its other attributes, in any order. Inherent ones found here move to the properties.
    pub attributes: Vec<NamedAttribute<'c>>,
    /// The blocks that it may branch to.
    pub successors: Vec<BlockId>,
    /// Its regions.
    pub regions: Vec<RegionId>,
}

impl<'c> ParsedOperation<'c> {
    fn new(state: &OperationState<'c>) -> Self {
        ParsedOperation {
            name: state.name,
            location: state.location,
            operands: Vec::new(),
            result_types: Vec::new(),
            properties: Vec::new(),
            attributes: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
        }
    }

    /// Moves everything into `state`, and keeps the buffers.
    fn drain_into(&mut self, state: &mut OperationState<'c>) -> Result<()> {
        let context = state.name.context();
        let dictionary = |entries: &mut Vec<NamedAttribute<'c>>| {
            let dictionary = (!entries.is_empty()).then(|| Dictionary::new(context, entries));
            entries.clear();
            dictionary.transpose()
        };
        // As in MLIR, the dictionary overrides what the rest of the syntax gives.
        if !self.attributes.is_empty() {
            self.properties
                .retain(|own| self.attributes.iter().all(|entry| entry.name != own.name));
        }
        (state.name, state.location) = (self.name, self.location);
        state.properties = dictionary(&mut self.properties)?.map(Attribute::from);
        state.attributes = dictionary(&mut self.attributes)?;
        self.operands.drain(..).for_each(|value| state.operands.push(value));
        self.result_types.drain(..).for_each(|ty| state.result_types.push(ty));
        self.successors.drain(..).for_each(|block| state.successors.push(block));
        self.regions.drain(..).for_each(|region| state.regions.push(region));
        Ok(())
    }
}

impl<'c> OpParser<'c, '_> {
    /// How many results the text names for this operation. It may name none.
    pub fn result_count(&self) -> usize {
        self.result_count
    }

    /// A name with no dot belongs to the default dialect of the enclosing operation.
    pub(super) fn custom_name(&mut self) -> Result<OperationName<'c>> {
        let word =
            self.optional_keyword().ok_or_else(|| self.expected("operation name in quotes"))?;
        if word.contains('.') {
            return Ok(self.context.operation_name(word));
        }
        self.name_buffer.clear();
        self.name_buffer.extend([self.default_dialect, ".", word]);
        Ok(self.context.operation_name(&self.name_buffer))
    }

    pub(super) fn custom_operation(
        &mut self,
        state: &mut OperationState<'c>,
        result_count: usize,
    ) -> Result<()> {
        let hook = match state.name.interface::<dyn ParseOperation>()? {
            Some(hook) => hook,
            None => self.dialect_hook(state.name)?,
        };
        let dialect = state.name.interface::<dyn OpHooks>()?.map_or("", OpHooks::default_dialect);
        let outer = (self.default_dialect, self.result_count);
        (self.default_dialect, self.result_count) = (dialect, result_count);
        let mut op =
            self.spare_operations.pop().unwrap_or_else(|| Box::new(ParsedOperation::new(state)));
        (op.name, op.location) = (state.name, state.location);
        let depth = self.region_depth;
        hook.parse(self, &mut op).map_err(|error| self.name_custom_op(state.name, depth, error))?;
        // A short type may imply many results, as that of `vector.to_elements` does.
        self.spend(op.result_types.len().saturating_sub(FEW_RESULTS) * PART, "inferred results")?;
        op.drain_into(state)?;
        self.spare_operations.push(op);
        (self.default_dialect, self.result_count) = outer;
        Ok(())
    }

    /// Says whose hook failed. As in MLIR, that is left out if the fault lies in one of its
    /// regions, which is then still open, or in the name of a value, which a note then points to.
    #[cold]
    fn name_custom_op(
        &self,
        name: OperationName<'c>,
        depth: usize,
        error: Diagnostic,
    ) -> Diagnostic {
        match self.region_depth == depth && error.notes().is_empty() {
            true => error.with_prefix(format_args!("custom op '{}' ", name.as_str())),
            false => error,
        }
    }

    /// The dialect's hook for all its operations, or the reason why `name` cannot be read.
    fn dialect_hook(&self, name: OperationName<'c>) -> Result<&'c dyn ParseOperation> {
        let (full, namespace) = (name.as_str(), name.namespace());
        let dialect = name.dialect()?;
        if let Some(dialect) = dialect
            && let Some(hook) = dialect.interface::<dyn ParseOperation>()?
            && (name.is_registered()? || dialect.allows_unknown_operations())
        {
            return Ok(hook);
        }
        let is_prefixed = self.lexer.text()[..self.lexer.previous_end()].ends_with(full.as_bytes());
        let written = if is_prefixed { full } else { &full[namespace.len() + 1..] };
        let generic = format!("write it in the generic form, as \"{full}\"(...)");
        Err(match dialect {
            Some(_) if name.is_registered()? => {
                Diagnostic::error(format_args!("'{full}' has no custom assembly form; {generic}"))
            }
            Some(dialect) => {
                let tried =
                    if is_prefixed { String::new() } else { format!(" (tried '{full}' as well)") };
                let hint =
                    did_you_mean(full, dialect.operations()?.into_iter().map(|name| name.as_str()));
                Diagnostic::error(format_args!("custom op '{written}' is unknown{tried}{hint}"))
            }
            None if !is_prefixed => Diagnostic::error(format_args!(
                "custom op '{written}' is unknown; there is no default dialect here, so write \
                 'DIALECT.{written}'"
            )),
            None => {
                let available = self.context.available_dialects();
                let hint = did_you_mean(namespace, &available);
                Diagnostic::error(format_args!(
                    "Dialect `{namespace}' not found for custom op '{full}'{hint}; register the \
                     dialect, or {generic}"
                ))
                .with_note(Diagnostic::note(format_args!(
                    "Available dialects: {}",
                    available.join(", ")
                )))
            }
        })
    }
}
