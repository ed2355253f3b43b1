//! Plugins that are written in C, in a Rust host. They are built with the `cc` that links Rust.

#![cfg(all(unix, feature = "plugins", feature = "func", feature = "arith"))]

mod identity;
mod loading;

use std::path::{Path, PathBuf};
use std::process::Command;

use dialect_registry::{
    Context, Diagnostic, DialectRegistry, Module, PassManager, PassRegistry, Plugin, transforms,
};

fn compile(source: &str, name: &str, defines: &[&str]) -> PathBuf {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("lib{name}.so"));
    let mut cc = Command::new("cc");
    cc.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "-shared",
        "-fPIC",
        "-Ibindings/c/include",
        source,
        "-o",
    ]);
    cc.arg(&library)
        .arg(format!("-DKEY=\"{name}\""))
        .args(defines.iter().map(|define| format!("-D{define}")));
    assert!(cc.status().unwrap().success());
    library
}

/// A build of `probe.c` whose key is `name`.
fn probe(name: &str, defines: &[&str]) -> PathBuf {
    compile("tests/plugins/probe.c", name, defines)
}

/// A build of the example. All have the same key.
fn toy(name: &str) -> PathBuf {
    compile("bindings/c/examples/toy_plugin.c", name, &[])
}

fn open(path: &Path) -> Result<Plugin, Diagnostic> {
    // SAFETY: the tests load only what they have built.
    unsafe { Plugin::open(path) }
}

struct Host {
    context: Context,
    passes: PassRegistry,
}

impl Host {
    fn new() -> Self {
        let (registry, passes) = (DialectRegistry::new(), PassRegistry::new());
        dialect_registry::register_all_dialects(&registry).unwrap();
        transforms::register_all_passes(&passes).unwrap();
        Host { context: Context::with_registry(&registry).unwrap(), passes }
    }

    fn load(&self, path: &Path) -> Result<(), Diagnostic> {
        open(path)?.append_to(&self.context, &self.passes)
    }

    fn run(&self, pipeline: &str, text: &str) -> Result<String, Diagnostic> {
        let mut module = Module::parse(&self.context, text)?;
        PassManager::parse(pipeline, &self.passes)?.run(&mut module)?;
        Ok(module.to_string())
    }
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T, Diagnostic>, parts: &[&str]) {
    let error = outcome.err().expect("it should have failed").to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "expected {parts:?} in: {error}");
}
