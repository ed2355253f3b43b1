//! Making, parsing, copying and destroying operations and modules.

use smallvec::SmallVec;

use super::lists;
use crate::ffi::*;
use crate::ir::operation::edit::create::Parts;
use crate::parser::{ParseOptions, parse_module_with, read_file};
use crate::{Context, Dictionary, Module, Source, c_api, c_structs};

c_structs!(
    /// The parts of an operation to create. Fill it with the `mlirOperationState` functions.
    pub struct MlirOperationState {
        pub name: MlirStringRef,
        pub location: MlirLocation,
        pub nResults: isize,
        pub results: *mut MlirType,
        pub nOperands: isize,
        pub operands: *mut MlirValue,
        pub nRegions: isize,
        pub regions: *mut MlirRegion,
        pub nSuccessors: isize,
        pub successors: *mut MlirBlock,
        pub nAttributes: isize,
        pub attributes: *mut MlirNamedAttribute,
        pub enableResultTypeInference: bool,
    }
);

unsafe fn filling<'a>(state: *mut MlirOperationState) -> Outcome<&'a mut MlirOperationState> {
    // SAFETY: the C API's contract.
    unsafe { state.as_mut() }.ok_or_else(|| absent("operation state"))
}

unsafe fn dictionary<'c>(
    context: &'c Context,
    entries: &[MlirNamedAttribute],
) -> Outcome<Dictionary<'c>> {
    // SAFETY: the C API's contract.
    unsafe {
        Ok(match entries {
            [only] => Dictionary::new(context, &[only.get()?])?,
            _ => Dictionary::new(context, &each(entries.as_ptr(), entries.len() as isize)?)?,
        })
    }
}

