//! Regions in which an operation means something else than outside, which no record says.

use crate::interfaces::Confinement;
use crate::{Kind, Op, Stage, Traits};

pub(super) fn add(stage: &mut Stage) {
    for name in stage.declared_names(Kind::Operation) {
        let confines: fn(Op<'_, '_>) -> bool = match name {
            "spirv.SpecConstantOperation" | "vector.mask" => |_| true,
            // These run their regions on other threads.
            "acc.kernels" | "acc.parallel" | "acc.serial" | "async.execute" | "gpu.launch"
            | "omp.parallel" | "omp.task" | "omp.taskloop" | "omp.teams" => may_depend_on_thread,
            _ if name.starts_with("linalg.") => |inner| inner.name().as_str() == "linalg.index",
            _ => continue,
        };
        stage.operation(name).attach::<dyn Confinement>(confines);
    }
}

/// A thread's position and its own storage are read without an effect, and any dialect may have
/// such an operation. So this lists those that are known to have none.
fn may_depend_on_thread(op: Op<'_, '_>) -> bool {
    const SAME_ON_ANY_THREAD: [&str; 9] =
        ["affine", "arith", "complex", "index", "math", "memref", "tensor", "ub", "vector"];
    let is_known =
        op.has_trait(Traits::CONSTANT_LIKE) || SAME_ON_ANY_THREAD.contains(&op.name().namespace());
    !is_known || op.num_regions() > 0
}
