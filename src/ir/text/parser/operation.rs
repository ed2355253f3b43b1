//! Operations: their results and location, and the generic form.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::location::{Written, WrittenLocation};
use super::parallel::Guessing;
use super::region::BlockNames;
use super::scope::ValueNames;
use super::{
    Delimiter, ParsedOperation, Parser, Result, UnresolvedOperand, expansion, memo, tokens,
};
use crate::{BlockId, InsertPoint, Module, OpHooks, OpId, OperationName, OperationState, ValueId};

/// Reads operands, regions and successors, like MLIR's `OpAsmParser`. It dereferences to a
/// [`Parser`] for everything else.
pub struct OpParser<'c, 's> {
    parser: Parser<'c, 's>,
    pub(super) module: Module<'c>,
    pub(super) values: ValueNames<'c, 's>,
    /// Those of each open region, innermost last, and after them spare ones.
    pub(super) blocks: Vec<BlockNames<'s>>,
    pub(super) region_depth: usize,
    pub(super) default_dialect: &'c str,
    /// How many results the text names for the operation whose hook is running.
    pub(super) result_count: usize,
    /// Locations that name an alias from further down, by the offset of that name.
    pub(super) deferred_locations: Vec<(Located, usize)>,
    /// Emptied buffers, so that a custom operation allocates nothing.
    #[expect(clippy::vec_box, reason = "the box is what is reused, off the stack")]
    pub(super) spare_operations: Vec<Box<ParsedOperation<'c>>>,
    pub(super) name_buffer: String,
    pub(super) guessing: Guessing,
}

#[derive(Clone, Copy)]
pub(super) enum Located {
    Operation(OpId),
    Argument(ValueId),
}

impl<'c, 's> Deref for OpParser<'c, 's> {
    type Target = Parser<'c, 's>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.parser
    }
}

impl DerefMut for OpParser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'c, 's> AsMut<Parser<'c, 's>> for OpParser<'c, 's> {
    #[inline]
    fn as_mut(&mut self) -> &mut Parser<'c, 's> {
        &mut self.parser
    }
}

/// Each name before the `=`, with the number of results that it stands for.
type ResultNames<'s> = SmallVec<[(UnresolvedOperand<'s>, u32); 2]>;

impl<'c, 's> OpParser<'c, 's> {
    pub(super) fn new(parser: Parser<'c, 's>) -> Self {
        let module = Module::without_root(parser.context);
        Self::with_module(parser, module)
    }

    pub(super) fn with_module(parser: Parser<'c, 's>, module: Module<'c>) -> Self {
        OpParser {
            module,
            guessing: Guessing::new(parser.lexer.text()),
            parser,
            values: ValueNames::default(),
            blocks: Vec::new(),
            region_depth: 0,
            default_dialect: "builtin",
            result_count: 0,
            deferred_locations: Vec::new(),
            spare_operations: Vec::new(),
            name_buffer: String::new(),
        }
    }

    /// The same as [`Parser::list`], for elements that need this parser.
    #[inline]
    pub fn list(
        &mut self,
        delimiter: Delimiter,
        element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        tokens::list(self, delimiter, "", element)
    }

