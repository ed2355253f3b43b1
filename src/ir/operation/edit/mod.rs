//! Changing one module. Each edit checks its ids first, so one that fails has changed nothing.

pub(crate) mod attributes;
pub(crate) mod blocks;
pub(crate) mod builder;
pub(crate) mod clone;
pub(crate) mod create;
mod foreign;
mod locations;
pub(crate) mod metadata;
pub(crate) mod ops;
pub(crate) mod record;
pub(crate) mod uses;
