//! Buffers that last as long as the program.

use super::constraints::*;
use super::layout::Ranked;
use crate::define::*;
use crate::dialects::shared::require;
use crate::parser::OpParser;
use crate::{
    Attribute, AttributeKind, DYNAMIC, Effects, Op, OpPrinter, OpView, SymbolTables, Traits, Type,
};

const STATIC: TypeConstraint =
    TypeConstraint::new("statically shaped memref of any type values", is_static);

const TYPE_AND_VALUE: Directive = Directive {
    name: "TypeAndInitialValue",
    parse: parse_type_and_value,
    print: print_type_and_value,
};

attribute_kind! {
    /// A ranked memref type.
    pub struct MemRefTypeAttr("memref type attribute"): attr::TypeAttr, |ty| Ranked::of(ty).is_some();
}

operations! {
    /// A named buffer. Without an initial value it is defined elsewhere; with `unit` it is
    /// uninitialized.
    pub struct GlobalOp("memref.global") {
        attribute sym_name: attr::SymbolName;
        attribute[optional] sym_visibility: attr::Str;
        attribute ty as "type": MemRefTypeAttr;
        attribute[optional] initial_value: attr::Any;
        flag is_constant as "constant";
        attribute[optional] alignment: Alignment;
    } with {
        traits: Traits::SYMBOL,
        format: "($sym_visibility^)? (`constant` $constant^)? $sym_name `:` \
                 custom<TypeAndInitialValue>($type, $initial_value) attr-dict",
        directives: &[TYPE_AND_VALUE],
        verify: verify_global,
    }

    /// The buffer of a [`GlobalOp`].
    pub struct GetGlobalOp("memref.get_global") {
        attribute global as "name": attr::FlatSymbolRef;
        result result: STATIC;
    } with {
        effects: Effects::NONE,
        format: "$name `:` type($result) attr-dict",
        verify_symbol_uses: verify_reference,
    }
}

fn is_static(ty: Type<'_>) -> bool {
    Ranked::of(ty).is_some_and(|ty| !ty.shape.contains(&DYNAMIC))
}

fn verify_global(op: Op<'_, '_>) -> Checked {
    use AttributeKind::*;
    let view = GlobalOp::wrap(op);
    let ty = view.ty();
    require!(op, is_static(ty), "type should be static shaped memref, but got '{ty}'");
    let Some(value) = view.initial_value() else { return Ok(()) };
    match value.kind() {
        Unit | Opaque { .. } | Dialect { .. } => {}
        Dense(_) | DenseStrings { .. } | DenseResource { .. } | Sparse { .. } => {
            let given = value.ty().unwrap_or(ty);
            require!(
                op,
                given.as_shaped() == ty.as_shaped(),
                "initial value expected to have the shape and element type of '{ty}', but was of \
                 type '{given}'"
            );
        }
        _ => {
            return Err(op.error(format_args!(
                "initial value should be a unit or elements attribute, but got {value}"
            )));
        }
    }
    Ok(())
}

fn verify_reference<'a, 'c>(op: Op<'a, 'c>, symbols: &SymbolTables<'a, 'c>) -> Checked {
    let view = GetGlobalOp::wrap(op);
    let name = view.global();
    let symbol = op.nearest_symbol_table().and_then(|table| symbols.lookup_name(table, name));
    let Some(global) = symbol.and_then(Op::cast::<GlobalOp>) else {
        return Err(op.error(format_args!("'{name}' does not reference a valid global memref")));
    };
    let (own, declared) = (view.result().ty(), global.ty());
    require!(
        op,
        own == declared,
        "result type '{own}' does not match type '{declared}' of the global memref @{name}"
    );
    Ok(())
}

/// `type ('=' ('uninitialized' | elements))?`
fn parse_type_and_value<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Checked {
    let start = parser.offset();
    let ty = parser.ty()?;
    let Some(memref) = Ranked::of(ty).filter(|_| is_static(ty)) else {
        return Err(parser
            .error_at(start, format_args!("type should be static shaped memref, but got '{ty}'")));
    };
    parts.set_attribute(0, Attribute::from_type(ty)?);
    if parser.eat("=") {
        let value = match parser.eat_keyword("uninitialized") {
            true => Attribute::unit(parser.context()),
            false => parser.attribute_of_type(Type::tensor(memref.shape, memref.element)?)?,
        };
        parts.set_attribute(1, value);
    }
    Ok(())
}

fn print_type_and_value<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let view = GlobalOp::wrap(parts.op());
    printer.ty(view.ty());
    match view.initial_value() {
        None => {}
        Some(value) if value.is_unit() => printer.text(" = uninitialized"),
        Some(value) => {
            printer.text(" = ");
            printer.attribute_eliding_type(value);
        }
    }
}
