//! What a dialect writes its operations with.

use std::collections::BTreeMap;
use std::fmt::Display;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::function::Function;
use super::syntax::{comma_separated, quoted};
use super::{Operand, TranslateToLlvm, global_name, intrinsics, type_name};
use crate::ir::{Block, Diagnostic, DominatorTree, Op, Region, Type, Value};
use crate::{Error, Result};

/// A longer structure gets a name, since its type is repeated for each of its fields.
const LONGEST_UNNAMED_STRUCTURE: usize = 16;

/// Builds the text of an LLVM module. Instructions go at the end of the current block.
#[derive(Default)]
pub struct Writer<'a, 'c> {
    /// Finished functions and declarations.
    items: Vec<String>,
    /// The declaration of each of those, by name.
    symbols: HashMap<String, String>,
    /// The names of the symbols that have a body, whether written yet or not.
    defined: HashSet<&'c [u8]>,
    /// Declarations by name, to be added unless the module has that name itself.
    externals: BTreeMap<String, String>,
    strings: Vec<String>,
    /// The number in the name of each long structure.
    structures: HashMap<String, usize>,
    function: Option<Function<'a, 'c>>,
}

impl<'a, 'c> Writer<'a, 'c> {
    pub(super) fn new(module: Op<'a, 'c>) -> Self {
        let with_body = module.children().filter(|op| op.body().is_some());
        Writer {
            defined: with_body.filter_map(|op| Some(op.symbol_name()?.as_bytes())).collect(),
            ..Writer::default()
        }
    }

    /// Whether the module has its own function of this name, which takes the place of a library's.
    pub fn defines(&self, name: &str) -> bool {
        self.defined.contains(name.as_bytes())
    }

    /// Translates `op` through its dialect.
    pub(super) fn operation(&mut self, op: Op<'a, 'c>) -> Result<(), Diagnostic> {
        let mut translate = || match op.name().dialect()? {
            Some(dialect) => dialect
                .interface::<dyn TranslateToLlvm>()?
                .map_or(Ok(false), |it| it.translate(op, self)),
            None => Ok(false),
        };
        match translate() {
            Ok(true) => Ok(()),
            Ok(false) => Err(op.error(
                "has no translation to LLVM IR; first lower it to scalar func, arith and cf \
                 operations (for scf, with convert-scf-to-cf), or attach `TranslateToLlvm` to its \
                 dialect",
            )),
            Err(error) if error.position().is_some() => Err(error),
            Err(error) => {
                let error =
                    error.with_prefix(format_args!("cannot translate '{}': ", op.name().as_str()));
                Err(error.at(op.location().position()))
            }
        }
    }

    pub(super) fn finish(self) -> String {
        let missing =
            self.externals.into_iter().filter(|(name, _)| !self.symbols.contains_key(name));
        let items = self.strings.into_iter().chain(self.items).chain(missing.map(|(_, text)| text));
        items.collect::<Vec<_>>().join("\n")
    }

    /// What a function with results of these types returns: nothing, the one, or a structure.
    fn return_type(&mut self, results: &[String]) -> String {
        let structure = match results {
            [] => return "void".to_owned(),
            [only] => return only.clone(),
            _ => format!("{{ {} }}", results.join(", ")),
        };
        if results.len() <= LONGEST_UNNAMED_STRUCTURE {
            return structure;
        }
        let next = self.structures.len();
        let number = self.structures.entry(structure).or_insert_with_key(|structure| {
            self.items.push(format!("%results{next} = type {structure}\n"));
            next
        });
        format!("%results{number}")
    }

    fn check_signature(&self, name: &str, declared: &str) -> Result<()> {
        match self.symbols.get(name).or_else(|| self.externals.get(name)) {
            Some(earlier) if earlier != declared => Err(Error::new(format_args!(
                "{name} would have two signatures, '{}' and '{}'; make them agree, or rename the \
                 function",
                earlier.trim_end(),
                declared.trim_end()
            ))),
            _ => Ok(()),
        }
    }

    fn body(&mut self) -> Result<&mut Function<'a, 'c>> {
        self.function
            .as_mut()
            .ok_or_else(|| Error::new("it is outside any function; move it into one"))
    }

