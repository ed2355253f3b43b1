//! The library's own source files, compiled against primitives that loom can schedule.

#![cfg(test)]
#![allow(dead_code, unused_imports, reason = "the upper folders, which use the rest, are left out")]

#[path = "../../src/core/mod.rs"]
mod core;
mod models;
mod stand_ins;

use crate::core::*;
