//! Inlining, from the leaves of the call graph upwards.
//!
//! The [`graph`] is cut into strongly connected components, and those into levels. The components
//! of one level do not call each other, so a batch of them goes through its rounds together. In a
//! round, all their functions are simplified in parallel, and then their [`calls`] are inlined.
//! Another round follows for each component in which any was, since simplifying may show what an
//! indirect call calls.

mod calls;
mod components;
mod graph;
mod legality;
mod splice;

use self::calls::Inliner;
use self::graph::CallGraph;
use super::Canonicalize;
use super::symbol_dce::require_symbol_table;
use crate::ir::{Diagnostic, Module, Op, OpId, SideTable, SymbolSummary, Traits};
use crate::{Pass, PassOptions, PassRun, Pipeline};

/// How many components go together. Their copied bodies all wait to be simplified, so a whole level
/// would take far more memory than the result.
const BATCH: usize = 512;

/// `inline`: puts the bodies of [callables](crate::interfaces::Callable) in place of
/// [calls](crate::interfaces::Call) to them, where their dialects
/// [allow](crate::interfaces::Inlining) it, and erases private functions that it leaves unused.
///
/// ```
/// # #[cfg(feature = "func")] {
/// use dialect_registry::*;
///
/// let registry = DialectRegistry::new();
/// register_all_dialects(&registry)?;
/// dialects::register_all_inlining(&registry);
/// let context = Context::with_registry(&registry)?;
/// let mut module = parse_module(&context, "
///     func.func private @idle() { return }
///     func.func @main() { call @idle() : () -> ()  return }")?;
///
/// let mut manager = PassManager::new("builtin.module");
/// manager.add(transforms::Inline::default())?;
/// manager.run(&mut module)?;
/// assert!(!module.to_string().contains("@idle"));
/// # }
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Inline {
    /// The option `default-pipeline`: what simplifies a function, before it is inlined and after
    /// others have been inlined into it.
    pub default_pipeline: Pipeline,
    /// The option `op-pipelines`: what does so instead for the operation that is its anchor.
    pub op_pipelines: Vec<Pipeline>,
    /// The option `max-iterations`: the most rounds of simplifying and inlining in one function.
    pub max_iterations: u32,
    /// The option `inlining-threshold`: the most operations that a callee may have, in percent of
    /// those of its caller.
    pub inlining_threshold: u32,
}

impl Default for Inline {
    fn default() -> Self {
        let mut default_pipeline = Pipeline::new("any");
        default_pipeline.add(Canonicalize::default()).expect("it runs on any operation");
        Inline {
            default_pipeline,
            op_pipelines: Vec::new(),
            max_iterations: 4,
            inlining_threshold: u32::MAX,
        }
    }
}

impl Pass for Inline {
    fn name(&self) -> &str {
        "inline"
    }

    fn title(&self) -> &str {
        "Inliner"
    }

    fn description(&self) -> &str {
        "Put the bodies of functions in place of calls to them"
    }

    fn options(&mut self, options: &mut PassOptions<'_>) {
        options
            .add_pipeline(
                "default-pipeline",
                "The passes that simplify each function",
                &mut self.default_pipeline,
            )
            .add(
                "inlining-threshold",
                "The largest callee, in percent of its caller",
                &mut self.inlining_threshold,
            )
            .add("max-iterations", "The most rounds for one function", &mut self.max_iterations)
            .add_pipelines(
                "op-pipelines",
                "Other passes for some operations, such as func.func(cse)",
                &mut self.op_pipelines,
            );
    }

    fn run<'c>(&self, module: &mut Module<'c>, run: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        require_symbol_table(module.root(), self)?;
        let (graph, levels) = CallGraph::new(module)?;
        let mut inliner = Inliner::new(graph, self.inlining_threshold, run.allowance());
        let mut simplifier = Simplifier { pass: self, run, symbols: SideTable::default() };
        for batch in levels.iter().flat_map(|level| level.chunks(BATCH)) {
            let mut components = batch.to_vec();
            for _ in 0..self.max_iterations.max(1) {
                let mut functions = components.concat();
                functions.retain(|&number| !inliner.graph.functions[number].is_erased);
                simplifier.simplify(module, &mut inliner, &functions)?;
                inliner.graph.refresh(module, &functions)?;
                for component in std::mem::take(&mut components) {
                    run.check_cancelled()?;
                    if inliner.inline_calls(module, &component)? {
                        components.push(component);
                    }
                }
                if components.is_empty() {
                    break;
                }
            }
        }
        // The IR may be as it was, which the manager can tell.
        run.mark_unchanged();
        Ok(())
    }
}

/// Runs the pipelines.
struct Simplifier<'a, 'c> {
    pass: &'a Inline,
    run: &'a PassRun<'a, 'c>,
    /// What their passes see of each table. It is made once, or a long chain of calls would take
    /// quadratic time.
    symbols: SideTable<OpId, SymbolSummary<'c>>,
}

impl<'a, 'c> Simplifier<'a, 'c> {
    fn pipeline_for(&self, function: Op<'_, 'c>) -> Option<&'a Pipeline> {
        let own = self.pass.op_pipelines.iter().rfind(|it| it.anchor() == function.name().as_str());
        Some(own.unwrap_or(&self.pass.default_pipeline))
            .filter(|pipeline| !pipeline.is_empty() && function.has_trait(Traits::ISOLATED))
    }

    fn simplify(
        &mut self,
        module: &mut Module<'c>,
        inliner: &mut Inliner<'c>,
        functions: &[usize],
    ) -> Result<(), Diagnostic> {
        let mut jobs = Vec::new();
        for &number in functions {
            let function = &inliner.graph.functions[number];
            let (op, table) = (function.op, function.table);
            let Some(pipeline) = self.pipeline_for(module.op(op)?) else { continue };
            if let Some(table) = table.filter(|table| !self.symbols.contains_key(table)) {
                self.symbols.insert(table, SymbolSummary::new(module.op(table)?));
            }
            jobs.push((op, pipeline, table));
            inliner.mark_changed(number);
        }
        let ops: Vec<_> = jobs.iter().map(|&(op, ..)| op).collect();
        let job = |index: usize| {
            let (_, pipeline, table) = jobs[index];
            (pipeline, table.and_then(|table| self.symbols.get(&table)))
        };
        self.run.run_own_pipelines(module, &ops, inliner.graph.functions.len(), job)
    }
}
