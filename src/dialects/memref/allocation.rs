//! Making and releasing buffers.

use super::constraints::*;
use super::layout::Ranked;
use super::{patterns, suggest_name};
use crate::define::*;
use crate::dialects::shared::region_flow::{check_exits, print_body, print_results};
use crate::dialects::shared::require;
use crate::parser::{OpParser, ParsedOperation};
use crate::{Effects, Op, OpPrinter, OpView, Traits, Value};

const ONE_DIMENSION: TypeConstraint = TypeConstraint::new("1D memref of any type values", |ty| {
    Ranked::of(ty).is_some_and(|ty| ty.rank() == 1)
});

const ALLOCATION_FORMAT: &str =
    "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)";

operations! {
    /// Allocates on the heap. The operands fill in each `?` of the shape, and the symbols of the
    /// layout.
    pub struct AllocOp("memref.alloc") {
        operand[variadic] dynamic_sizes as "dynamicSizes": INDEX;
        operand[variadic] symbol_operands as "symbolOperands": INDEX;
        attribute[optional] alignment: Alignment;
        result memref: RANKED;
    } with {
        effects: Effects::ALLOCATE,
        format: ALLOCATION_FORMAT,
        verify: |op| check_allocation(op, AllocOp::wrap(op).memref(), AllocOp::wrap(op).dynamic_sizes().len()),
        name_results: |op, hints| suggest_name(op, hints, "alloc"),
        patterns: patterns::alloc,
    }

    /// Like [`AllocOp`], on the stack. The memory lasts until the nearest allocation scope ends.
    pub struct AllocaOp("memref.alloca") {
        operand[variadic] dynamic_sizes as "dynamicSizes": INDEX;
        operand[variadic] symbol_operands as "symbolOperands": INDEX;
        attribute[optional] alignment: Alignment;
        result memref: RANKED;
    } with {
        effects: Effects::ALLOCATE,
        format: ALLOCATION_FORMAT,
        verify: verify_alloca,
        name_results: |op, hints| suggest_name(op, hints, "alloca"),
        patterns: patterns::alloca,
    }

    /// Moves a buffer of one dimension to one of another size, and frees the old one.
    pub struct ReallocOp("memref.realloc") {
        operand source: ONE_DIMENSION;
        operand[optional] dynamic_result_size as "dynamicResultSize": INDEX;
        attribute[optional] alignment: Alignment;
        result result: ONE_DIMENSION;
    } with {
        effects: Effects::FREE | Effects::ALLOCATE,
        format: "$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)",
        verify: verify_realloc,
        patterns: patterns::realloc,
    }

    /// Frees what an [`AllocOp`] made.
    pub struct DeallocOp("memref.dealloc") {
        operand memref: ANY_MEMREF;
    } with {
        effects: Effects::FREE,
        format: "$memref attr-dict `:` type($memref)",
        fold: patterns::fold_casts::<0>,
    }

    /// Runs its region, and then releases what each [`AllocaOp`] in it made.
    pub struct AllocaScopeOp("memref.alloca_scope") {
        result[variadic] results: ANY;
        region body as "bodyRegion": SINGLE_BLOCK;
    } with {
        traits: Traits::ALLOCATION_SCOPE | Traits::SINGLE_BLOCK | Traits::NO_REGION_ARGUMENTS,
        effects: Effects::RECURSIVE,
        implicit_terminator: "memref.alloca_scope.return",
        parse: parse_scope,
        print: print_scope,
        verify_regions: |op| check_exits(op, AllocaScopeReturnOp::NAME),
        patterns: patterns::alloca_scope,
    }

    /// Ends an [`AllocaScopeOp`] with its results.
    pub struct AllocaScopeReturnOp("memref.alloca_scope.return") {
        operand[variadic] results: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["memref.alloca_scope"],
        format: "attr-dict ($results^ `:` type($results))?",
    }
}

fn check_allocation(op: Op<'_, '_>, memref: Value<'_, '_>, sizes: usize) -> Checked {
    let ty = Ranked::declared(memref);
    check_dynamic_sizes(op, ty, sizes)?;
    let given = op.num_operands() - sizes;
    let needed = ty.layout_symbols().unwrap_or(given);
    require!(
        op,
        given == needed,
        "symbol operand count does not equal memref symbol count: expected {needed}, got {given}"
    );
    Ok(())
}

fn verify_alloca(op: Op<'_, '_>) -> Checked {
    // A pass does not see what holds the operation that it runs on.
    let hides_parent = |outer: Op| outer.parent_op().is_none() && outer.parent_name().is_some();
    require!(
        op,
        op.ancestors()
            .any(|outer| outer.might_have_trait(Traits::ALLOCATION_SCOPE) || hides_parent(outer)),
        "requires an ancestor op with AutomaticAllocationScope trait, such as a function"
    );
    let view = AllocaOp::wrap(op);
    check_allocation(op, view.memref(), view.dynamic_sizes().len())
}

fn verify_realloc(op: Op<'_, '_>) -> Checked {
    let view = ReallocOp::wrap(op);
    let (source, result) = (view.source().ty(), view.result().ty());
    check_identity_layouts(op, source, result)?;
    check_same_space(op, source, result)?;
    check_same_element(op, source, result)?;
    check_dynamic_sizes(op, Ranked::declared(view.result()), op.num_operands() - 1)
}

/// `('->' types)? region`
fn parse_scope<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Checked {
    parser.optional_arrow_type_list(&mut op.result_types)?;
    let body = parser.region(&[])?;
    op.regions.push(body);
    ensure_terminator(parser.module_mut(), body, AllocaScopeReturnOp::NAME, op.location)?;
    parser.optional_attribute_dictionary(&mut op.attributes)
}

fn print_scope<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    printer.text(" ");
    print_results(printer, op);
    printer.text(" ");
    print_body(printer, AllocaScopeOp::wrap(op).body());
    printer.attribute_dictionary(op.attributes(), &[]);
}
