//! The library's own source files, compiled against primitives that loom can schedule.

#![cfg(test)]
#![allow(dead_code, unused_imports, reason = "the upper folders, which use the rest, are left out")]

#[path = "../../src/builtin.rs"]
mod builtin;
#[path = "../../src/collections/mod.rs"]
mod collections;
#[path = "../../src/context/mod.rs"]
mod context;
#[path = "../../src/dialect/mod.rs"]
mod dialect;
#[path = "../../src/error.rs"]
mod error;
#[path = "../../src/registry/mod.rs"]
mod registry;
#[path = "../../src/store/mod.rs"]
mod store;
#[path = "../../src/suggest.rs"]
mod suggest;
#[path = "../../src/sync/mod.rs"]
mod sync;

mod models;
mod stand_ins;

use builtin::*;
use context::*;
use dialect::*;
use error::*;
use registry::*;
