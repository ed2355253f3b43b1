//! Functions: callable symbols with a signature.

use super::Callable;
use crate::ir::{Attribute, Dictionary, Module, Op, OpId, Type};
use crate::{Error, Result};

/// The types of the arguments of a function, and those of its results.
pub type Signature<'c> = (&'c [Type<'c>], &'c [Type<'c>]);

/// A function. Its first region is its body, which has no blocks if the function is only declared.
///
/// The attributes of its arguments and results are arrays of dictionaries, one for each, called
/// `arg_attrs` and `res_attrs`. [`define::function`](crate::define::function) has the syntax and
/// the verifier.
pub trait FunctionLike: Send + Sync {
    /// The signature of `op`, unless it is malformed.
    fn signature<'c>(&self, op: Op<'_, 'c>) -> Option<Signature<'c>> {
        op.attribute("function_type")?.as_type()?.as_function()
    }

    /// Stores a signature, and changes nothing else. Passes call `replace_signature`.
    fn store_signature<'c>(
        &self,
        module: &mut Module<'c>,
        op: OpId,
        inputs: &[Type<'c>],
        results: &[Type<'c>],
    ) -> Result<()> {
        let ty = Type::function(module.context(), inputs, results)?;
        module.set_attribute(op, "function_type", Attribute::from_type(ty)?)
    }
}

crate::interface!(dyn FunctionLike);

/// The model of [`FunctionLike`] and of [`Callable`] for an operation that keeps a builtin function
/// type in the attribute `function_type`.
#[derive(Clone, Copy, Debug)]
pub struct StandardFunction;

impl FunctionLike for StandardFunction {}
impl Callable for StandardFunction {}

impl dyn FunctionLike {
    /// Puts any number of types in place of each argument type and each result type of `op`. Each
    /// new one has the attributes of the one that it replaces.
    ///
    /// The entry block, the returns and the calls are left to the caller.
    ///
    /// ```
    /// # #[cfg(feature = "func")] {
    /// use dialect_registry::dialects::func::Func;
    /// use dialect_registry::interfaces::FunctionLike;
    /// use dialect_registry::{Context, Type, parse_module};
    ///
    /// let context = Context::new();
    /// context.load::<Func>()?;
    /// let text = "func.func private @f(none, i64 {my.hot}) -> none";
    /// let mut module = parse_module(&context, text)?;
    /// let function = module.root().children().next().unwrap();
    /// let (id, model) = (function.id(), function.interface::<dyn FunctionLike>()?.unwrap());
    /// let halves = [Type::i32(&context); 2];
    /// model.replace_signature(&mut module, id, &[&[][..], &halves], &[[]])?;
    /// assert_eq!(module.op(id)?.to_string(), "func.func private @f(i32 {my.hot}, i32 {my.hot})");
    /// # }
    /// # Ok::<(), dialect_registry::Diagnostic>(())
    /// ```
    pub fn replace_signature<'c>(
        &self,
        module: &mut Module<'c>,
        op: OpId,
        inputs: &[impl AsRef<[Type<'c>]>],
        results: &[impl AsRef<[Type<'c>]>],
    ) -> Result<()> {
        let view = module.op(op)?;
        let (old_inputs, old_results) = self.signature(view).unwrap_or_default();
        if (old_inputs.len(), old_results.len()) != (inputs.len(), results.len()) {
            return Err(Error::new(format!(
                "'{}' has {} arguments and {} results, but there are replacements for {} and {}; \
                 give one list of types for each",
                view.name().as_str(),
                old_inputs.len(),
                old_results.len(),
                inputs.len(),
                results.len()
            )));
        }
        let ((inputs, input_counts), (results, result_counts)) = (join(inputs), join(results));
        self.store_signature(module, op, &inputs, &results)?;
        spread_signature_attributes(module, op, &input_counts, &result_counts)
    }
}

/// All the types, and how many each list has.
fn join<'c>(lists: &[impl AsRef<[Type<'c>]>]) -> (Vec<Type<'c>>, Vec<usize>) {
    let lists = lists.iter().map(AsRef::as_ref);
    (lists.clone().flatten().copied().collect(), lists.map(<[_]>::len).collect())
}

/// Brings `arg_attrs` and `res_attrs` of a function or a call in step with a new signature, in
/// which old argument `i` has become `arguments[i]` arguments, and likewise the results.
pub fn spread_signature_attributes(
    module: &mut Module<'_>,
    op: OpId,
    arguments: &[usize],
    results: &[usize],
) -> Result<()> {
    let empty = Attribute::from(Dictionary::empty(module.context()));
    for (name, counts) in [("arg_attrs", arguments), ("res_attrs", results)] {
        let Some(old) = module.op(op)?.attribute(name).and_then(Attribute::as_array) else {
            continue;
        };
        let repeat = |(index, &count)| {
            std::iter::repeat_n(old.get::<usize>(index).copied().unwrap_or(empty), count)
        };
        let new: Vec<_> = counts.iter().enumerate().flat_map(repeat).collect();
        if new.iter().all(|&entry| entry == empty) {
            module.remove_attribute(op, name)?;
        } else {
            module.set_attribute(op, name, Attribute::array(module.context(), &new)?)?;
        }
    }
    Ok(())
}
