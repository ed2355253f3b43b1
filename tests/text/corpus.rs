//! Many threads parse into one cold context that has MLIR's whole dialect graph registered.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};

use dialect_registry::{Context, PrintOptions, parse_module};

use crate::catalogue::{self, CATALOGUE};

/// What each module prints as, and which dialects end up loaded.
fn parse_cold(modules: &[String], threads: usize) -> (Vec<String>, BTreeSet<String>) {
    let context = Context::with_registry(&catalogue::registry()).unwrap();
    context.allow_unregistered_dialects(true);
    let (start, next) = (Barrier::new(threads), AtomicUsize::new(0));
    let work = || {
        start.wait();
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let print = |index: usize| {
            parse_module(&context, &modules[index]).unwrap().root().to_text(&PrintOptions::GENERIC)
        };
        indices
            .take_while(|&index| index < modules.len())
            .map(|index| (index, print(index)))
            .collect::<Vec<_>>()
    };
    let mut printed: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    printed.sort();
    let loaded =
        context.loaded_dialects().iter().map(|dialect| dialect.namespace().to_owned()).collect();
    (printed.into_iter().map(|(_, text)| text).collect(), loaded)
}

/// What MLIR has loaded after loading each of the dialects that `is_named` accepts.
fn pulled_in(is_named: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let named = CATALOGUE.after_loading.iter().filter(|(dialect, _)| is_named(dialect));
    named.flat_map(|(_, totals)| totals.loaded.iter().cloned()).collect()
}

#[test]
fn racing_parsers_load_what_the_text_names_and_what_that_pulls_in() {
    let uses = [
        r#""linalg.yield"() : () -> ()"#,
        r#""tensor.yield"() : () -> ()"#,
        "%0 = unrealized_conversion_cast to !async.token",
        "module attributes {x.y = #emitc.opaque<\"spirv.x\">, omp.is_gpu} {}",
    ];
    let modules: Vec<_> = uses.iter().cycle().take(32).map(|text| text.to_string()).collect();
    let alone = parse_cold(&modules, 1);
    assert_eq!(
        alone.1,
        pulled_in(|name| ["linalg", "tensor", "async", "emitc", "omp"].contains(&name))
    );
    for _ in 0..5 {
        assert_eq!(parse_cold(&modules, 8), alone);
    }
}

#[test]
#[ignore = "needs a folder of modules in generic form, named by CORPUS"]
fn a_corpus_prints_the_same_from_eight_threads_as_from_one() {
    let folder =
        std::fs::read_dir(std::env::var_os("CORPUS").expect("CORPUS names the folder")).unwrap();
    let mut files: Vec<_> =
        folder.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    files.sort();
    let modules: Vec<_> =
        files.iter().flat_map(|file| file.split("// -----\n")).map(str::to_owned).collect();
    let (alone, together) = (parse_cold(&modules, 1), parse_cold(&modules, 8));
    assert!(together == alone, "eight threads and one disagree");

    // A plain search, independent of the parser, bounds the loaded set from both sides: operations
    // certainly name their dialect, and nothing else can that is not spelled in the text.
    let check = |text: &str, loaded: &BTreeSet<String>| {
        let starts_operation = |line: &str, name: &str| {
            let line = line.trim_start();
            let operation = if line.starts_with('%') {
                line.split_once(" = ").map_or("", |parts| parts.1)
            } else {
                line
            };
            operation
                .strip_prefix('"')
                .and_then(|rest| rest.split_once('.'))
                .is_some_and(|parts| parts.0 == name)
        };
        let at_least = pulled_in(|name| text.lines().any(|line| starts_operation(line, name)));
        let is_spelled = |name: &str, before: &[&str], after: &str| {
            before.iter().any(|before| text.contains(&format!("{before}{name}{after}")))
        };
        let at_most = pulled_in(|name| {
            is_spelled(name, &["\"", "#", "!", "{", ", "], ".")
                || is_spelled(name, &["#", "!"], "<")
        });
        assert!(
            at_least.is_subset(loaded) && loaded.is_subset(&at_most),
            "{at_least:?} {loaded:?} {at_most:?}"
        );
    };
    check(&files.concat(), &together.1);
    assert!(together.1.len() < CATALOGUE.dialects.len());
    for module in modules.chunks(1).step_by(20) {
        check(&module[0], &parse_cold(module, 1).1);
    }
    println!(
        "{} modules loaded {} of {} dialects",
        modules.len(),
        together.1.len(),
        CATALOGUE.dialects.len()
    );
}
