//! The hooks that come with the crate. Each is written from the syntax that it reads and prints.

mod affine;
mod confinement;
mod index_list;
mod linalg;
mod scalars;
mod stablehlo;
mod tensors;
mod transform;
mod vector;

use crate::{Extension, Stage};

/// The extension that gives the imported dialect `namespace` its hooks, if there are any.
pub(super) fn extension_for(namespace: &str) -> Option<Extension> {
    let add: fn(&mut Stage, &str) = match namespace {
        // These have only what `confinement` adds.
        "acc" | "async" | "gpu" | "omp" | "spirv" => |_, _| {},
        "affine" => affine::add,
        "linalg" => linalg::add,
        "complex" | "index" | "math" | "ub" => scalars::add,
        "chlo" | "stablehlo" => stablehlo::add,
        "bufferization" | "tensor" => tensors::add,
        "transform" => transform::add,
        "vector" => vector::add,
        _ => return None,
    };
    let own = namespace.to_owned();
    let key = format!("the bundled hooks of '{namespace}'");
    Some(Extension::by_name(key, [own.clone()], move |stage| {
        add(stage, &own);
        confinement::add(stage);
        Ok(())
    }))
}
