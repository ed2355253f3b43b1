//! `memref`: allocating, viewing and accessing buffers.
//!
//! Each file below defines one family of operations, with its rules and folders.

mod access;
mod allocation;
mod casts;
mod constraints;
mod global;
mod layout;
pub(crate) mod llvm;
mod models;
mod patterns;
mod queries;
mod regroup;
mod slices;
mod transfer;

pub use access::*;
pub use allocation::*;
pub use casts::*;
pub use constraints::Alignment;
pub use global::*;
pub use queries::*;
pub use regroup::*;
pub use slices::*;
pub use transfer::*;

use super::arith::Arith;
pub use super::arith::AtomicRmwKind;
use super::define_all_with;
use crate::interfaces::{Inlining, RegionBranch, RunsOnce, Speculatable, Speculation};
use crate::{
    Dependency, Dialect, DialectBuilder, FoldResults, Folded, MaterializeConstant, NameHints, Op,
    OpView, Result, Value,
};

/// The dialect of buffers.
///
/// ```
/// use dialect_registry::dialects::memref::{AllocOp, MemRef};
/// use dialect_registry::{Context, parse_module};
///
/// let context = Context::new();
/// context.load::<MemRef>()?;
/// let module = parse_module(&context, "%m = memref.alloc() {alignment = 64} : memref<8xf32>")?;
/// let alloc: AllocOp = module.root().children().find_map(|op| op.cast()).unwrap();
/// assert_eq!(alloc.alignment(), Some(64));
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct MemRef;

impl Dialect for MemRef {
    const NAMESPACE: &str = "memref";
    const DEPENDENCIES: &[Dependency] = &[Dependency::on::<Arith>()];

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        crate::define_all!(dialect;
            AllocOp, AllocaOp, AllocaScopeReturnOp, AtomicRmwOp, AtomicYieldOp, CopyOp, DeallocOp,
            DmaStartOp, DmaWaitOp, GenericAtomicRmwOp, GlobalOp, LoadOp, PrefetchOp, ReallocOp,
            ReshapeOp, StoreOp,
        );
        define_all_with!(dialect, dyn Speculation = Speculatable::Yes;
            AssumeAlignmentOp, CastOp, CollapseShapeOp, DistinctObjectsOp, ExpandShapeOp,
            ExtractAlignedPointerAsIndexOp, GetGlobalOp,
            MemorySpaceCastOp, RankOp, ReinterpretCastOp, SubViewOp, TransposeOp, ViewOp,
        );
        dialect
            .define::<ExtractStridedMetadataOp>()
            .attach::<dyn crate::Fold>(models::fold_metadata)
            .attach::<dyn Speculation>(Speculatable::Yes);
        dialect.define::<DimOp>().attach::<dyn Speculation>(models::dim_speculation);
        let runs_once = RunsOnce(AllocaScopeReturnOp::NAME);
        dialect.define::<AllocaScopeOp>().attach::<dyn RegionBranch>(runs_once);
        dialect.attach::<dyn Inlining>(models::MemRefInlining);
        dialect.attach::<dyn MaterializeConstant>(super::arith::materialize_constant);
        dialect.promise::<dyn crate::llvm::TranslateToLlvm>();
        Ok(MemRef)
    }
}

/// Suggests `name` for the results of `op`.
fn suggest_name<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>, name: &str) {
    op.results().for_each(|result| hints.value(result, name));
}

/// Folds `op` to the first of `candidates` that has the type of its result.
fn fold_to<'a, 'c>(
    op: Op<'a, 'c>,
    candidates: impl IntoIterator<Item = Value<'a, 'c>>,
) -> FoldResults<'c> {
    candidates
        .into_iter()
        .filter(|value| op.result_types().eq([value.ty()]))
        .take(1)
        .map(Folded::from)
        .collect()
}
