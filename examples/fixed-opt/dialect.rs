//! The `fixed` dialect. `!fixed.q<12>` is a signed 32-bit number, of which 12 bits are the
//! fraction.

use dialect_registry::define::attr::Kind;
use dialect_registry::define::*;
use dialect_registry::interfaces::{Inlinable, Inlining};
use dialect_registry::rewrite::Pattern;
use dialect_registry::{
    Attribute, Dialect, DialectBuilder, Effects, Error, Parametric, Printer, Result, Type,
};

pub(crate) struct Fixed;

impl Dialect for Fixed {
    const NAMESPACE: &str = "fixed";

    fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
        dialect.ty("fixed.q").attach::<dyn Parametric>(QType);
        define_all!(dialect; FromIntOp, ToIntOp, AddOp, MulOp, DivOp, LessOp);
        dialect.attach::<dyn Inlining>(Inlinable::Anywhere);
        Ok(Fixed)
    }
}

/// How many bits are the fraction, if `ty` is a `!fixed.q`.
pub(crate) fn fraction_bits(ty: Type<'_>) -> Option<i64> {
    ty.parameters_of("fixed.q")?.first()?.as_i64()
}

struct QType;

impl Parametric for QType {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        match parameters {
            &[bits] if attr::I64::get(bits).is_some_and(|bits| (0..32).contains(&bits)) => Ok(()),
            _ => Err(Error::new("!fixed.q takes its number of fraction bits, from 0 to 31")),
        }
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text("<");
        printer.list(parameters.iter().copied(), Printer::attribute_eliding_type);
        printer.text(">");
    }
}

const FIXED: TypeConstraint =
    TypeConstraint::new("fixed-point number", |ty| fraction_bits(ty).is_some());

operations! {
    /// An integer as a fixed-point number.
    pub(crate) struct FromIntOp("fixed.from_int") {
        operand input: I32;
        result output: FIXED;
    } with {
        effects: Effects::NONE,
        format: "$input attr-dict `:` type($output)",
    }

    /// A fixed-point number, rounded down.
    pub(crate) struct ToIntOp("fixed.to_int") {
        operand input: FIXED;
        result output: I32;
    } with {
        effects: Effects::NONE,
        format: "$input attr-dict `:` type($input)",
        patterns: || vec![Pattern::on::<ToIntOp>("whole-number", |rounded, then| {
            // With a fraction, the first conversion may have wrapped.
            fraction_bits(rounded.input().ty()).filter(|&bits| bits == 0)?;
            then.replace([rounded.input().defined_by::<FromIntOp>()?.input()])
        })],
    }

    /// Whether one number is less than another.
    pub(crate) struct LessOp("fixed.less") {
        operand lhs: FIXED;
        operand rhs: FIXED;
        result result: I1;
    } with {
        effects: Effects::NONE,
        types: &[Same(&["lhs", "rhs"])],
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
    }
}

/// Operations that differ only in name share a macro.
macro_rules! binary {
    ($($view:ident($name:literal)),*) => {
        operations! {$(
            /// Arithmetic on two numbers of one type. It wraps.
            pub(crate) struct $view($name) {
                operand lhs: FIXED;
                operand rhs: FIXED;
                result result: FIXED;
            } with {
                effects: Effects::NONE,
                types: &[AllSame],
                format: "$lhs `,` $rhs attr-dict `:` type($result)",
            }
        )*}
    };
}

binary!(AddOp("fixed.add"), MulOp("fixed.mul"), DivOp("fixed.div"));
