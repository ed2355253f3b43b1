//! The functions `_mlir_ciface_NAME`, which C can call or define. They take each memref as a
//! pointer to its descriptor, and return a structure through a pointer that comes first.

use super::calls::{declaration, types_of};
use super::descriptor::DescriptorType;
use super::function::Function;
use super::syntax::refuse_reserved_name;
use super::{Operand, Writer, global_name, type_name, type_names};
use crate::Result;
use crate::ir::Type;

const PREFIX: &[u8] = b"_mlir_ciface_";

impl<'c> Writer<'_, 'c> {
    /// Defines the C interface of the function `name`, as a call to that.
    pub(crate) fn export_to_c(
        &mut self,
        name: &[u8],
        inputs: &[Type<'c>],
        results: &[Type<'c>],
    ) -> Result<()> {
        let results = type_names(results.iter().copied())?;
        self.start_wrapper()?;
        let place = is_structure(&results).then(|| self.parameter("ptr")).transpose()?;
        let (mut parameters, mut arguments) = (Vec::from_iter(place.clone()), Vec::new());
        for &ty in inputs {
            if let Some(descriptor) = DescriptorType::if_memref(ty)? {
                let pointer = self.parameter("ptr")?;
                let loaded = self.load(&descriptor.to_string(), &pointer)?;
                arguments.extend(descriptor.unpack(self, &loaded)?);
                parameters.push(pointer);
            } else {
                arguments.push(self.receive(ty, &mut parameters)?);
            }
        }

        let mut returned = self.call(&global_name(name)?, &arguments, &results)?;
        if let Some(place) = place {
            let all =
                if returned.len() == 1 { returned.remove(0) } else { self.structure(&returned)? };
            self.statement(format_args!("store {all}, {place}"))?;
            returned.clear();
        }
        self.return_values(&returned)?;
        self.finish_wrapper("", &[PREFIX, name].concat(), &parameters, &types_of(&returned))
    }

    /// Defines the function `name`, for this module alone, as a call to its C interface.
    pub(crate) fn import_from_c(
        &mut self,
        name: &[u8],
        inputs: &[Type<'c>],
        results: &[Type<'c>],
    ) -> Result<()> {
        refuse_reserved_name(name, "function")?;
        let results = type_names(results.iter().copied())?;
        let returned = self.output.return_type(&results);
        self.start_wrapper()?;
        let place = is_structure(&results).then(|| self.stack_slot(&returned)).transpose()?;
        let (mut parameters, mut arguments) = (Vec::new(), Vec::from_iter(place.clone()));
        for &ty in inputs {
            let mut argument = self.receive(ty, &mut parameters)?;
            if DescriptorType::if_memref(ty)?.is_some() {
                let pointer = self.stack_slot(&type_name(ty)?)?;
                self.statement(format_args!("store {argument}, {pointer}"))?;
                argument = pointer;
            }
            arguments.push(argument);
        }

        let direct = if place.is_some() { &[] } else { &results[..] };
        let callee =
            self.declare_external(&[PREFIX, name].concat(), &types_of(&arguments), direct)?;
        let mut values = self.call(&callee, &arguments, direct)?;
        if let Some(place) = place {
            values.push(self.load(&returned, &place)?);
        }
        self.return_values(&values)?;
        self.finish_wrapper("private ", name, &parameters, &results)
    }

    fn start_wrapper(&mut self) -> Result<()> {
        self.refuse_nested_function()?;
        let function = self.function.insert(Function::default());
        let entry = function.add_block();
        function.enter_added(entry);
        Ok(())
    }

    fn finish_wrapper(
        &mut self,
        linkage: &str,
        name: &[u8],
        parameters: &[Operand],
        results: &[String],
    ) -> Result<()> {
        let (name, returned) = (global_name(name)?, self.output.return_type(results));
        self.add_symbol(&name, declaration(&returned, &name, &types_of(parameters)), true)?;
        self.finish_function(format_args!("{linkage}{returned} {name}"), parameters);
        Ok(())
    }

    fn parameter(&mut self, ty: &str) -> Result<Operand> {
        Ok(self.body()?.register(ty))
    }

    fn stack_slot(&mut self, ty: &str) -> Result<Operand> {
        self.instruction("ptr", format_args!("alloca {ty}"))
    }

    fn load(&mut self, ty: &str, pointer: &Operand) -> Result<Operand> {
        self.instruction(ty, format_args!("load {ty}, {pointer}"))
    }
}

/// Whether a function with these results returns a structure.
fn is_structure(results: &[String]) -> bool {
    results.len() > 1 || results.iter().any(|ty| ty.trim_start_matches('<').starts_with('{'))
}
