//! What `canonicalize` makes of `scf` and `memref`.

mod buffers;
mod carried;
mod conditionals;
mod loops;
mod scale;
mod trips;
mod views;

use dialect_registry::transforms::Canonicalize;
use dialect_registry::{Module, PassManager, parse_module};

use crate::{body_of, context, function};

/// A function in which every test can use these arguments and constants. `use(%x)` stands for an
/// operation with effects that takes indices, and `%y = make(%x)` for one that also gives one.
fn program(body: &str) -> String {
    let mut text = "%true = arith.constant true  %minus = arith.constant -1 : index\n".to_owned();
    (0..=8).for_each(|n| text += &format!("%c{n} = arith.constant {n} : index\n"));
    for piece in body.split_inclusive(')') {
        let call =
            ["use(", "make("].into_iter().find_map(|name| Some((name, piece.split_once(name)?)));
        let Some((name, (front, operands))) = call else {
            text += piece;
            continue;
        };
        let types = vec!["index"; operands.matches('%').count()].join(", ");
        let result = if name == "make(" { "index" } else { "()" };
        text +=
            &format!("{front}\"t.{}\"({operands} : ({types}) -> {result}", &name[..name.len() - 1]);
    }
    function("%p: i1, %q: i1, %a: index, %b: index", &text)
}

/// Canonicalizes `module`, which must settle and stay valid.
#[track_caller]
fn canonicalize(module: &mut Module<'_>) {
    let mut manager = PassManager::new("builtin.module");
    manager.add(Canonicalize { test_convergence: true, ..Canonicalize::default() }).unwrap();
    manager.run(module).unwrap();
    module.verify().unwrap();
}

#[track_caller]
fn canonical(text: &str) -> String {
    let context = context();
    let mut module = parse_module(&context, text).unwrap();
    canonicalize(&mut module);
    module.to_string()
}

/// Checks that `body` turns into `expected`. Constants are left out, since their names tell them.
#[track_caller]
fn becomes(body: &str, expected: &str) {
    let context = context();
    let [mut module, expected] =
        [body, expected].map(|body| parse_module(&context, &program(body)).unwrap());
    canonicalize(&mut module);
    let [found, expected] = [module, expected].map(|module| {
        let mut lines = body_of(&module);
        lines.retain(|line| !line.contains("arith.constant"));
        lines.join("\n")
    });
    assert!(found == expected, "found:\n{found}\nexpected:\n{expected}");
}

#[track_caller]
fn stays(body: &str) {
    becomes(body, body);
}
