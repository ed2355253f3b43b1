//! Loads MLIR's 48 dialects and 92 extensions into one context from eight threads at once.

#[path = "../tests/catalogue/mod.rs"]
mod catalogue;

use dialect_registry::{Context, Result};

const THREADS: usize = 8;

fn main() -> Result<()> {
    let context = Context::with_registry(&catalogue::registry())?;
    let names = context.available_dialects();

    // Every thread loads every dialect, each starting from a different one.
    let load_from = |first: usize| {
        let mut order = names.iter().cycle().skip(first).take(names.len());
        order.try_for_each(|name| context.load_by_name(name).map(drop))
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS)
            .map(|thread| thread * names.len() / THREADS)
            .map(|first| scope.spawn(move || load_from(first)))
            .collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("loading does not panic"))
    })?;

    let totals = catalogue::totals(&context)?;
    println!(
        "{THREADS} threads loaded {} dialects, {} operations, {} operation models",
        totals.loaded.len(),
        totals.operations,
        totals.operation_models
    );
    Ok(())
}
