//! Passes, pipelines of them, and the manager that runs a pipeline in parallel.
//!
//! A [`Pipeline`] is a tree: passes, and nested pipelines that run on the operations directly
//! inside its own. A run first gives the context what the passes declare, and then walks that tree.
//! At a nested pipeline, each matching operation is lent to a worker as a module of its own. Every
//! one of them runs even if another fails, and what they emit is replayed in source order, so the
//! outcome never depends on scheduling.

mod analysis;
mod anchors;
mod definition;
mod instrumentation;
mod manager;
mod options;
mod pipeline;
mod printing;
mod registry;
mod run;
mod running;
mod statistics;
mod text;
mod times;

pub use analysis::{Analyses, Analysis};
pub use definition::{FnPass, Pass, pass_fn};
pub use instrumentation::Instrumentation;
pub use manager::PassManager;
pub use options::{OptionValue, PassOption, PassOptions};
pub use pipeline::{MAX_PIPELINE_DEPTH, Pipeline};
pub use printing::{IrPrinting, PassSelection};
pub use registry::{PassInfo, PassRegistry};
pub use run::PassRun;
#[cfg(feature = "cli")]
pub(crate) use {running::Origin, statistics::report_heading, text::Nesting, times::Times};
