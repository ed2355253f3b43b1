//! Building, editing, verifying and printing operations.

#![cfg(feature = "ir")]

mod contexts;
mod editing;
mod handlers;
mod lending;
mod metadata;
mod model;
mod print_options;
mod printing;
mod scale;
mod toy;
mod verifying;
