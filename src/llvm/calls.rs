//! Functions, calls and returns, by MLIR's convention: a memref argument is the fields of its
//! descriptor, and several results are one structure.

use std::fmt::Display;

use super::descriptor::DescriptorType;
use super::function::Function;
use super::syntax::{comma_separated, refuse_reserved_name};
use super::{Operand, Writer, global_name, intrinsics, type_name, type_names};
use crate::Result;
use crate::ir::{Diagnostic, DominatorTree, Region, Type, Value};

impl<'a, 'c> Writer<'a, 'c> {
    /// Writes a function with all that is reachable in `body`, or declares it if that is empty.
    pub fn function(
        &mut self,
        name: &[u8],
        inputs: &[Type<'c>],
        results: &[Type<'c>],
        body: Region<'a, 'c>,
    ) -> Result<(), Diagnostic> {
        self.refuse_nested_function()?;
        let (results, inputs) = (type_names(results.iter().copied())?, parameter_types(inputs)?);
        intrinsics::check_signature(name, &inputs, &results)?;
        let (global, returned) = (global_name(name)?, self.output.return_type(&results));
        let declared = declaration(&returned, &global, &inputs);
        let Some(entry) = body.entry() else {
            self.output.items.push(declared.clone());
            return Ok(self.add_symbol(&global, declared, true)?);
        };
        refuse_reserved_name(name, "function")?;
        self.add_symbol(&global, declared, true)?;

        let order = DominatorTree::new(body).pre_order();
        let function = self.function.insert(Function::default());
        order.iter().for_each(|&(block, _)| function.declare_block(block));
        function.enter(entry);
        let mut parameters = Vec::new();
        for argument in entry.arguments() {
            let received = self.receive(argument.ty(), &mut parameters)?;
            self.body()?.define(argument, &received);
        }
        let function = self.body()?;
        for argument in order[1..].iter().flat_map(|(block, _)| block.arguments()) {
            let register = function.register(&type_name(argument.ty())?);
            function.define(argument, &register);
        }
        for (block, _) in order {
            if !block.is_entry() {
                self.body()?.enter(block);
            }
            block.ops().try_for_each(|op| self.operation(op))?;
        }
        self.finish_function(format_args!("{returned} {global}"), &parameters);
        Ok(())
    }

    pub(super) fn refuse_nested_function(&self) -> Result<()> {
        match self.function {
            Some(_) => Err(crate::Error::new(
                "LLVM has no functions inside functions; move it to the module",
            )),
            None => Ok(()),
        }
    }

    /// Adds the parameters that carry an argument of type `ty`, and returns the argument.
    pub(super) fn receive(
        &mut self,
        ty: Type<'c>,
        parameters: &mut Vec<Operand>,
    ) -> Result<Operand> {
        let (first, function) = (parameters.len(), self.body()?);
        let Some(descriptor) = DescriptorType::if_memref(ty)? else {
            parameters.push(function.register(&type_name(ty)?));
            return Ok(parameters[first].clone());
        };
        let types = descriptor.fields().map(|field| descriptor.field_type(field));
        parameters.extend(types.map(|ty| function.register(&ty)));
        descriptor.pack(self, &parameters[first..])
    }

    /// Adds the current function to the module. `head` is what stands before its parameters.
    pub(super) fn finish_function(&mut self, head: impl Display, parameters: &[Operand]) {
        let mut text = format!("define {head}({}) {{\n", comma_separated(parameters));
        self.function.take().unwrap_or_default().finish(&mut text);
        self.output.items.push(text + "}\n");
    }

    /// What a call passes for `values`: each as it is, but a memref as its descriptor's fields.
    pub fn arguments(
        &mut self,
        values: impl IntoIterator<Item = Value<'a, 'c>>,
    ) -> Result<Vec<Operand>> {
        let mut arguments = Vec::new();
        for value in values {
            let operand = self.value(value)?;
            match DescriptorType::if_memref(value.ty())? {
                Some(descriptor) => arguments.extend(descriptor.unpack(self, &operand)?),
                None => arguments.push(operand),
            }
        }
        Ok(arguments)
    }

    /// Calls `callee`, a [global](global_name) or a register, which has results of the given types.
    pub fn call(
        &mut self,
        callee: &str,
        arguments: &[Operand],
        results: &[String],
    ) -> Result<Vec<Operand>> {
        let returned = self.output.return_type(results);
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
        let name = self.declare_external(name.as_bytes(), &types_of(arguments), results)?;
        self.call(&name, arguments, results)
    }

    /// Like [`call_external`](Self::call_external), for a function such as `printf` that takes any
    /// `further` arguments after its `fixed` ones.
    ///
    /// C expects those to be promoted: pass a `float` as a `double`, and a narrow integer as `i32`.
    pub fn call_variadic(
        &mut self,
        name: &str,
        fixed: &[Operand],
        further: &[Operand],
        results: &[String],
    ) -> Result<Vec<Operand>> {
        let mut inputs = types_of(fixed);
        inputs.push("...".to_owned());
        let name = self.declare_external(name.as_bytes(), &inputs, results)?;
        // The arguments do not tell LLVM where the fixed ones end, so the call spells the type.
        let callee = format!("({}) {name}", inputs.join(", "));
        self.call(&callee, &[fixed, further].concat(), results)
    }

    /// Like [`call_external`](Self::call_external), where only the C library's function will do.
    #[cfg(any(feature = "cf", feature = "memref"))]
    pub(crate) fn call_c_library(
        &mut self,
        name: &str,
        arguments: &[Operand],
        results: &[String],
    ) -> Result<Vec<Operand>> {
        if self.defines(name) {
            return Err(crate::Error::new(format_args!(
                "it needs the C library's '{name}', which this module redefines; rename that \
                 function"
            )));
        }
        self.call_external(name, arguments, results)
    }

    /// Returns the global name.
    pub(super) fn declare_external(
        &mut self,
        name: &[u8],
        inputs: &[String],
        results: &[String],
    ) -> Result<String> {
        let (name, returned) = (global_name(name)?, self.output.return_type(results));
        self.add_symbol(&name, declaration(&returned, &name, inputs), false)?;
        Ok(name)
    }

    /// Returns from the function.
    pub fn return_values(&mut self, values: &[Operand]) -> Result<()> {
        match values {
            [] => self.statement("ret void"),
            [only] => self.statement(format_args!("ret {only}")),
            _ => {
                let all = self.structure(values)?;
                self.statement(format_args!("ret {all}"))
            }
        }
    }

    /// The structure in which several results are returned.
    pub(super) fn structure(&mut self, values: &[Operand]) -> Result<Operand> {
        let ty = self.output.return_type(&types_of(values));
        let mut all = Operand::new(&ty, "poison");
        for (index, value) in values.iter().enumerate() {
            all = self.instruction(&ty, format_args!("insertvalue {all}, {value}, {index}"))?;
        }
        Ok(all)
    }
}

pub(super) fn types_of(operands: &[Operand]) -> Vec<String> {
    operands.iter().map(|operand| operand.ty.clone()).collect()
}

/// The types of the parameters that carry arguments of the types `inputs`.
fn parameter_types(inputs: &[Type<'_>]) -> Result<Vec<String>> {
    let mut types = Vec::with_capacity(inputs.len());
    for &ty in inputs {
        match DescriptorType::if_memref(ty)? {
            Some(it) => types.extend(it.fields().map(|field| it.field_type(field))),
            None => types.push(type_name(ty)?),
        }
    }
    Ok(types)
}

pub(super) fn declaration(returned: &str, name: &str, inputs: &[String]) -> String {
    format!("declare {returned} {name}({})\n", inputs.join(", "))
}
