//! The names of the builtin types and attributes, which are MLIR's. Extensions attach models to
//! them.

use crate::{DialectBuilder, FloatFormat};

const TYPES: &[&str] = &[
    "builtin.integer",
    "builtin.index",
    "builtin.none",
    "builtin.complex",
    "builtin.tuple",
    "builtin.function",
    "builtin.graph",
    "builtin.vector",
    "builtin.tensor",
    "builtin.unranked_tensor",
    "builtin.memref",
    "builtin.unranked_memref",
    "builtin.opaque",
];

const ATTRIBUTES: &[&str] = &[
    "builtin.unit",
    "builtin.integer",
    "builtin.float",
    "builtin.string",
    "builtin.type",
    "builtin.array",
    "builtin.dictionary",
    "builtin.symbol_ref",
    "builtin.affine_map",
    "builtin.integer_set",
    "builtin.strided_layout",
    "builtin.dense_array",
    "builtin.dense_int_or_fp_elements",
    "builtin.dense_string_elements",
    "builtin.dense_resource_elements",
    "builtin.sparse_elements",
    "builtin.distinct",
    "builtin.unknown_loc",
    "builtin.file_line_range",
    "builtin.name_loc",
    "builtin.call_site_loc",
    "builtin.fused_loc",
    "builtin.opaque",
];

pub(super) fn declare(dialect: &mut DialectBuilder) {
    for name in
        TYPES.iter().copied().chain(FloatFormat::ALL.iter().map(|format| format.type_name()))
    {
        dialect.ty(name);
    }
    for &name in ATTRIBUTES {
        dialect.attribute(name);
    }
}
