//! The definitions of the operations.

use super::{parse, patterns, print, verify};
use crate::define::*;
use crate::dialects::shared::region_flow::check_exits;
use crate::{Attribute, AttributeKind, Effects, Traits, TypeKind};

const RANKED_TENSOR: TypeConstraint =
    TypeConstraint::new("ranked tensor of any type values", |ty| {
        matches!(ty.kind(), TypeKind::Tensor { .. })
    });

const SWITCH_CASES: Directive =
    Directive { name: "SwitchCases", parse: parse::cases, print: print::cases };

const LOOP: Traits = Traits::SINGLE_BLOCK.union(Traits::ALLOCATION_SCOPE);

attribute_kind! {
    /// How the dimensions of a [`ForallOp`] map to a device. The dialect of the device defines the
    /// elements.
    pub struct DeviceMapping("Device Mapping array attribute"): attr::Array, |elements| {
        elements.iter().all(|it| matches!(it.kind(), AttributeKind::Opaque { .. } | AttributeKind::Dialect { .. }))
    };
}

operations! {
    /// Runs its body for each value from the lower bound up to, and not including, the upper. The
    /// body gets that value and the loop-carried ones, and yields the next of those.
    pub struct ForOp("scf.for") {
        operand lower_bound as "lowerBound": SIGNLESS_INTEGER_OR_INDEX;
        operand upper_bound as "upperBound": SIGNLESS_INTEGER_OR_INDEX;
        operand step: SIGNLESS_INTEGER_OR_INDEX;
        operand[variadic] init_args as "initArgs": ANY;
        flag is_unsigned as "unsignedCmp";
        result[variadic] results: ANY;
        region region: SINGLE_BLOCK;
    } with {
        traits: LOOP,
        effects: Effects::RECURSIVE,
        types: &[Same(&["lowerBound", "upperBound", "step"])],
        implicit_terminator: "scf.yield",
        parse: parse::for_loop,
        print: print::for_loop,
        verify: verify::for_loop,
        verify_regions: verify::for_loop_body,
        patterns: patterns::for_loop,
    }

    /// Runs one of two regions, and has the results that it yields.
    pub struct IfOp("scf.if") {
        operand condition: I1;
        result[variadic] results: ANY;
        region then_region as "thenRegion": SINGLE_BLOCK;
        region else_region as "elseRegion": AT_MOST_ONE_BLOCK;
    } with {
        traits: Traits::SINGLE_BLOCK | Traits::NO_REGION_ARGUMENTS,
        effects: Effects::RECURSIVE,
        implicit_terminator: "scf.yield",
        parse: parse::conditional,
        print: print::conditional,
        verify: verify::conditional,
        verify_regions: |op| check_exits(op, "scf.yield"),
        patterns: patterns::conditional,
    }

    /// Runs `before`, and for as long as its [condition](ConditionOp) holds, `after` and `before`
    /// again.
    pub struct WhileOp("scf.while") {
        operand[variadic] inits: ANY;
        result[variadic] results: ANY;
        region before: SINGLE_BLOCK;
        region after: SINGLE_BLOCK;
    } with {
        traits: Traits::SINGLE_BLOCK,
        effects: Effects::RECURSIVE,
        parse: parse::while_loop,
        print: print::while_loop,
        verify: verify::while_loop,
        verify_regions: verify::while_loop_edges,
        patterns: patterns::while_loop,
    }

    /// Ends the first region of a [`WhileOp`]. The values go to the second if the condition holds,
    /// and are the results otherwise.
    pub struct ConditionOp("scf.condition") {
        operand condition: I1;
        operand[variadic] args: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["scf.while"],
        format: "`(` $condition `)` attr-dict ($args^ `:` type($args))?",
    }

    /// Runs the region of the case that equals its operand, or else the default one.
    pub struct IndexSwitchOp("scf.index_switch") {
        operand arg: INDEX;
        attribute cases: attr::DenseI64Array;
        result[variadic] results: ANY;
        region default_region as "defaultRegion": SINGLE_BLOCK;
        region[variadic] case_regions as "caseRegions": SINGLE_BLOCK;
    } with {
        traits: Traits::SINGLE_BLOCK,
        effects: Effects::RECURSIVE,
        implicit_terminator: "scf.yield",
        format: "$arg attr-dict (`->` type($results)^)? custom<SwitchCases>($cases, $caseRegions) `\\n` \
                 `` `default` $defaultRegion",
        directives: &[SWITCH_CASES],
        verify: verify::switch,
        verify_regions: |op| check_exits(op, "scf.yield"),
        patterns: patterns::switch,
    }

    /// Runs its region once. The region may have many blocks, where only one is allowed around it.
    pub struct ExecuteRegionOp("scf.execute_region") {
        flag no_inline;
        result[variadic] results: ANY;
        region region: ANY_REGION;
    } with {
        effects: Effects::RECURSIVE,
        parse: parse::execute_region,
        print: print::execute_region,
        verify: verify::execute_region,
        verify_regions: |op| check_exits(op, "scf.yield"),
        patterns: patterns::execute_region,
    }

    /// Ends a region, and hands values to the operation that owns it.
    pub struct YieldOp("scf.yield") {
        operand[variadic] results: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"],
        format: "attr-dict ($results^ `:` type($results))?",
    }

    /// A nest of loops whose iterations may run in any order. Its results are
    /// [reductions](ReduceOp).
    pub struct ParallelOp("scf.parallel") {
        operand[variadic] lower_bounds as "lowerBound": INDEX;
        operand[variadic] upper_bounds as "upperBound": INDEX;
        operand[variadic] steps as "step": INDEX;
        operand[variadic] init_values as "initVals": ANY;
        result[variadic] results: ANY;
        region region: SINGLE_BLOCK;
    } with {
        traits: LOOP,
        effects: Effects::RECURSIVE,
        implicit_terminator: "scf.reduce",
        parse: parse::parallel,
        print: print::parallel,
        verify: verify::parallel,
        patterns: patterns::parallel,
    }

    /// Ends the body of a [`ParallelOp`]. Each operand has a region that combines two of its kind.
    pub struct ReduceOp("scf.reduce") {
        operand[variadic] values as "operands": ANY;
        region[variadic] reductions: SINGLE_BLOCK;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::RECURSIVE,
        parents: &["scf.parallel"],
        format: "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
        verify_regions: verify::reductions,
    }

    /// Ends a region of a [`ReduceOp`] with the combined value.
    pub struct ReduceReturnOp("scf.reduce.return") {
        operand result: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["scf.reduce"],
        format: "$result attr-dict `:` type($result)",
        verify: verify::reduce_return,
    }

    /// Runs its body once for each point of a grid, on as many threads. They fill in shared
    /// tensors, which are its results.
    pub struct ForallOp("scf.forall") {
        operand[variadic] dynamic_lower_bounds as "dynamicLowerBound": INDEX;
        operand[variadic] dynamic_upper_bounds as "dynamicUpperBound": INDEX;
        operand[variadic] dynamic_steps as "dynamicStep": INDEX;
        attribute static_lower_bounds as "staticLowerBound": attr::DenseI64Array;
        attribute static_upper_bounds as "staticUpperBound": attr::DenseI64Array;
        attribute static_steps as "staticStep": attr::DenseI64Array;
        operand[variadic] outputs: RANKED_TENSOR;
        attribute[optional] mapping: DeviceMapping;
        result[variadic] results: ANY;
        region region: SINGLE_BLOCK;
    } with {
        traits: LOOP,
        effects: Effects::RECURSIVE,
        implicit_terminator: "scf.forall.in_parallel",
        parse: parse::forall,
        print: print::forall,
        verify: verify::forall,
        patterns: patterns::forall,
    }

    /// Ends the body of a [`ForallOp`], and holds the updates of the shared tensors.
    pub struct InParallelOp("scf.forall.in_parallel") {
        region region: SINGLE_BLOCK;
    } with {
        traits: Traits::TERMINATOR | Traits::SINGLE_BLOCK | Traits::NO_TERMINATOR | Traits::GRAPH_REGIONS,
        effects: Effects::NONE,
        parents: &["scf.forall"],
        parse: parse::in_parallel,
        print: print::in_parallel,
        verify_regions: verify::in_parallel,
    }
}

impl<'a, 'c> ForallOp<'a, 'c> {
    /// The constants and the values of its lower bounds, upper bounds and steps.
    pub(crate) fn bounds(self) -> [(Attribute<'c>, Values<'a, 'c>); 3] {
        [
            (self.static_lower_bounds(), self.dynamic_lower_bounds()),
            (self.static_upper_bounds(), self.dynamic_upper_bounds()),
            (self.static_steps(), self.dynamic_steps()),
        ]
    }
}
