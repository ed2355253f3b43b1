//! Calls, and what they call.

use std::ops::Range;

use crate::ir::{Attribute, Op, Region, Value};

/// What a [`Call`] calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee<'a, 'c> {
    /// The symbol that a reference, such as `@f` or `@library::@f`, names.
    Symbol(Attribute<'c>),
    /// A value. Passes know the callee only if a [`Callable`] defines that value.
    Value(Value<'a, 'c>),
}

/// An operation that runs a [`Callable`], and has the results that it returns.
///
/// ```
/// use dialect_registry::interfaces::{Call, CallBySymbol, Callee};
/// use dialect_registry::{Context, DialectDefinition, parse_module};
///
/// let context = Context::new();
/// context.load_definition(&DialectDefinition::dynamic("toy", |dialect| {
///     dialect.operation("toy.call").attach::<dyn Call>(CallBySymbol("callee"));
///     Ok(())
/// }))?;
/// let module = parse_module(&context, r#""toy.call"() {callee = @main} : () -> ()"#)?;
/// let call = module.root().children().next().unwrap();
/// let callee = call.interface::<dyn Call>()?.unwrap().callee(call);
/// assert_eq!(callee, call.attribute("callee").map(Callee::Symbol));
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub trait Call: Send + Sync {
    /// What `op` calls, unless it is malformed.
    fn callee<'a, 'c>(&self, op: Op<'a, 'c>) -> Option<Callee<'a, 'c>>;

    /// The positions of the operands that become the arguments of the callee.
    fn arguments(&self, op: Op<'_, '_>) -> Range<usize>;
}

crate::interface!(dyn Call);

/// The model of a [`Call`] that names its callee in this attribute, and passes all its operands.
#[derive(Clone, Copy, Debug)]
pub struct CallBySymbol(pub &'static str);

impl Call for CallBySymbol {
    fn callee<'a, 'c>(&self, op: Op<'a, 'c>) -> Option<Callee<'a, 'c>> {
        op.attribute(self.0).map(Callee::Symbol)
    }

    fn arguments(&self, op: Op<'_, '_>) -> Range<usize> {
        0..op.num_operands()
    }
}

/// The model of a [`Call`] that calls its first operand, and passes the others.
#[derive(Clone, Copy, Debug)]
pub struct CallByValue;

impl Call for CallByValue {
    fn callee<'a, 'c>(&self, op: Op<'a, 'c>) -> Option<Callee<'a, 'c>> {
        op.operand(0).map(Callee::Value)
    }

    fn arguments(&self, op: Op<'_, '_>) -> Range<usize> {
        1..op.num_operands()
    }
}

/// An operation with a region that a [`Call`] can run. The entry block receives the arguments, and
/// a [`ReturnLike`] terminator gives the results.
pub trait Callable: Send + Sync {
    /// The region that a call runs, or `None` if `op` only declares something defined elsewhere.
    fn body<'a, 'c>(&self, op: Op<'a, 'c>) -> Option<Region<'a, 'c>> {
        op.region(0).filter(|region| !region.is_empty())
    }
}

crate::interface!(dyn Callable);

impl<'a, 'c> Op<'a, 'c> {
    /// The region that a call to it runs, if it is [`Callable`] and has one.
    pub fn callable_body(self) -> crate::Result<Option<Region<'a, 'c>>> {
        Ok(self.interface::<dyn Callable>()?.and_then(|model| model.body(self)))
    }
}

/// Marks a terminator that leaves a [`Callable`]. Its operands are the results of the call.
#[derive(Clone, Copy, Debug)]
pub struct ReturnLike;

crate::interface!(ReturnLike);