    /// Writes a function with all that is reachable in `body`, or declares it if that is empty.
    pub fn function(
        &mut self,
        name: &[u8],
        inputs: &[Type<'c>],
        results: &[Type<'c>],
        body: Region<'a, 'c>,
    ) -> Result<(), Diagnostic> {
        if self.function.is_some() {
            return Err(Diagnostic::error(
                "LLVM has no functions inside functions; move it to the module",
            ));
        }
        if name.starts_with(b"llvm.") && !body.is_empty() {
            return Err(Diagnostic::error(
                "LLVM keeps names that start with 'llvm.' for itself; rename the function",
            ));
        }
        let results = type_names(results.iter().copied())?;
        let inputs = type_names(inputs.iter().copied())?;
        intrinsics::check_signature(name, &inputs, &results)?;
        let (name, returned) = (global_name(name)?, self.return_type(&results));
        let declared = declaration(&returned, &name, &inputs);
        self.check_signature(&name, &declared)?;
        self.symbols.insert(name.clone(), declared.clone());
        if body.is_empty() {
            self.items.push(declared);
            return Ok(());
        }
        let order = DominatorTree::new(body).pre_order();
        let (mut function, mut parameters) = (Function::default(), Vec::new());
        for &(block, _) in &order {
            function.declare_block(block);
            for argument in block.arguments() {
                let register = function.register(&type_name(argument.ty())?);
                function.define(argument, &register);
                parameters.extend(block.is_entry().then_some(register));
            }
        }
        self.function = Some(function);
        for (block, _) in order {
            self.body()?.enter(block);
            block.ops().try_for_each(|op| self.operation(op))?;
        }
        let mut text = format!("define {returned} {name}({}) {{\n", comma_separated(parameters));
        self.function.take().unwrap_or_default().finish(&mut text);
        self.items.push(text + "}\n");
        Ok(())
    }

    /// What `value` has become.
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
        let result = self.body()?.register(ty);
        self.statement(format_args!("{} = {text}", result.name))?;
        Ok(result)
    }

    /// Writes an instruction that has no result.
    pub fn statement(&mut self, text: impl Display) -> Result<()> {
        self.body().map(|function| function.line(text))
    }

    /// Calls `callee`, a [global](global_name) or a register, which has results of the given types.
    pub fn call(
        &mut self,
        callee: &str,
        arguments: &[Operand],
        results: &[String],
    ) -> Result<Vec<Operand>> {
        let returned = self.return_type(results);
        let call = format!("call {returned} {callee}({})", comma_separated(arguments));
        match results {
            [] => self.statement(call).map(|()| Vec::new()),
            [only] => Ok(vec![self.instruction(only, call)?]),
            _ => {
                let all = self.instruction(&returned, call)?;
                let field = |(ty, index): (&String, u32)| {
                    self.instruction(ty, format_args!("extractvalue {all}, {index}"))
                };
                results.iter().zip(0..).map(field).collect()
            }
        }
    }

    /// Like [`call`](Self::call), for an intrinsic or a library function, which it declares. It is
    /// an error if the module or another call gives that name a different signature.
    pub fn call_external(
        &mut self,
        name: &str,
        arguments: &[Operand],
        results: &[String],
    ) -> Result<Vec<Operand>> {
        let name = global_name(name.as_bytes())?;
        let inputs: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let returned = self.return_type(results);
        let declared = declaration(&returned, &name, &inputs);
        self.check_signature(&name, &declared)?;
        self.externals.insert(name.clone(), declared);
        self.call(&name, arguments, results)
    }

    /// Returns from the function.
    pub fn return_values(&mut self, values: &[Operand]) -> Result<()> {
        let ty = self.return_type(&values.iter().map(|value| value.ty.clone()).collect::<Vec<_>>());
        match values {
            [] => self.statement("ret void"),
            [only] => self.statement(format_args!("ret {only}")),
            _ => {
                let mut all = Operand::new(&ty, "poison");
                for (index, value) in values.iter().enumerate() {
                    all =
                        self.instruction(&ty, format_args!("insertvalue {all}, {value}, {index}"))?;
                }
                self.statement(format_args!("ret {all}"))
            }
        }
    }

    /// The label, such as `label %b1`, by which the terminator `from` goes to `block` and passes
    /// it `values`. Call it once for each successor.
    pub fn edge(
        &mut self,
        from: Op<'a, 'c>,
        block: Block<'a, 'c>,
        values: impl IntoIterator<Item = Value<'a, 'c>>,
    ) -> Result<Operand> {
        let (passed, function): (SmallVec<[_; 4]>, _) =
            (values.into_iter().collect(), self.body()?);
        let target = function.label(block).filter(|_| passed.len() == block.num_arguments());
        let target = target.ok_or_else(|| {
            Error::new("a branch must pass one value to each argument of its block")
        })?;
        function
            .edge(target, &passed, from.num_successors() > 1)
            .map(label)
            .ok_or_else(undefined_operand)
    }

    /// Goes on if `condition` holds. Otherwise it runs what `fail` writes, which must not return.
    pub fn guard(
        &mut self,
        condition: &Operand,
        fail: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (failure, rest) = (self.body()?.add_block(), self.body()?.add_block());
        self.statement(format_args!("br {condition}, {}, {}", label(rest), label(failure)))?;
        self.body()?.enter_added(failure);
        fail(self)?;
        self.statement("unreachable")?;
        self.body()?.enter_added(rest);
        Ok(())
    }

    /// A pointer to a constant that holds `bytes` and a zero.
    pub fn string(&mut self, bytes: &[u8]) -> Operand {
        // A bare number is never the name of a symbol, which would be in quotes.
        let number = self.strings.len();
        let size = bytes.len() + 1;
        let text = quoted(&[bytes, b"\0"].concat());
        self.strings.push(format!("@{number} = private constant [{size} x i8] c{text}\n"));
        Operand::new("ptr", format_args!("@{number}"))
    }
}

fn undefined_operand() -> Error {
    Error::new("the translation of the operation that gives its operand did not define it")
}

fn label(block: usize) -> Operand {
    Operand::new("label", format_args!("%b{block}"))
}

fn declaration(returned: &str, name: &str, inputs: &[String]) -> String {
    format!("declare {returned} {name}({})\n", inputs.join(", "))
}

/// The [LLVM type](type_name) for each of `types`.
pub fn type_names<'c>(types: impl IntoIterator<Item = Type<'c>>) -> Result<Vec<String>> {
    types.into_iter().map(type_name).collect()
}
