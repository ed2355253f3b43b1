//! Reading and writing single elements.

use smallvec::SmallVec;

use super::AtomicRmwKind;
use super::constraints::*;
use super::layout::Ranked;
use super::patterns::fold_casts;
use crate::define::*;
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::require;
use crate::parser::{Delimiter, OpParser, ParsedOperation, UnresolvedOperand};
use crate::{
    Attribute, Diagnostic, Effects, NamedAttribute, Op, OpPrinter, OpView, RegionStyle, Traits,
    Type, Value,
};

const NUMBER: TypeConstraint = TypeConstraint::new("signless integer or floating-point", is_number);

const OF_NUMBERS: TypeConstraint =
    TypeConstraint::new("memref of signless integer or floating-point values", |ty| {
        Ranked::of(ty).is_some_and(|ty| is_number(ty.element))
    });

const RESULT_IS_ELEMENT: TypeRule = Derived {
    from: "memref",
    to: "result",
    summary: "result type matches element type of 'memref'",
    derive: element,
};

const VALUE_IS_ELEMENT: TypeRule = Derived {
    from: "memref",
    to: "value",
    summary: "type of 'value' matches element type of 'memref'",
    derive: element,
};

attribute_kind! {
    /// How long prefetched data should stay in the cache, from 0 (not at all) to 3.
    pub struct Locality("32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3"):
        attr::I32, |value| (0..=3).contains(&value);
}

operations! {
    /// Reads an element.
    pub struct LoadOp("memref.load") {
        operand memref: RANKED;
        operand[variadic] indices: INDEX;
        attribute[optional] nontemporal: attr::Bool = false;
        attribute[optional] alignment: Alignment;
        result result: ANY;
    } with {
        effects: Effects::READ,
        types: &[RESULT_IS_ELEMENT],
        format: "$memref `[` $indices `]` attr-dict `:` type($memref)",
        verify: |op| {
            let fault = "incorrect number of indices for load";
            check_indices(op, Ranked::declared(LoadOp::wrap(op).memref()), op.num_operands() - 1, fault)
        },
        fold: fold_casts::<0>,
    }

    /// Writes an element.
    pub struct StoreOp("memref.store") {
        operand value: ANY;
        operand memref: RANKED;
        operand[variadic] indices: INDEX;
        attribute[optional] nontemporal: attr::Bool = false;
        attribute[optional] alignment: Alignment;
    } with {
        effects: Effects::WRITE,
        types: &[VALUE_IS_ELEMENT],
        format: "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
        verify: |op| {
            let fault = "store index operand count not equal to memref rank";
            check_indices(op, Ranked::declared(StoreOp::wrap(op).memref()), op.num_operands() - 2, fault)
        },
        fold: fold_casts::<1>,
    }

    /// Asks for an element to be brought into a cache.
    pub struct PrefetchOp("memref.prefetch") {
        operand memref: RANKED;
        operand[variadic] indices: INDEX;
        attribute is_write as "isWrite": attr::Bool;
        attribute locality_hint as "localityHint": Locality;
        attribute is_data_cache as "isDataCache": attr::Bool;
    } with {
        effects: Effects::WRITE,
        parse: parse_prefetch,
        print: print_prefetch,
        verify: |op| {
            let fault = "too few indices or too many";
            check_indices(op, Ranked::declared(PrefetchOp::wrap(op).memref()), op.num_operands() - 1, fault)
        },
        fold: fold_casts::<0>,
    }

    /// Combines a value with an element in one indivisible step.
    pub struct AtomicRmwOp("memref.atomic_rmw") {
        attribute kind: AtomicRmwKind;
        operand value: NUMBER;
        operand memref: OF_NUMBERS;
        operand[variadic] indices: INDEX;
        result result: NUMBER;
    } with {
        effects: Effects::READ | Effects::WRITE,
        types: &[Same(&["value", "result"]), VALUE_IS_ELEMENT],
        format: "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` \
                 `->` type($result)",
        verify: verify_atomic,
        fold: fold_casts::<1>,
    }

    /// Replaces an element by what its region makes of it, in one indivisible step.
    pub struct GenericAtomicRmwOp("memref.generic_atomic_rmw") {
        operand memref: OF_NUMBERS;
        operand[variadic] indices: INDEX;
        result result: NUMBER;
        region body as "atomic_body": ANY_REGION;
    } with {
        traits: Traits::SINGLE_BLOCK,
        effects: Effects::READ | Effects::WRITE,
        types: &[RESULT_IS_ELEMENT],
        implicit_terminator: "memref.atomic_yield",
        parse: parse_generic_atomic,
        print: print_generic_atomic,
        verify_regions: verify_generic_atomic,
    }

    /// Ends a [`GenericAtomicRmwOp`] with the value to store.
    pub struct AtomicYieldOp("memref.atomic_yield") {
        operand result: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["memref.generic_atomic_rmw"],
        format: "$result attr-dict `:` type($result)",
        verify: verify_atomic_yield,
    }
}

fn is_number(ty: Type<'_>) -> bool {
    ty.signless_width().is_some() || ty.is_float()
}

