//! What a pass is.

use std::sync::Arc;

use super::{PassOptions, PassRun};
use crate::ir::{Diagnostic, Module};
use crate::{Context, DialectRegistry, Result};

/// A transformation or an analysis of one operation and all that it holds.
///
/// One instance serves all threads at once, so it keeps its working state in [`run`](Self::run).
///
/// ```
/// use dialect_registry::*;
///
/// #[derive(Default)]
/// struct Stamp {
///     text: String,
/// }
///
/// impl Pass for Stamp {
///     fn name(&self) -> &str {
///         "stamp"
///     }
///
///     fn options(&mut self, options: &mut PassOptions<'_>) {
///         options.add("text", "What to write", &mut self.text);
///     }
///
///     fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
///         let text = Attribute::string(module.context(), &self.text);
///         Ok(module.set_attribute(module.root().id(), "my.stamp", text)?)
///     }
/// }
///
/// let passes = PassRegistry::new();
/// passes.register(Stamp::default)?;
/// let context = Context::new();
/// let mut module = Module::new(&context)?;
/// PassManager::parse("builtin.module(stamp{text=seen})", &passes)?.run(&mut module)?;
/// assert_eq!(module.to_string(), "module attributes {my.stamp = \"seen\"} {\n}\n");
/// # Ok::<(), Diagnostic>(())
/// ```
#[allow(unused_variables)]
pub trait Pass: Send + Sync + 'static {
    /// What it is called in pipeline text and on the command line, such as `cse`.
    fn name(&self) -> &str;

    /// What it is called in IR dumps and timings.
    fn title(&self) -> &str {
        self.name()
    }

    /// One line for `--help`.
    fn description(&self) -> &str {
        ""
    }

    /// The only operation that it can run on, if it cannot run on all.
    fn anchor(&self) -> Option<&str> {
        None
    }

    /// Lists its options, for them to be set, printed or described.
    fn options(&mut self, options: &mut PassOptions<'_>) {}

    /// Puts dialects, extensions and [names to preload](DialectRegistry::add_preload) in `needs`.
    /// They are appended and loaded before a run. It is asked once, when it joins a pipeline.
    ///
    /// A dialect that the context has registered need not be declared: it loads when it is used.
    fn declare(&self, needs: &DialectRegistry) -> Result<()> {
        Ok(())
    }

    /// Like [`declare`](Self::declare), for dialects that are only registered before a run, and
    /// load when the pass first builds something of theirs.
    fn declare_lazily(&self, needs: &DialectRegistry) -> Result<()> {
        Ok(())
    }

    /// Called at the start of every run of its pipeline, once what is declared has loaded.
    fn prepare(&self, context: &Context) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Does the work on the [root](Module::root) of `module`.
    ///
    /// An error without a position gets that of the root, and the name of the pass.
    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic>;
}

type Body =
    dyn for<'c> Fn(&mut Module<'c>, &PassRun<'_, 'c>) -> Result<(), Diagnostic> + Send + Sync;
type Declaration = dyn Fn(&DialectRegistry) -> Result<()> + Send + Sync;

/// A pass made by [`pass_fn`]. Clones share the closure.
#[derive(Clone)]
pub struct FnPass {
    name: String,
    description: String,
    anchor: Option<String>,
    declarations: Vec<Arc<Declaration>>,
    body: Arc<Body>,
}

/// Makes a pass from a closure.
///
/// ```
/// use dialect_registry::{Context, Module, PassManager, pass_fn};
///
/// let mut manager = PassManager::new("builtin.module");
/// manager.add(pass_fn("refuse", |module, _| Err(module.root().error("is not welcome"))))?;
///
/// let context = Context::new();
/// let error = manager.run(&mut Module::new(&context)?).unwrap_err();
/// assert!(error.message().ends_with("'builtin.module' op is not welcome"));
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub fn pass_fn<F>(name: impl Into<String>, body: F) -> FnPass
where
    F: for<'c> Fn(&mut Module<'c>, &PassRun<'_, 'c>) -> Result<(), Diagnostic>
        + Send
        + Sync
        + 'static,
{
    let (name, body) = (name.into(), Arc::new(body));
    FnPass { name, description: String::new(), anchor: None, declarations: Vec::new(), body }
}

impl FnPass {
    /// Gives it an [anchor](Pass::anchor).
    #[must_use]
    pub fn on(mut self, operation: impl Into<String>) -> Self {
        self.anchor = Some(operation.into());
        self
    }

    /// Gives it a [description](Pass::description).
    #[must_use]
    pub fn described_as(mut self, description: impl Into<String>) -> Self {
        self.description = description.into();
        self
    }

    /// Adds to what it [declares](Pass::declare).
    #[must_use]
    pub fn declaring(
        mut self,
        declare: impl Fn(&DialectRegistry) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.declarations.push(Arc::new(declare));
        self
    }
}

impl Pass for FnPass {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn anchor(&self) -> Option<&str> {
        self.anchor.as_deref()
    }

    fn declare(&self, needs: &DialectRegistry) -> Result<()> {
        self.declarations.iter().try_for_each(|declare| declare(needs))
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        (self.body)(module, run)
    }
}
