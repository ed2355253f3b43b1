//! Building, editing, verifying and printing operations.

mod editing;
mod lending;
mod model;
mod printing;
mod scale;
mod toy;
mod verifying;
