//! The tree of passes that a manager runs.

use std::fmt;
use std::sync::Arc;

use super::text::{self, Nesting};
use super::{Pass, PassOption, PassRegistry, options};
use crate::core::dialect::BUILTIN;
use crate::ir::Diagnostic;
use crate::{DialectRegistry, Error, Result};

/// How deep pipelines may nest: in one tree, and by being started inside passes.
pub const MAX_PIPELINE_DEPTH: usize = 32;

/// The anchor that matches every isolated operation on which all passes of the pipeline can run.
pub(super) const ANY: &str = "any";

/// Passes and nested pipelines, to run in order on operations of one name: its *anchor*.
///
/// It displays as the text that [`parse`](Self::parse) reads. Clones share the passes.
///
/// ```
/// use dialect_registry::{Pipeline, transforms::Cse};
///
/// let mut pipeline = Pipeline::new("builtin.module");
/// pipeline.nest("func.func")?.add(Cse)?;
/// assert_eq!(pipeline.to_string(), "builtin.module(func.func(cse))");
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone)]
pub struct Pipeline {
    anchor: String,
    /// How many pipelines hold it.
    depth: usize,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) enum Step {
    Pass(Arc<AddedPass>),
    /// Boxed, so that bindings can point at it while its parent grows.
    Nested(Box<Pipeline>),
    /// One pass, in a pipeline that runs on the operation at hand if that matches, and else is
    /// nested.
    HereOrNested(Box<Pipeline>),
}

/// A pass with what it said when it was added.
pub(super) struct AddedPass {
    pub(super) pass: Box<dyn Pass>,
    options: Vec<PassOption>,
    /// Those among its options.
    pipelines: Vec<Pipeline>,
    /// `None` if it declares nothing.
    pub(super) needs: Option<DialectRegistry>,
}

/// What `pass` declares, if anything. The dialects that must load before a run are its preloads.
fn needs_of(pass: &dyn Pass) -> Result<Option<DialectRegistry>> {
    let needs = DialectRegistry::new();
    pass.declare(&needs)?;
    needs
        .dialect_names()
        .into_iter()
        .filter(|name| name != BUILTIN)
        .for_each(|name| needs.add_preload(name));
    pass.declare_lazily(&needs)?;
    let is_needy = needs.dialect_names().len() > 1
        || !needs.extension_keys().is_empty()
        || !needs.preload_names().is_empty();
    Ok(is_needy.then_some(needs))
}

impl Pipeline {
    /// An empty pipeline for the operations called `anchor`, or for `any` operation.
    pub fn new(anchor: impl Into<String>) -> Self {
        Pipeline { anchor: anchor.into(), depth: 0, steps: Vec::new() }
    }

    /// Reads text such as `builtin.module(func.func(cse),print-op-stats{json=true})`.
    pub fn parse(text: &str, passes: &PassRegistry) -> Result<Self, Diagnostic> {
        text::parse_pipeline(text, passes)
    }

    /// The name of the operations that it runs on, or `any`.
    pub fn anchor(&self) -> &str {
        &self.anchor
    }

    /// Whether it has no passes and no nested pipelines.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Adds a pass at the end. Fails if the pass is for another operation, or cannot
    /// [declare](Pass::declare) its needs.
    pub fn add(&mut self, pass: impl Pass) -> Result<&mut Self> {
        self.add_boxed(Box::new(pass))
    }

    /// Like [`add`](Self::add), for a pass whose type is not known.
    pub fn add_boxed(&mut self, mut pass: Box<dyn Pass>) -> Result<&mut Self> {
        if let Some(wanted) = pass.anchor().filter(|&wanted| !self.matches(wanted)) {
            return Err(Error::new(format_args!(
                "Can't add pass '{}' restricted to '{wanted}' on a PassManager intended to run on \
                 '{}', did you intend to nest? Write {wanted}({0})",
                pass.name(),
                self.anchor
            )));
        }
        let needs = needs_of(&*pass).map_err(|error| {
            error.during(format_args!("in what pass '{}' declares", pass.name()))
        })?;
        let (options, pipelines) = (options::list(&mut *pass), options::pipelines(&mut *pass));
        self.steps.push(Step::Pass(Arc::new(AddedPass { pass, options, pipelines, needs })));
        Ok(self)
    }

