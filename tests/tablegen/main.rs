//! Imported dialects. The tests write their files themselves, so none needs LLVM.

#![cfg(all(feature = "tablegen", feature = "cli", feature = "func"))]

#[cfg(feature = "tablegen-hooks")]
mod bundled_hooks;
mod compose;
mod constraints;
mod effects;
mod files;
mod folders;
mod formats;
mod hooks;
#[cfg(unix)]
mod importing;
mod members;
mod random;

use dialect_registry::{Context, Diagnostic, Module, PassManager, PrintOptions, transforms};

/// The values that the operations of a test may use.
const HEAD: &str = "func.func @f(%arg0: i32, %arg1: i32, %arg2: f32, %arg3: i1, \
                    %arg4: tensor<4xf32>, %arg5: !t.box<i32>) {";

/// A function that has the operations in `body`.
fn parse<'c>(context: &'c Context, body: &str) -> Result<Module<'c>, Diagnostic> {
    Module::parse(context, &*format!("{HEAD}\n{body}\nreturn\n}}"))
}

/// What is between the head of the function and its `return`, in one line.
fn body_of(module: &Module<'_>) -> String {
    let text = module.to_string();
    let lines = text.lines().map(|line| line.split("//").next().unwrap().trim());
    let body = lines.skip_while(|line| !line.starts_with("func.func")).skip(1);
    body.take_while(|line| *line != "return").collect::<Vec<_>>().join(" ")
}

fn generic(module: &Module<'_>) -> String {
    module.root().to_text(&PrintOptions::GENERIC)
}

fn run_cse(mut module: Module<'_>) -> Module<'_> {
    let mut manager = PassManager::new("any");
    manager.add(transforms::Cse).unwrap();
    manager.run(&mut module).unwrap();
    module
}

#[track_caller]
fn assert_reads_as(text: &str, module: &Module<'_>) {
    let again = Module::parse(module.context(), text).unwrap_or_else(|it| panic!("{text}: {it}"));
    assert_eq!(generic(&again), generic(module), "{text}");
}

/// How `body` prints. That text and the generic form must both read back as the same operations.
#[track_caller]
fn printed(context: &Context, body: &str) -> String {
    let module = parse(context, body).unwrap_or_else(|error| panic!("{body}: {error}"));
    for text in [module.to_string(), generic(&module)] {
        assert_reads_as(&text, &module);
    }
    body_of(&module)
}

/// Each of `bodies` prints as it is written.
#[track_caller]
fn assert_kept(context: &Context, bodies: &[&str]) {
    for body in bodies {
        assert_eq!(printed(context, body), *body);
    }
}

#[track_caller]
fn assert_refused(context: &Context, body: &str, parts: &[&str]) {
    match parse(context, body) {
        Ok(module) => panic!("{body} was read as {module}"),
        Err(error) => assert_mentions(error.message(), parts),
    }
}

#[track_caller]
fn assert_mentions(error: impl ToString, parts: &[&str]) {
    let error = error.to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{parts:?} not all in: {error}");
}
