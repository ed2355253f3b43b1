//! What a dialect writes its operations with. Calls and branches have files of their own.

use std::fmt::Display;
use std::sync::Arc;

use foldhash::HashSet;

use super::function::Function;
use super::output::{Output, Symbol, fingerprint};
use super::syntax::quoted;
use super::{Operand, TranslateToLlvm};
use crate::ir::{Diagnostic, Op, Value};
use crate::{Error, Result};

const STRING_PREFIX: &str = "@.string.";

/// Builds the text of an LLVM module. Instructions go at the end of the current block.
///
/// The functions of a large module are written in parallel, by several of these.
#[derive(Default)]
pub struct Writer<'a, 'c> {
    /// The names of the symbols that have a body, whether written yet or not.
    defined: Arc<HashSet<&'c [u8]>>,
    /// The innermost operation that is being translated.
    current: Option<Op<'a, 'c>>,
    pub(super) output: Output<'a, 'c>,
    pub(super) function: Option<Function<'a, 'c>>,
    /// The bytes of text that spell out one number many times.
    #[cfg(feature = "memref")]
    pub(crate) repeated_bytes: u64,
}

impl<'a, 'c> Writer<'a, 'c> {
    pub(super) fn new(module: Op<'a, 'c>) -> Self {
        let with_body = module.children().filter(|op| op.body().is_some());
        let defined = with_body.filter_map(|op| Some(op.symbol_name()?.as_bytes())).collect();
        Writer { defined: Arc::new(defined), ..Writer::default() }
    }

    /// Translates `ops` apart from all that this has written.
    pub(super) fn part(&self, ops: &[Op<'a, 'c>]) -> Result<Output<'a, 'c>, Diagnostic> {
        let mut writer = Writer { defined: Arc::clone(&self.defined), ..Writer::default() };
        ops.iter().try_for_each(|&op| writer.operation(op))?;
        Ok(writer.output)
    }

    /// Whether the module has its own function of this name, which takes the place of a library's.
    pub fn defines(&self, name: &str) -> bool {
        self.defined.contains(name.as_bytes())
    }

    /// Translates `op` through its dialect.
    pub(super) fn operation(&mut self, op: Op<'a, 'c>) -> Result<(), Diagnostic> {
        let outer = self.current.replace(op);
        let mut translate = || match op.name().dialect()? {
            Some(dialect) => dialect
                .interface::<dyn TranslateToLlvm>()?
                .map_or(Ok(false), |it| it.translate(op, self)),
            None => Ok(false),
        };
        let outcome = translate();
        self.current = outer;
        match outcome {
            Ok(true) => Ok(()),
            Ok(false) => Err(op.error(
                "has no translation to LLVM IR; first lower it to func, arith, cf and memref \
                 operations (for scf, with convert-scf-to-cf), or attach `TranslateToLlvm` to its \
                 dialect",
            )),
            Err(error) => Err(located(error, op)),
        }
    }

    pub(super) fn body(&mut self) -> Result<&mut Function<'a, 'c>> {
        self.function
            .as_mut()
            .ok_or_else(|| Error::new("it is outside any function; move it into one"))
    }

    /// Records that `name` stands for `declaration`. See [`Symbol`] for `is_written`.
    pub(super) fn add_symbol(
        &mut self,
        name: &str,
        declaration: String,
        is_written: bool,
    ) -> Result<()> {
        if name.starts_with(STRING_PREFIX) {
            return Err(Error::new(format_args!(
                "names that start with '{STRING_PREFIX}' are kept for strings; rename the symbol"
            )));
        }
        let origin = self.current.ok_or_else(|| Error::new("no operation is being translated"))?;
        self.output.add_symbol(name.to_owned(), Symbol { declaration, is_written, origin })
    }

    /// What `value` has become. A memref is its descriptor.
    pub fn value(&mut self, value: Value<'a, 'c>) -> Result<Operand> {
        self.body()?.value(value).ok_or_else(undefined_operand)
    }

    /// What each of `values` has become.
    pub fn values(
        &mut self,
        values: impl IntoIterator<Item = Value<'a, 'c>>,
    ) -> Result<Vec<Operand>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    /// Says what the results of `op` have become.
    pub fn define(
        &mut self,
        op: Op<'a, 'c>,
        results: impl IntoIterator<Item = Operand>,
    ) -> Result<()> {
        let function = self.body()?;
        op.results().zip(results).for_each(|(value, operand)| function.define(value, &operand));
        Ok(())
    }

    /// Writes an instruction that has a result of type `ty`, and returns that.
    pub fn instruction(&mut self, ty: &str, text: impl Display) -> Result<Operand> {
        let function = self.body()?;
        let result = function.register(ty);
        function.assign(&result, text);
        Ok(result)
    }

    /// Writes an instruction that has no result.
    pub fn statement(&mut self, text: impl Display) -> Result<()> {
        self.body().map(|function| function.line(text))
    }

    /// A pointer to a constant that holds `bytes` and a zero.
    pub fn string(&mut self, bytes: &[u8]) -> Operand {
        let (size, text) = (bytes.len() + 1, quoted(&[bytes, b"\0"].concat()));
        let name = format!("{STRING_PREFIX}{}", fingerprint(bytes));
        self.output.shared.insert(format!("{name} = private constant [{size} x i8] c{text}\n"));
        Operand::new("ptr", name)
    }

    /// Writes the line `name = definition` for a variable.
    #[cfg(feature = "memref")]
    pub(crate) fn global(&mut self, name: &[u8], definition: &str) -> Result<()> {
        super::syntax::refuse_reserved_name(name, "global")?;
        let name = super::global_name(name)?;
        self.add_symbol(&name, format!("{name} = global"), true)?;
        self.output.items.push(format!("{name} = {definition}\n"));
        Ok(())
    }
}

/// Makes `error` point at `op`, unless it has a place already.
pub(super) fn located(error: Diagnostic, op: Op<'_, '_>) -> Diagnostic {
    if error.position().is_some() {
        return error;
    }
    let error = error.with_prefix(format_args!("cannot translate '{}': ", op.name().as_str()));
    error.at(op.location().position())
}

pub(super) fn undefined_operand() -> Error {
    Error::new("the translation of the operation that gives its operand did not define it")
}
