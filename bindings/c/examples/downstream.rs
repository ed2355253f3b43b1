//! A downstream's own build of the C library: all of the C API, and a dialect written in Rust.
//!
//! C code declares its handle with `MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tile, tile)`.

use dialect_registry::{Dialect, DialectBuilder, Result};

struct Tile;

impl Dialect for Tile {
    const NAMESPACE: &str = "tile";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.operation("tile.load");
        Ok(Tile)
    }
}

dialect_registry_c::dialect_handle!(tile, Tile);

/// Shows that a panic stops at the boundary.
struct Cracked;

impl Dialect for Cracked {
    const NAMESPACE: &str = "cracked";

    fn initialize(_: &mut DialectBuilder) -> Result<Self> {
        panic!("this dialect never loads")
    }
}

dialect_registry_c::dialect_handle!(cracked, Cracked);
