//! The dialects and passes that come with the library.

#[cfg(feature = "everything")]
use dialect_registry::ffi::*;
use dialect_registry::{c_api, dialects, transforms};

use crate::*;

c_api!(
    /// The handle of `arith`.
    #[cfg(feature = "arith")]
    fn mlirGetDialectHandle__arith__() -> MlirDialectHandle {
        MlirDialectHandle::of::<dialects::arith::Arith>()
    }

    /// The handle of `cf`.
    #[cfg(feature = "cf")]
    fn mlirGetDialectHandle__cf__() -> MlirDialectHandle {
        MlirDialectHandle::of::<dialects::cf::Cf>()
    }

    /// The handle of `func`.
    #[cfg(feature = "func")]
    fn mlirGetDialectHandle__func__() -> MlirDialectHandle {
        MlirDialectHandle::of::<dialects::func::Func>()
    }

    /// The handle of `memref`.
    #[cfg(feature = "memref")]
    fn mlirGetDialectHandle__memref__() -> MlirDialectHandle {
        MlirDialectHandle::of::<dialects::memref::MemRef>()
    }

    /// The handle of `scf`.
    #[cfg(feature = "scf")]
    fn mlirGetDialectHandle__scf__() -> MlirDialectHandle {
        MlirDialectHandle::of::<dialects::scf::Scf>()
    }

    /// The handle of `irdl`.
    fn mlirGetDialectHandle__irdl__() -> MlirDialectHandle {
        MlirDialectHandle::of::<dialects::irdl::Irdl>()
    }

    /// The pass `cse`, to be given to a pass manager.
    fn mlirCreateTransformsCSE() -> MlirPass {
        MlirPass::of(transforms::Cse)
    }

    /// Lets pipeline text name `cse`.
    fn mlirRegisterTransformsCSE() {
        passes().register(transforms::Cse::default)?
    }

    /// The pass `canonicalize`, to be given to a pass manager.
    fn mlirCreateTransformsCanonicalizer() -> MlirPass {
        MlirPass::of(transforms::Canonicalize::default())
    }

    /// Lets pipeline text name `canonicalize`.
    fn mlirRegisterTransformsCanonicalizer() {
        passes().register(transforms::Canonicalize::default)?
    }

    /// The pass `print-op-stats`, to be given to a pass manager.
    fn mlirCreateTransformsPrintOpStats() -> MlirPass {
        MlirPass::of(transforms::PrintOpStats::default())
    }

    /// Lets pipeline text name `print-op-stats`.
    fn mlirRegisterTransformsPrintOpStats() {
        passes().register(transforms::PrintOpStats::default)?
    }

    /// The pass `inline`, to be given to a pass manager.
    fn mlirCreateTransformsInliner() -> MlirPass {
        MlirPass::of(transforms::Inline::default())
    }

    /// Lets pipeline text name `inline`.
    fn mlirRegisterTransformsInliner() {
        passes().register(transforms::Inline::default)?
    }

    /// The pass `loop-invariant-code-motion`, to be given to a pass manager.
    fn mlirCreateTransformsLoopInvariantCodeMotion() -> MlirPass {
        MlirPass::of(transforms::LoopInvariantCodeMotion)
    }

    /// Lets pipeline text name `loop-invariant-code-motion`.
    fn mlirRegisterTransformsLoopInvariantCodeMotion() {
        passes().register(transforms::LoopInvariantCodeMotion::default)?
    }

    /// The pass `sccp`, to be given to a pass manager.
    fn mlirCreateTransformsSCCP() -> MlirPass {
        MlirPass::of(transforms::Sccp)
    }

    /// Lets pipeline text name `sccp`.
    fn mlirRegisterTransformsSCCP() {
        passes().register(transforms::Sccp::default)?
    }

    /// The pass `strip-debuginfo`, to be given to a pass manager.
    fn mlirCreateTransformsStripDebugInfo() -> MlirPass {
        MlirPass::of(transforms::StripDebugInfo)
    }

    /// Lets pipeline text name `strip-debuginfo`.
    fn mlirRegisterTransformsStripDebugInfo() {
        passes().register(transforms::StripDebugInfo::default)?
    }

    /// The pass `symbol-dce`, to be given to a pass manager.
    fn mlirCreateTransformsSymbolDCE() -> MlirPass {
        MlirPass::of(transforms::SymbolDce)
    }

    /// Lets pipeline text name `symbol-dce`.
    fn mlirRegisterTransformsSymbolDCE() {
        passes().register(transforms::SymbolDce::default)?
    }

    /// The pass `reconcile-unrealized-casts`, to be given to a pass manager.
    fn mlirCreateConversionReconcileUnrealizedCastsPass() -> MlirPass {
        MlirPass::of(transforms::ReconcileUnrealizedCasts)
    }

    /// Lets pipeline text name `reconcile-unrealized-casts`.
    fn mlirRegisterConversionReconcileUnrealizedCastsPass() {
        passes().register(transforms::ReconcileUnrealizedCasts::default)?
    }

    /// The pass `convert-scf-to-cf`, to be given to a pass manager.
    #[cfg(all(feature = "scf", feature = "cf"))]
    fn mlirCreateConversionSCFToControlFlowPass() -> MlirPass {
        MlirPass::of(transforms::ConvertScfToCf::default())
    }

    /// Lets pipeline text name `convert-scf-to-cf`.
    #[cfg(all(feature = "scf", feature = "cf"))]
    fn mlirRegisterConversionSCFToControlFlowPass() {
        passes().register(transforms::ConvertScfToCf::default)?
    }

    /// Lets pipeline text name each pass that has a `mlirRegisterTransforms` function.
    fn mlirRegisterTransformsPasses() {
        mlirRegisterTransformsCanonicalizer();
        mlirRegisterTransformsCSE();
        mlirRegisterTransformsPrintOpStats();
        mlirRegisterTransformsInliner();
        mlirRegisterTransformsLoopInvariantCodeMotion();
        mlirRegisterTransformsSCCP();
        mlirRegisterTransformsStripDebugInfo();
        mlirRegisterTransformsSymbolDCE();
    }

    /// Lets pipeline text name `convert-scf-to-cf` and `reconcile-unrealized-casts`.
    #[cfg(all(feature = "scf", feature = "cf"))]
    fn mlirRegisterConversionPasses() {
        mlirRegisterConversionReconcileUnrealizedCastsPass();
        mlirRegisterConversionSCFToControlFlowPass()
    }

    /// Adds every dialect of the library to a registry, with the extensions that `inline` needs.
    #[cfg(feature = "everything")]
    fn mlirRegisterAllDialects(registry: MlirDialectRegistry) {
        dialect_registry::dialects::register_all_inlining(registry.get()?);
        dialect_registry::register_all_dialects(registry.get()?)?
    }

    /// Lets pipeline text name every pass of the library.
    #[cfg(feature = "everything")]
    fn mlirRegisterAllPasses() {
        transforms::register_all_passes(passes())?
    }

    /// Gives the dialects of a context their translations to LLVM IR.
    #[cfg(feature = "everything")]
    fn mlirRegisterAllLLVMTranslations(context: MlirContext) {
        let registry = dialect_registry::DialectRegistry::new();
        transforms::llvm::register_all_llvm_translations(&registry);
        context.get()?.append_registry(&registry)?
    }

    /// Prints a module as LLVM IR, by the translations that its context has. On failure it prints
    /// nothing.
    #[cfg(feature = "everything")]
    fn drTranslateToLLVMIR(
        module: MlirOperation,
        callback: MlirStringCallback,
        userData: *mut std::ffi::c_void,
    ) -> MlirLogicalResult {
        Sink::new(callback, userData)?
            .send(module.inspect(|op| Ok(dialect_registry::llvm::translate_to_llvm_ir(op)?))?)
    }
);
