//! Making, parsing, copying and destroying operations and modules.

use std::ffi::c_void;

use crate::ffi::*;
use crate::parser::{ParseOptions, parse_module_with};
use crate::{Context, Dictionary, Mapping, Module, OperationState, Source, c_api, c_structs};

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

// The lists of a state are `malloc`'s, as in MLIR, where some bindings fill them themselves.
unsafe extern "C" {
    fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
    fn malloc(size: usize) -> *mut c_void;
    fn free(block: *mut c_void);
}

#[inline]
unsafe fn append<T: Copy>(list: &mut *mut T, length: &mut isize, more: *const T, count: isize) -> Outcome {
    // SAFETY: the C API's contract; the block has room for the old items and the new.
    unsafe {
        let (old, more) = (items(*list, *length)?.len(), items(more, count)?);
        if more.is_empty() {
            return Ok(());
        }
        let size = (old + more.len()) * size_of::<T>();
        let block = if list.is_null() { malloc(size) } else { realloc(list.cast(), size) }.cast::<T>();
        if block.is_null() {
            return Err(misuse("out of memory"));
        }
        // Lists are short, and this beats a call to `memcpy`.
        more.iter().enumerate().for_each(|(index, &item)| block.add(old + index).write_volatile(item));
        (*list, *length) = (block, *length + count);
    }
    Ok(())
}

unsafe fn filling<'a>(state: *mut MlirOperationState) -> Outcome<&'a mut MlirOperationState> {
    // SAFETY: the C API's contract.
    unsafe { state.as_mut() }.ok_or_else(|| absent("operation state"))
}

impl MlirOperationState {
    #[inline]
    unsafe fn create(&self) -> Outcome<MlirOperation> {
        // SAFETY: the C API's contract.
        unsafe {
            let location = self.location.get()?;
            let context = location.context();
            let mut state = OperationState::new(context.operation_name(self.name.text()?), location);
            for ty in items(self.results, self.nResults)? {
                state.result_types.push(ty.get()?);
            }
            for value in items(self.operands, self.nOperands)? {
                state.operands.push(value.get()?.id());
            }
            for region in items(self.regions, self.nRegions)? {
                state.regions.push(region.get()?.id());
            }
            for block in items(self.successors, self.nSuccessors)? {
                state.successors.push(block.get()?.id());
            }
            if self.nAttributes != 0 {
                state.attributes = Some(Dictionary::new(context, &each(self.attributes, self.nAttributes)?)?);
            }
            if self.enableResultTypeInference {
                return Err(misuse("result types cannot be inferred; add them with mlirOperationStateAddResults"));
            }
            let mut module = Home::of_new().edit(Some(context))?;
            // As in MLIR, it is the verifier that objects to an unknown operation.
            let op = module.create_with(&state, |_| Ok(()))?;
            Ok(module.op(op)?.into_c())
        }
    }

    /// Frees the lists, so that the state can be filled again.
    #[inline]
    unsafe fn clear(&mut self) {
        let lists = [self.results.cast(), self.operands.cast(), self.regions.cast(), self.successors.cast()];
        for list in lists.into_iter().chain([self.attributes.cast::<c_void>()]).filter(|list| !list.is_null()) {
            // SAFETY: the list is `malloc`'s, and is forgotten below.
            unsafe { free(list) };
        }
        *self = Self { name: self.name, location: self.location, ..Self::default() };
    }
}

/// Parses a text, moves it to where C code can own it, and verifies it there.
unsafe fn parse(context: &Context, source: Source<'_>, implicit_module: bool) -> Outcome<MlirOperation> {
    let mut parsed = parse_module_with(context, &source, &ParseOptions { verify: false, implicit_module })?;
    let root = parsed.root().id();
    // SAFETY: the C API's contract, by which the context outlives the operation.
    let (mut module, parsed) =
        unsafe { (Home::of_new().edit(Some(context))?, &mut *(&raw mut parsed).cast::<Module<'static>>()) };
    let root = module.absorb(parsed)?.op(root);
    module.focus(root)?;
    if let Err(error) = module.op(root)?.verify() {
        module.unfocus();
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
    fn mlirOperationStateAddResults(state: *mut MlirOperationState, n: isize, results: *const MlirType) {
        let state = filling(state)?;
        append(&mut state.results, &mut state.nResults, results, n)?
    }

    /// Adds operands.
    fn mlirOperationStateAddOperands(state: *mut MlirOperationState, n: isize, operands: *const MlirValue) {
        let state = filling(state)?;
        append(&mut state.operands, &mut state.nOperands, operands, n)?
    }

    /// Adds regions, which the operation will own.
    fn mlirOperationStateAddOwnedRegions(state: *mut MlirOperationState, n: isize, regions: *const MlirRegion) {
        let state = filling(state)?;
        append(&mut state.regions, &mut state.nRegions, regions, n)?
    }

    /// Adds blocks to branch to.
    fn mlirOperationStateAddSuccessors(state: *mut MlirOperationState, n: isize, successors: *const MlirBlock) {
        let state = filling(state)?;
        append(&mut state.successors, &mut state.nSuccessors, successors, n)?
    }

    /// Adds attributes, inherent or discardable.
    fn mlirOperationStateAddAttributes(
        state: *mut MlirOperationState,
        n: isize,
        attributes: *const MlirNamedAttribute,
    ) {
        let state = filling(state)?;
        append(&mut state.attributes, &mut state.nAttributes, attributes, n)?
    }

    /// Makes an operation that the caller owns, loading its dialect if need be. It is not verified.
    /// The state and its regions are used up even if this fails.
    fn mlirOperationCreate(state: *mut MlirOperationState) -> MlirOperation {
        let state = filling(state)?;
        let created = state.create();
        if created.is_err() {
            items(state.regions, state.nRegions)?.iter().for_each(|&region| mlirRegionDestroy(region));
        }
        state.clear();
        match (created, state.location.optional()) {
            (Err(failure), Some(location)) => {
                location.context().emit(failure.in_function("mlirOperationCreate").at_location(location));
                MlirOperation::default()
            }
            (created, _) => created?,
        }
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
        let (mut module, id) = (op.edit()?, op.get()?.id());
        let copy = module.clone_op(id, &mut Mapping::default())?;
        IntoC::<MlirOperation>::into_c(module.op(copy)?)
    }

    /// Frees an operation and all that it holds, taking it out of its block. If anything else still
    /// uses a part of it, that is reported and nothing changes.
    fn mlirOperationDestroy(op: MlirOperation) {
        if !op.ptr.is_null() {
            let mut module = op.edit()?;
            module.erase(op.get()?.id())?;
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
        let text = std::fs::read(path).map_err(|error| misuse(format_args!("cannot read '{path}': {error}")))?;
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
