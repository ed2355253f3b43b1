//! The `scf` and `memref` dialects, and the lowering of `scf` to branches.

#![cfg(all(feature = "cf", feature = "func", feature = "memref", feature = "scf"))]

mod building;
mod effects;
mod folds;
mod lowering;
mod patterns;
mod rules;
mod syntax;

use dialect_registry::{
    Context, DialectRegistry, Module, Pass, PassManager, parse_module, register_all_dialects,
};

/// A context that has the standard dialects, and keeps what it does not know.
fn context() -> Context {
    let registry = DialectRegistry::new();
    register_all_dialects(&registry).unwrap();
    let context = Context::new();
    context.append_registry(&registry).unwrap();
    context.allow_unregistered_dialects(true);
    context
}

/// Valid modules that between them have every operation, in most of its forms.
fn samples() -> impl Iterator<Item = &'static str> {
    [include_str!("scf.mlir"), include_str!("memref.mlir")]
        .into_iter()
        .flat_map(|file| file.split("// -----\n"))
}

fn function(arguments: &str, body: &str) -> String {
    format!("func.func @f({arguments}) {{\n{body}\nreturn\n}}")
}

/// The lines in the body of the one function of `module`, less the last, without their indentation.
fn body_of(module: &Module<'_>) -> Vec<String> {
    let text = module.root().to_string();
    let lines = text.lines().map(|line| line.split("  //").next().unwrap_or(line).trim());
    let body = lines
        .skip_while(|line| !line.starts_with("func.func"))
        .skip(1)
        .take_while(|&line| line != "return");
    body.map(str::to_owned).collect()
}

#[track_caller]
fn after<'c>(pass: impl Pass + 'static, context: &'c Context, text: &str) -> Module<'c> {
    let mut module = parse_module(context, text).unwrap();
    let mut manager = PassManager::new("builtin.module");
    manager.nest("func.func").unwrap().add(pass).unwrap();
    manager.run(&mut module).unwrap();
    module
}
