//! Pipeline text is refused with a place, or prints as text that reads back the same.

#![no_main]

use dialect_registry::{
    Diagnostic, Module, Pass, PassOptions, PassRegistry, PassRun, Pipeline, pass_fn, transforms,
};

/// Has the kinds of option that the bundled passes lack.
#[derive(Default)]
struct Options(String, Vec<String>, f64);

impl Pass for Options {
    fn name(&self) -> &str {
        "p"
    }

    fn options(&mut self, options: &mut PassOptions<'_>) {
        options.add("s", "", &mut self.0).add("l", "", &mut self.1).add("f", "", &mut self.2);
    }

    fn run<'c>(&self, _: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let passes = PassRegistry::new();
    transforms::register_all_passes(&passes).unwrap();
    passes.register(Options::default).unwrap();
    passes.register(|| pass_fn("q", |_, _| Ok(())).on("f")).unwrap();
    match Pipeline::parse(text, &passes) {
        Ok(pipeline) => {
            let printed = pipeline.to_string();
            assert_eq!(Pipeline::parse(&printed, &passes).unwrap().to_string(), printed);
        }
        Err(error) => assert!(error.position().is_some(), "{error}"),
    }
});
