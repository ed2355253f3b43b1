//! Loading all of MLIR's dialects from their files, with their operations, types and attributes.

use std::sync::Arc;

use dialect_registry::{Context, DialectRegistry, Parallelism, register_all_dialects, tablegen};

use crate::{Report, imported, timing};

const ROW: &str = "imported_load_all";

pub(crate) fn run(report: &Report) {
    let Some(folder) = report.mlir.is_chosen(ROW).then(imported::folder).flatten() else { return };
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).unwrap();
    tablegen::register_folder(&registry, folder).unwrap();

    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    for (threads, parallelism) in [(1, Parallelism::Off), (2, Parallelism::Pool(pool))] {
        let ours = timing::time(1, 10, |_| {
            let context = Context::with_registry(&registry).unwrap();
            context.set_parallelism(parallelism.clone());
            context.load_all().unwrap();
        });
        // MLIR can load on only one thread, so both rows stand beside that time.
        report.record(&format!("{ROW}_on_{threads}"), "context_load_all", 1, ours);
    }
}
