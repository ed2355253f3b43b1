//! Watching passes run.

use super::Pass;
use crate::ir::{Diagnostic, Op};

/// Is told about every run of every pass, also in pipelines that passes start through their
/// [`PassRun`](super::PassRun). Add one with
/// [`PassManager::instrument`](super::PassManager::instrument).
///
/// It is called on the thread that runs the pass, so calls for different operations overlap. What
/// it [emits](crate::Context::emit) comes out in source order. A panic in it fails the pass.
///
/// ```
/// use dialect_registry::pass::Instrumentation;
/// use dialect_registry::*;
///
/// struct Progress(std::sync::mpsc::Sender<String>);
///
/// impl Instrumentation for Progress {
///     fn after_pass(&self, pass: &dyn Pass, _: Op<'_, '_>) {
///         self.0.send(pass.name().to_owned()).unwrap();
///     }
/// }
///
/// let (sender, finished) = std::sync::mpsc::channel();
/// let mut manager = PassManager::new("builtin.module");
/// manager.instrument(Progress(sender)).add(transforms::Cse)?;
/// let context = Context::new();
/// manager.run(&mut Module::new(&context)?)?;
/// assert!(finished.try_iter().eq(["cse"]));
/// # Ok::<(), Diagnostic>(())
/// ```
#[allow(unused_variables)]
pub trait Instrumentation: Send + Sync + 'static {
    /// `pass` is about to run on `op`.
    fn before_pass(&self, pass: &dyn Pass, op: Op<'_, '_>) {}

    /// `pass` has succeeded on `op`, and so has the verifier if it ran.
    fn after_pass(&self, pass: &dyn Pass, op: Op<'_, '_>) {}

    /// `pass`, or the verifier after it, has failed on `op`.
    fn after_failure(&self, pass: &dyn Pass, op: Op<'_, '_>, error: &Diagnostic) {}
}