    /// The module being built, to look into a region that was just parsed.
    pub fn module(&self) -> &Module<'c> {
        &self.module
    }

    /// The module being built, to add what the syntax leaves out, such as a terminator.
    pub fn module_mut(&mut self) -> &mut Module<'c> {
        &mut self.module
    }

    /// `operation ::= (result-names '=')? (generic-operation | custom-operation) location?`
    pub(super) fn operation(&mut self, block: BlockId) -> Result<()> {
        let first = self.offset();
        let mut names = ResultNames::new();
        let named = if self.at("%") { self.result_names(&mut names)? } else { 0 };
        let start = self.offset();
        let is_generic = self.at("\"");
        let name = if is_generic { self.generic_name() } else { self.custom_name() };
        let mut state = OperationState::new(self.blame(start, name)?, self.location_at(start));
        let body = if is_generic {
            self.generic_operation(&mut state)
        } else {
            self.custom_operation(&mut state, named)
        };
        self.blame(start, body)?;
        if named != 0 && named != state.result_types.len() {
            return Err(self.wrong_result_count(first, state.result_types.len(), named));
        }
        let added = self.add_operation(block, &state, &names);
        self.blame(start, added)
    }

    /// `result-name ::= '%' name (':' count)?`. Returns the number of results named.
    #[inline]
    fn result_names(&mut self, names: &mut ResultNames<'s>) -> Result<usize> {
        let mut total = 0usize;
        self.list(Delimiter::None, |parser| {
            let name = if parser.at("%") {
                parser.value_name()?
            } else {
                Err(parser.expected("valid ssa identifier"))?
            };
            let count =
                if parser.eat(":") { parser.integer_as("integer number of results")? } else { 1 };
            if count == 0 {
                return Err(parser.error_at(
                    name.offset(),
                    "expected named operation to have at least 1 result",
                ));
            }
            total = total.saturating_add(count as usize);
            names.push((name, count));
            Ok(())
        })?;
        if self.eat("=") { Ok(total) } else { Err(self.expected("'=' after SSA name")) }
    }

    #[cold]
    fn wrong_result_count(&self, start: usize, defined: usize, named: usize) -> crate::Diagnostic {
        match defined {
            0 => self.error_at(start, "cannot name an operation with no results"),
            _ => self.error_at(
                start,
                format_args!(
                    "operation defines {defined} results but was provided {named} to bind"
                ),
            ),
        }
    }

    #[inline]
    fn add_operation(
        &mut self,
        block: BlockId,
        state: &OperationState<'c>,
        names: &ResultNames<'s>,
    ) -> Result<()> {
        let op = self.module.create(state)?;
        self.module.insert(InsertPoint::End(block), op)?;
        if self.expansion.has_large_alias {
            let cost = expansion::cost_of(self.module.op(op)?, self.expansion.left());
            self.spend(cost, "the large types and attributes that operations use through aliases")?;
        }
        if let Some(written) = self.optional_location()? {
            self.relocate(Located::Operation(op), written)?;
        }
        let mut next = 0;
        for &(name, count) in names {
            self.define(name, op.result(next), state.result_types[next], count)?;
            next += count as usize;
        }
        Ok(())
    }

    /// Gives what is in `block` the location that is next, if one is, and leaves that to be read
    /// again. This is for a body that the syntax of its operation only implies.
    #[cfg(feature = "tablegen-hooks")]
    pub(crate) fn share_trailing_location(&mut self, block: crate::BlockId) -> Result<()> {
        let start = self.lexer;
        let Some(written) = self.optional_location()? else { return Ok(()) };
        self.lexer = start;
        let block = self.module.block(block)?;
        let arguments = block.arguments().map(|argument| Located::Argument(argument.id()));
        let all: Vec<_> =
            arguments.chain(block.ops().map(|op| Located::Operation(op.id()))).collect();
        all.into_iter().try_for_each(|subject| self.relocate(subject, written))
    }

    pub(super) fn relocate(
        &mut self,
        subject: Located,
        written: WrittenLocation<'c>,
    ) -> Result<()> {
        match (written.0, subject) {
            (Written::Known(location), Located::Operation(op)) => {
                self.module.set_location(op, location)?
            }
            (Written::Known(location), Located::Argument(value)) => {
                self.module.set_value_location(value, location)?
            }
            (Written::Deferred(offset), _) => self.deferred_locations.push((subject, offset)),
        }
        Ok(())
    }

    #[inline]
    fn generic_name(&mut self) -> Result<OperationName<'c>> {
        let quote = self.offset();
        let word = self.lexer.word_at(quote + 1);
        let end = quote + 1 + word.len();
        let name = if self.lexer.byte(end) == b'"' && !word.is_empty() {
            self.lexer.advance_to(end + 1);
            self.context.operation_name(word)
        } else {
            self.unusual_name()?
        };
        if !self.context.allows_unregistered_dialects()
            && !name.is_registered()?
            && name.dialect()?.is_none()
        {
            return Err(
                self.unregistered_dialect("operation being parsed with an", name.namespace())
            );
        }
        Ok(name)
    }

    #[cold]
    fn unusual_name(&mut self) -> Result<OperationName<'c>> {
        let cause = match str::from_utf8(&self.string()?) {
            Ok("") => "empty operation name is invalid",
            Ok(name) if name.contains('\0') => "null character not allowed in operation name",
            Ok(name) => return Ok(self.context.operation_name(name)),
            Err(_) => "the name of an operation must be UTF-8",
        };
        Err(crate::Diagnostic::error(cause))
    }

    /// ```text
    /// '(' operands? ')' ('[' successors ']')? ('<' properties '>')? ('(' regions ')')? dictionary? ':' function-type
    /// ```
    #[inline]
    fn generic_operation(&mut self, state: &mut OperationState<'c>) -> Result<()> {
        let mut operands = SmallVec::<[UnresolvedOperand<'s>; 4]>::new();
        if !self.at("(") {
            return Err(self.expected("'(' to start operand list"));
        }
        self.list(Delimiter::Paren, |parser| {
            parser.operand().map(|operand| operands.push(operand))
        })?;
        if self.eat("[") {
            self.generic_successors(state)?;
        }
        if self.at("<") {
            state.properties = Some(self.in_angles(Parser::attribute)?);
        }
        if self.at("(") {
            self.generic_regions(state)?;
        }
        if self.at("{") {
            state.attributes = Some(self.dictionary()?);
        }
        self.generic_signature(&operands, state)
    }

    fn generic_successors(&mut self, state: &mut OperationState<'c>) -> Result<()> {
        if self.at("]") {
            return Err(self.expected("list element"));
        }
        self.list(Delimiter::None, |parser| {
            parser.successor().map(|block| state.successors.push(block))
        })?;
        self.expect("]")
    }

    fn generic_regions(&mut self, state: &mut OperationState<'c>) -> Result<()> {
        let outer = self.default_dialect;
        // An operation without a custom form has no other way to apply its default dialect.
        if let Some(hooks) = state.name.interface::<dyn OpHooks>()?
            && !hooks.has_custom_form()
            && !hooks.default_dialect().is_empty()
        {
            self.default_dialect = hooks.default_dialect();
        }
        self.expect("(")?;
        self.list(Delimiter::None, |parser| {
            parser.region(&[]).map(|region| state.regions.push(region))
        })?;
        self.default_dialect = outer;
        self.expect(")")
    }

    #[inline]
    fn generic_signature(
        &mut self,
        operands: &[UnresolvedOperand<'s>],
        state: &mut OperationState<'c>,
    ) -> Result<()> {
        if !self.eat(":") {
            return Err(self.expected("':' followed by operation type"));
        }
        let start = self.offset();
        let ty =
            self.memoized(|parser| &mut parser.known_types, memo::rest_of_operation, Parser::ty)?;
        let (inputs, results) =
            ty.as_function().ok_or_else(|| self.error_at(start, "expected function type"))?;
        if inputs.len() != operands.len() {
            let (wanted, had) = (operands.len(), inputs.len());
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.error_at(
                start,
                format_args!("expected {wanted} operand type{plural} but had {had}"),
            ));
        }
        for (&operand, &ty) in operands.iter().zip(inputs) {
            state.operands.push(self.resolve(operand, ty)?);
        }
        results.iter().for_each(|&ty| state.result_types.push(ty));
        Ok(())
    }
}
