//! The hooks of `affine`.

mod access;
mod apply;
mod control;
mod dma;
mod maps;
mod parallel;

use super::index_list::DYNAMIC_INDEX_LIST;
use crate::Stage;

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    stage.add_directive(namespace, DYNAMIC_INDEX_LIST);
    for (operation, hook) in [
        ("affine.apply", apply::APPLY),
        ("affine.min", apply::EXTREME),
        ("affine.max", apply::EXTREME),
        ("affine.load", access::LOAD),
        ("affine.store", access::STORE),
        ("affine.vector_load", access::VECTOR_LOAD),
        ("affine.vector_store", access::VECTOR_STORE),
        ("affine.prefetch", access::PREFETCH),
        ("affine.for", control::FOR),
        ("affine.if", control::IF),
        ("affine.parallel", parallel::PARALLEL),
    ] {
        stage.add_syntax(operation, hook);
    }
    dma::add(stage);
}
