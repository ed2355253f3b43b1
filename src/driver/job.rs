//! One piece of input, from text to text.

use std::io::{self, Write};

use super::{Session, expectations};
use crate::ir::Allowance;
use crate::llvm::translate_verified;
use crate::parser::{ParseOptions, parse_module_within};
use crate::{Diagnostic, Module, PrintOptions, Severity, Source};

impl Session {
    /// A fault in the input is reported and fails the run. Only a fault in writing is returned.
    pub(super) fn job(
        &self,
        source: &Source<'_>,
        allowance: Allowance,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (compiled, mut diagnostics) =
            self.context.capture_diagnostics(|| self.compile(source, allowance));
        let compiled = compiled.map_err(|error| diagnostics.push(error)).ok();
        if let Some(strictness) = self.options.verify_diagnostics {
            let reports =
                diagnostics.extract_if(.., |diagnostic| diagnostic.report_text().is_some());
            reports.for_each(|report| self.context.emit(report));
            diagnostics = expectations::mismatches(source, &diagnostics, strictness);
        }
        for diagnostic in diagnostics {
            match diagnostic.severity() {
                Severity::Error => self.fail(diagnostic.with_source(source)),
                _ => self.context.emit(diagnostic.with_source(source)),
            }
        }
        let Some((module, llvm_ir)) = compiled else { return Ok(()) };
        self.times.time("Output", || match llvm_ir {
            Some(text) => out.write_all(text.as_bytes()),
            None => self.print(&module, allowance, out),
        })?;
        if self.options.inputs.len() == 1 && self.options.input_marker.is_none() {
            // The process is about to end, which frees the module much faster.
            std::mem::forget(module);
        }
        Ok(())
    }

    /// Everything between reading and printing. The module verifies, and comes with its LLVM IR if
    /// that is what is to be printed.
    fn compile(
        &self,
        source: &Source<'_>,
        allowance: Allowance,
    ) -> Result<(Module<'_>, Option<String>), Diagnostic> {
        let options = ParseOptions { verify: false, implicit_module: self.options.implicit_module };
        let mut module = self
            .times
            .time("Parser", || parse_module_within(allowance, &self.context, source, &options))?;
        self.times.time("Verifier", || module.verify())?;
        if self.options.verify_roundtrip {
            self.times.time("Round trip", || verify_roundtrip(&module, allowance, &options))?;
        }
        self.transform(&mut module, allowance)?;
        let translate = || self.times.time("Translation", || translate_verified(module.root()));
        let llvm_ir = self.options.to_llvm.then(translate).transpose()?;
        Ok((module, llvm_ir))
    }

    fn print(
        &self,
        module: &Module<'_>,
        allowance: Allowance,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        module.root().write_within(allowance, out, &self.options.printing)?;
        writeln!(out)
    }
}

/// Each form of `module` must be read, and then print as it did.
fn verify_roundtrip(
    module: &Module<'_>,
    allowance: Allowance,
    options: &ParseOptions,
) -> Result<(), Diagnostic> {
    let custom = PrintOptions { assume_verified: true, ..PrintOptions::default() };
    // Only the generic form has a place for every location.
    let generic = PrintOptions { debug_info: true, ..PrintOptions::GENERIC };
    for (form, printing) in [("generic", generic), ("custom", custom)] {
        let blame = |cause: &dyn std::fmt::Display| {
            module.root().error(format_args!("does not read back from its {form} form: {cause}"))
        };
        let print = |module: &Module<'_>| {
            let mut text = Vec::new();
            let written = module.root().write_within(allowance, &mut text, &printing);
            written.map(|()| text).map_err(|cause| blame(&cause))
        };
        let text = print(module)?;
        let source = Source::new("printed", &text);
        let reading = ParseOptions { verify: true, ..*options };
        let again = parse_module_within(allowance, module.context(), &source, &reading);
        let again = print(&again.map_err(|error| blame(&error))?)?;
        if again != text {
            let same = text.iter().zip(&again).take_while(|(a, b)| a == b);
            let line = 1 + same.filter(|&(&byte, _)| byte == b'\n').count();
            return Err(blame(&format_args!(
                "line {line} changes; correct the parser or the printer of what is there"
            )));
        }
    }
    Ok(())
}
