//! The target and the effects of `stablehlo.custom_call`.

use crate::define::{Directive, DirectiveHook, OpDefinition, Printing};
use crate::{Effects, Op, SideEffects, Stage, StringAttr};

const NAME: &str = "stablehlo.custom_call";
const FLAG: &str = "has_side_effect";

/// `@name`, for a string.
pub(super) const TARGET: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "CustomCallTarget",
        parse: |parser, parts| parser.symbol_name().map(|name| parts.set_attribute(0, name.into())),
        print: |printer, parts| {
            if let Some(name) = target(parts) {
                printer.symbol_name(name.as_bytes());
            }
        },
    },
    &["attribute"],
)
.printable(|parts| target(parts).is_some());

/// The target, if it can be the name of a symbol: it is not empty, and has no type.
fn target<'c>(parts: Printing<'_, '_, 'c>) -> Option<StringAttr<'c>> {
    let value = parts.attribute(0)?;
    let name = StringAttr::new(value.context(), value.as_string()?.as_bytes());
    (value == name.into() && !name.as_bytes().is_empty()).then_some(name)
}

pub(super) fn add_effects(stage: &mut Stage) {
    let has_flag = |definition: &OpDefinition| definition.parts().iter().any(|it| it.name == FLAG);
    if stage.declared::<OpDefinition>(NAME).is_some_and(has_flag)
        && stage.declared::<dyn SideEffects>(NAME).is_none()
    {
        stage.operation(NAME).attach::<dyn SideEffects>(AsFlagged);
    }
}

/// A call has no effects unless it says so.
struct AsFlagged;

impl SideEffects for AsFlagged {
    fn effects(&self, op: Op<'_, '_>) -> Effects {
        let is_pure = op.property(FLAG).is_none_or(|flag| flag.as_bool() == Some(false));
        if is_pure { Effects::NONE } else { Effects::ANY }
    }
}
