//! The hooks of `stablehlo` and `chlo`.

mod attributes;
mod constant;
mod convolution;
mod custom_call;
mod dot;
mod fields;
mod loops;
mod operands;
mod record;
mod reduce;
mod types;

use crate::dialects::shared::syntax::{Result, set_property};
use crate::parser::{ParsedOperation, Parser};
use crate::tablegen::spelling::Unspaced;
use crate::{Attribute, Diagnostic, Kind, Stage, Type};

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    for name in stage.declared_names(Kind::Attribute) {
        stage.attribute(name).attach::<Unspaced>(Unspaced);
    }
    if namespace == "chlo" { add_chlo(stage) } else { add_stablehlo(stage) }
}

fn add_chlo(stage: &mut Stage) {
    stage.add_syntax("chlo.constant", constant::CHLO);
    stage.add_syntax("chlo.scan", loops::SCAN);
    attributes::add_chlo(stage);
}

fn add_stablehlo(stage: &mut Stage) {
    stage.add_syntax("stablehlo.constant", constant::STABLEHLO);
    stage.add_syntax("stablehlo.reduce", reduce::REDUCE);
    stage.add_syntax("stablehlo.while", loops::WHILE);
    for directive in [
        convolution::DIMENSIONS,
        convolution::WINDOW,
        custom_call::TARGET,
        dot::DIMENSIONS,
        dot::PRECISION,
        dot::PRECISION_AND_ALGORITHM,
        operands::FLOAT_FORMAT,
        operands::SLICE_RANGES,
        operands::WITH_COMMAS,
        types::COMPLEX,
        types::PAIRWISE,
        types::SAME,
        types::SELECT,
        types::TUPLE,
        types::VARIADIC_SAME,
    ] {
        stage.add_directive("stablehlo", directive);
    }
    attributes::add_stablehlo(stage);
    custom_call::add_effects(stage);
}

/// Sets an attribute that has its own place in the syntax, once the dictionary has been read. Unlike
/// MLIR's own dialects, these do not let the dictionary override it.
fn set_once<'c>(op: &mut ParsedOperation<'c>, name: &str, value: Attribute<'c>) -> Result {
    if op.attributes.iter().any(|entry| entry.name == name) {
        return Err(Diagnostic::error(format_args!("has the attribute '{name}' twice")));
    }
    set_property(op, name, value);
    Ok(())
}

/// `':' '(' types ')' '->' types`
fn colon_signature<'c>(parser: &mut Parser<'c, '_>) -> Result<(&'c [Type<'c>], &'c [Type<'c>])> {
    parser.expect(":")?;
    let (start, ty) = (parser.offset(), parser.ty()?);
    let wrong = || parser.error_at(start, format_args!("expected a function type, not '{ty}'"));
    ty.as_function().ok_or_else(wrong)
}