impl MlirOperationState {
    #[inline]
    unsafe fn create(&self) -> Outcome<MlirOperation> {
        // SAFETY: the C API's contract. A handle to a type that is not null is that type.
        unsafe {
            let (location, home) = (self.location.get()?, Home::of_new());
            let context = location.context();
            let name = context.operation_name(self.name.text()?);
            if items(self.results, self.nResults)?.iter().any(|ty| ty.ptr.is_null()) {
                return Err(absent("type"));
            }
            let operands = items(self.operands, self.nOperands)?;
            if !operands.iter().all(|operand| operand.is_of(home)) {
                return Err(absent("operand"));
            }
            let (mut successors, mut regions) =
                (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
            for block in items(self.successors, self.nSuccessors)? {
                successors.push(block.get()?.id());
            }
            for region in items(self.regions, self.nRegions)? {
                regions.push(region.get()?.id());
            }
            let attributes = match self.nAttributes {
                0 => None,
                count => Some(dictionary(context, items(self.attributes, count)?)?),
            };
            let (result_types, successors, regions) =
                (items(self.results.cast(), self.nResults)?, &*successors, &*regions);
            let parts = Parts {
                name,
                location,
                properties: None,
                attributes,
                result_types,
                successors,
                regions,
            };
            let slot = home
                .edit(Some(context))?
                .create_from_slots(&parts, operands.iter().map(|it| it.slot()))?;
            Ok(home.operation(slot))
        }
    }

    /// Replaces the result types by those that the operands and attributes call for.
    #[cold]
    unsafe fn infer_results(&mut self) -> Outcome {
        let trial = Self { nResults: 0, nRegions: 0, nSuccessors: 0, ..*self };
        // SAFETY: the C API's contract. The trial takes nothing that the state owns.
        unsafe {
            let trial = trial.create()?;
            let types =
                trial.inspect(|op| Ok(op.hooks()?.and_then(|hooks| hooks.infer_result_types(op))));
            mlirOperationDestroy(trial);
            let name = self.name.text()?;
            let types = types?.ok_or_else(|| {
                misuse(format_args!(
                    "cannot infer the result types of '{name}'; add them with \
                     mlirOperationStateAddResults"
                ))
            })?;
            lists::clear(&mut self.results, &mut self.nResults);
            lists::append(
                &mut self.results,
                &mut self.nResults,
                types.as_ptr().cast(),
                types.len() as isize,
            )
        }
    }

    /// Reports a failure at the state's location, if it has one.
    #[cold]
    unsafe fn give_up(&self, failure: Failure) -> Outcome<MlirOperation> {
        // SAFETY: the C API's contract, by which the state owns its regions.
        unsafe {
            let is_owned = |region: &&MlirRegion| {
                region.optional().is_some_and(|region| region.parent_op().is_none())
            };
            items(self.regions, self.nRegions)?
                .iter()
                .filter(is_owned)
                .for_each(|&region| mlirRegionDestroy(region));
            let Some(location) = self.location.optional() else { return Err(failure) };
            location
                .context()
                .emit(failure.in_function("mlirOperationCreate").at_location(location));
        }
        Ok(MlirOperation::default())
    }

    /// Frees the lists, so that the state can be filled again.
    #[inline]
    unsafe fn clear(&mut self) {
        // SAFETY: the lists are `malloc`'s.
        unsafe {
            lists::clear(&mut self.results, &mut self.nResults);
            lists::clear(&mut self.operands, &mut self.nOperands);
            lists::clear(&mut self.regions, &mut self.nRegions);
            lists::clear(&mut self.successors, &mut self.nSuccessors);
            lists::clear(&mut self.attributes, &mut self.nAttributes);
        }
    }
}

/// Parses a text, moves it to where C code can own it, and verifies it there.
unsafe fn parse(
    context: &Context,
    source: Source<'_>,
    implicit_module: bool,
) -> Outcome<MlirOperation> {
    let mut parsed =
        parse_module_with(context, &source, &ParseOptions { verify: false, implicit_module })?;
    let root = parsed.root().id();
    // SAFETY: the C API's contract, by which the context outlives the operation.
    let (mut module, parsed) = unsafe {
        (Home::of_new().edit(Some(context))?, &mut *(&raw mut parsed).cast::<Module<'static>>())
    };
    let root = module.absorb(parsed)?.op(root);
    if let Err(error) = module.op(root)?.verify() {
        module.erase(root)?;
        return Err(error.with_source(&source).into());
    }
    Ok(module.op(root)?.into_c())
}

impl IntoC<MlirModule> for MlirOperation {
    fn into_c(self) -> MlirModule {
        MlirModule { ptr: self.ptr }
    }
}

c_api!(
    /// The start of an operation. `name` must stay valid until the operation is created.
    fn mlirOperationStateGet(name: MlirStringRef, loc: MlirLocation) -> MlirOperationState {
        MlirOperationState { name, location: loc, ..MlirOperationState::default() }
    }

    /// Adds the types of results.
    #[quick(state.as_mut().and_then(|it| lists::start(&mut it.results, &mut it.nResults, results, n))?)]
    fn mlirOperationStateAddResults(
        state: *mut MlirOperationState,
        n: isize,
        results: *const MlirType,
    ) {
        let state = filling(state)?;
        lists::append(&mut state.results, &mut state.nResults, results, n)?
    }

    /// Adds operands.
    #[quick(state.as_mut().and_then(|it| lists::start(&mut it.operands, &mut it.nOperands, operands, n))?)]
    fn mlirOperationStateAddOperands(
        state: *mut MlirOperationState,
        n: isize,
        operands: *const MlirValue,
    ) {
        let state = filling(state)?;
        lists::append(&mut state.operands, &mut state.nOperands, operands, n)?
    }

    /// Adds regions, which the operation will own.
    fn mlirOperationStateAddOwnedRegions(
        state: *mut MlirOperationState,
        n: isize,
        regions: *const MlirRegion,
    ) {
        let state = filling(state)?;
        lists::append(&mut state.regions, &mut state.nRegions, regions, n)?
    }

    /// Adds blocks to branch to.
    fn mlirOperationStateAddSuccessors(
        state: *mut MlirOperationState,
        n: isize,
        successors: *const MlirBlock,
    ) {
        let state = filling(state)?;
        lists::append(&mut state.successors, &mut state.nSuccessors, successors, n)?
    }

    /// Adds attributes, inherent or discardable.
    #[quick(state.as_mut().and_then(|it| lists::start(&mut it.attributes, &mut it.nAttributes, attributes, n))?)]
    fn mlirOperationStateAddAttributes(
        state: *mut MlirOperationState,
        n: isize,
        attributes: *const MlirNamedAttribute,
    ) {
        let state = filling(state)?;
        lists::append(&mut state.attributes, &mut state.nAttributes, attributes, n)?
    }

    /// Has the result types found from the operands and attributes. Creation fails if the
    /// operation's definition does not settle them.
    fn mlirOperationStateEnableResultTypeInference(state: *mut MlirOperationState) {
        filling(state)?.enableResultTypeInference = true
    }

    /// Makes an operation that the caller owns, loading its dialect if need be. It is not verified.
    /// The state and its regions are used up even if this fails.
    fn mlirOperationCreate(state: *mut MlirOperationState) -> MlirOperation {
        let state = filling(state)?;
        let inferred = if state.enableResultTypeInference { state.infer_results() } else { Ok(()) };
        let op = inferred
            .and_then(
                #[inline]
                |()| state.create(),
            )
            .or_else(|failure| state.give_up(failure));
        state.clear();
        op?
    }

    /// Parses and verifies one operation, which the caller owns. Null if that fails.
    fn mlirOperationCreateParse(
        context: MlirContext,
        sourceStr: MlirStringRef,
        sourceName: MlirStringRef,
    ) -> MlirOperation {
        let name = String::from_utf8_lossy(sourceName.bytes()?);
        let source = Source::new(if name.is_empty() { "-" } else { &name }, sourceStr.bytes()?);
        parse(context.get()?, source, false)?
    }

    /// A copy of an operation and all that it holds, which the caller owns.
    fn mlirOperationClone(op: MlirOperation) -> MlirOperation {
        let mut module = op.home().relink()?;
        let id = op.within(&module)?.id();
        op.beside(module.duplicate(id)?)
    }

    /// Frees an operation and all that it holds, taking it out of its block. If anything else still
    /// uses a part of it, that is reported and nothing changes.
    fn mlirOperationDestroy(op: MlirOperation) {
        if !op.ptr.is_null() {
            let mut module = op.home().relink()?;
            let id = op.within(&module)?.id();
            module.erase(id)?;
            module.return_spare_slots();
        }
    }

    /// An empty module, which the caller owns.
    fn mlirModuleCreateEmpty(location: MlirLocation) -> MlirModule {
        let mut state = mlirOperationStateGet("builtin.module".into_c(), location);
        let region = mlirRegionCreate();
        mlirRegionAppendOwnedBlock(region, mlirBlockCreate(0, std::ptr::null(), std::ptr::null()));
        mlirOperationStateAddOwnedRegions(&mut state, 1, &region);
        mlirOperationCreate(&mut state)
    }

    /// Parses and verifies a module, which the caller owns. Null if that fails.
    fn mlirModuleCreateParse(context: MlirContext, module: MlirStringRef) -> MlirModule {
        parse(context.get()?, Source::new("-", module.bytes()?), true)?
    }

    /// Like `mlirModuleCreateParse`, for the text of a file.
    fn mlirModuleCreateParseFromFile(context: MlirContext, fileName: MlirStringRef) -> MlirModule {
        let path = fileName.text()?;
        let text = read_file(path)
            .map_err(|error| misuse(format_args!("cannot read '{path}': {error}")))?;
        parse(context.get()?, Source::new(path, &text), true)?
    }

    /// Frees a module and all that it holds.
    fn mlirModuleDestroy(module: MlirModule) {
        mlirOperationDestroy(mlirModuleGetOperation(module))
    }

    /// The context of a module.
    fn mlirModuleGetContext(module: MlirModule) -> MlirContext {
        context_of(module.get()?)
    }

    /// The one block of a module.
    fn mlirModuleGetBody(module: MlirModule) -> MlirBlock {
        module.get()?.body()
    }

    /// A module as an operation. It is the same thing, to be destroyed once.
    fn mlirModuleGetOperation(module: MlirModule) -> MlirOperation {
        MlirOperation { ptr: module.ptr.cast_mut() }
    }

    /// An operation as a module. Null if it is not a `builtin.module`.
    fn mlirModuleFromOperation(op: MlirOperation) -> MlirModule {
        Some(op.get()?).filter(|op| op.name().as_str() == "builtin.module")
    }

    /// Whether two handles are the same module.
    fn mlirModuleEqual(lhs: MlirModule, rhs: MlirModule) -> bool {
        lhs.ptr == rhs.ptr
    }
);