    /// Like [`add_boxed`](Self::add_boxed), but a pass for another operation gets a nested pipeline
    /// of its own. In an outermost pipeline for `any` operation, each run decides whether it needs
    /// one.
    pub fn add_or_nest(&mut self, pass: Box<dyn Pass>) -> Result<&mut Self> {
        let is_undecided = self.anchor == ANY && self.depth == 0;
        let Some(anchor) = pass.anchor().filter(|&anchor| is_undecided || !self.matches(anchor))
        else {
            return self.add_boxed(pass);
        };
        let mut own = self.inner(anchor.to_owned())?;
        own.add_boxed(pass)?;
        self.steps.push(if is_undecided { Step::HereOrNested(own) } else { Step::Nested(own) });
        Ok(self)
    }

    /// Adds a list such as `cse,func.func(canonicalize)` at the end: all of it, or on an error
    /// none.
    pub fn add_text(&mut self, text: &str, passes: &PassRegistry) -> Result<&mut Self, Diagnostic> {
        self.add_text_with(text, passes, Nesting::Explicit)
    }

    pub(crate) fn add_text_with(
        &mut self,
        text: &str,
        passes: &PassRegistry,
        nesting: Nesting,
    ) -> Result<&mut Self, Diagnostic> {
        let before = self.steps.len();
        text::parse_elements(text, passes, self, nesting)
            .inspect_err(|_| self.steps.truncate(before))?;
        Ok(self)
    }

    /// Adds an empty pipeline for the operations called `anchor` directly inside this one's, and
    /// returns it. Fails past [`MAX_PIPELINE_DEPTH`].
    pub fn nest(&mut self, anchor: impl Into<String>) -> Result<&mut Pipeline> {
        let inner = self.inner(anchor.into())?;
        self.steps.push(Step::Nested(inner));
        match self.steps.last_mut() {
            Some(Step::Nested(nested)) => Ok(nested),
            _ => unreachable!("it was just pushed"),
        }
    }

    /// An empty pipeline to nest in this one.
    fn inner(&self, anchor: String) -> Result<Box<Pipeline>> {
        let depth = self.depth + 1;
        if depth >= MAX_PIPELINE_DEPTH {
            return Err(Error::new(format_args!(
                "pipelines nest deeper than the limit of {MAX_PIPELINE_DEPTH}; run the inner \
                 passes further out"
            )));
        }
        Ok(Box::new(Pipeline { depth, ..Pipeline::new(anchor) }))
    }

    /// Whether its anchor admits operations called `name`.
    pub(super) fn matches(&self, name: &str) -> bool {
        self.anchor == ANY || self.anchor == name
    }

    /// The first of its own passes that cannot run on operations called `name`.
    pub(super) fn pass_unfit_for(&self, name: &str) -> Option<&dyn Pass> {
        self.steps.iter().find_map(|step| match step {
            Step::Pass(added) if added.pass.anchor().is_some_and(|anchor| anchor != name) => {
                Some(&*added.pass)
            }
            _ => None,
        })
    }

    /// The pipelines in it, if it holds nothing else.
    pub(super) fn into_nested(self) -> Result<Vec<Pipeline>> {
        let nested = |step| match step {
            Step::Pass(added) => Err(Error::new(format_args!(
                "expected a pipeline with its anchor, such as 'func.func({})'",
                added.pass.name()
            ))),
            Step::Nested(nested) | Step::HereOrNested(nested) => Ok(*nested),
        };
        self.steps.into_iter().map(nested).collect()
    }

    /// Displays what is between its parentheses.
    pub(super) fn elements(&self) -> impl fmt::Display {
        Elements(self)
    }

    /// Its passes, those of its nested pipelines and those in their options, in order.
    pub(super) fn all_passes(&self) -> Vec<&AddedPass> {
        let (mut passes, mut pending): (_, Vec<_>) =
            (Vec::new(), self.steps.iter().rev().collect());
        while let Some(step) = pending.pop() {
            match step {
                Step::Pass(added) => {
                    passes.push(&**added);
                    pending.extend(added.pipelines.iter().flat_map(|own| &own.steps).rev());
                }
                Step::Nested(nested) | Step::HereOrNested(nested) => {
                    pending.extend(nested.steps.iter().rev())
                }
            }
        }
        passes
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", text::Word(&self.anchor), self.elements())
    }
}

struct Elements<'a>(&'a Pipeline);

impl fmt::Display for Elements<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.steps.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match step {
                Step::Pass(added) => added.fmt(f)?,
                Step::Nested(nested) => nested.fmt(f)?,
                Step::HereOrNested(own) => own.elements().fmt(f)?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for AddedPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::Word(self.pass.name()).fmt(f)?;
        for (index, option) in self.options.iter().enumerate() {
            let separator = if index == 0 { '{' } else { ' ' };
            write!(f, "{separator}{}={}", text::Word(&option.name), text::Value(&option.value))?;
        }
        f.write_str(if self.options.is_empty() { "" } else { "}" })
    }
}