fn element(memref: Type<'_>) -> Option<Type<'_>> {
    Ranked::of(memref).map(|ty| ty.element)
}

fn verify_atomic(op: Op<'_, '_>) -> Checked {
    use AtomicRmwKind::*;
    let view = AtomicRmwOp::wrap(op);
    check_indices(
        op,
        Ranked::declared(view.memref()),
        view.indices().len(),
        "expects the number of subscripts to be equal to memref rank",
    )?;
    let (kind, ty) = (view.kind().keyword(), view.value().ty());
    match view.kind() {
        AddF | MaximumF | MinimumF | MulF => {
            require!(op, ty.is_float(), "with kind '{kind}' expects a floating-point type")
        }
        AddI | AndI | MaxS | MaxU | MinS | MinU | MulI | OrI | XorI => {
            require!(op, ty.is_integer(), "with kind '{kind}' expects an integer type");
        }
        Assign | MaxNumF | MinNumF => {}
    }
    Ok(())
}

fn verify_generic_atomic(op: Op<'_, '_>) -> Checked {
    let Some(body) = op.body().filter(|body| body.num_arguments() == 1) else {
        return Err(op.error("expected single number of entry block arguments"));
    };
    require!(
        op,
        body.argument_types().eq(op.result_types()),
        "expected block argument of the same type result type"
    );
    for nested in op.walk().skip(1).filter(|nested| nested.traits().is_some()) {
        if nested.own_effects()?.difference(Effects::RECURSIVE) != Effects::NONE {
            return Err(nested.plain_error(
                "body of 'memref.generic_atomic_rmw' should contain only operations with no side \
                 effects",
            ));
        }
    }
    Ok(())
}

fn verify_atomic_yield(op: Op<'_, '_>) -> Checked {
    let own = AtomicYieldOp::wrap(op).result().ty();
    for outer in op.parent_op().into_iter().flat_map(Op::result_types) {
        require!(
            op,
            own == outer,
            "types mismatch between yield op: '{own}' and its parent: '{outer}'"
        );
    }
    Ok(())
}

/// `%memref[%i, %j]`, as it is written.
pub(super) struct Subscript<'s> {
    memref: UnresolvedOperand<'s>,
    indices: SmallVec<[UnresolvedOperand<'s>; 4]>,
}

impl<'s> Subscript<'s> {
    pub(super) fn parse(parser: &mut OpParser<'_, 's>) -> Result<Self, Diagnostic> {
        let mut subscript = Subscript { memref: parser.operand()?, indices: SmallVec::new() };
        parser.operand_list(Delimiter::Square, &mut subscript.indices)?;
        Ok(subscript)
    }

    /// Adds the memref, whose type is `ty`, and the indices to the operands of `op`.
    pub(super) fn resolve<'c>(
        &self,
        parser: &mut OpParser<'c, 's>,
        op: &mut ParsedOperation<'c>,
        ty: Type<'c>,
    ) -> Checked {
        op.operands.push(parser.resolve(self.memref, ty)?);
        resolve_indices(parser, op, &self.indices)
    }
}

/// Writes the first of `values` with the others as its indices.
pub(super) fn print_subscript<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    mut values: impl Iterator<Item = Value<'a, 'c>>,
) {
    printer.operands(values.next());
    printer.text("[");
    printer.operands(values);
    printer.text("]");
}

/// `subscript ',' ('read' | 'write') ',' 'locality' '<' integer '>' ',' ('data' | 'instr') ':'
/// type`
fn parse_prefetch<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Checked {
    let choice = |parser: &mut OpParser<'c, '_>, name, what, [yes, no]: [&str; 2]| {
        parser.expect(",")?;
        let value = parser.eat_keyword(yes);
        match value || parser.eat_keyword(no) {
            true => Ok(NamedAttribute::new(name, Attribute::bool(parser.context(), value))),
            false => Err(parser.error(what)),
        }
    };
    let subscript = Subscript::parse(parser)?;
    op.properties.push(choice(
        parser,
        "isWrite",
        "rw specifier has to be 'read' or 'write'",
        ["write", "read"],
    )?);
    parser.expect(",")?;
    parser.expect_keyword("locality")?;
    let locality =
        parser.in_angles(|parser| parser.attribute_of_type(Type::i32(parser.context())))?;
    op.properties.push(NamedAttribute::new("localityHint", locality));
    op.properties.push(choice(
        parser,
        "isDataCache",
        "cache type has to be 'data' or 'instr'",
        ["data", "instr"],
    )?);
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let ty = parser.colon_type()?;
    subscript.resolve(parser, op, ty)
}

fn print_prefetch<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = PrefetchOp::wrap(op);
    printer.text(" ");
    print_subscript(printer, op.operands());
    printer.text(if view.is_write() { ", write, locality<" } else { ", read, locality<" });
    printer.integer(view.locality_hint());
    printer.text(if view.is_data_cache() { ">, data" } else { ">, instr" });
    printer.attribute_dictionary(op.attributes(), &["isWrite", "localityHint", "isDataCache"]);
    printer.text(" : ");
    printer.ty(view.memref().ty());
}

/// `subscript ':' type region`
fn parse_generic_atomic<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Checked {
    let subscript = Subscript::parse(parser)?;
    let ty = parser.colon_type()?;
    subscript.resolve(parser, op, ty)?;
    op.result_types.push(ty.element_or_self());
    op.regions.push(parser.region(&[])?);
    parser.optional_attribute_dictionary(&mut op.attributes)
}

fn print_generic_atomic<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = GenericAtomicRmwOp::wrap(op);
    printer.text(" ");
    print_subscript(printer, op.operands());
    printer.text(" : ");
    printer.ty(view.memref().ty());
    printer.text(" ");
    printer.region(view.body(), RegionStyle::PLAIN);
    printer.attribute_dictionary(op.attributes(), &[]);
}
