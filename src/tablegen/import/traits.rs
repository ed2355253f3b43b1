//! What the traits of an operation say about its structure, its effects and its types.

use super::cpp::{between, simplified};
use super::records::Record;
use crate::tablegen::rules::{Rule, Tie, Transform};
use crate::tablegen::schema::{Arity, Effect, Operation, Part, Role, Trait};

/// Gives `operation`, which has its parts, all that follows from the traits of `record`.
pub(super) fn add(record: Record<'_>, operation: &mut Operation) -> Result<(), String> {
    let traits = flattened(record);
    // A dialect may have a trait of its own with the name of one of MLIR's.
    let is_common =
        |it: &Record| matches!(&*simplified(it.text("cppNamespace")), "OpTrait" | "mlir" | "");
    let names: Vec<_> =
        traits.iter().copied().filter(is_common).map(|it| simplified(it.text("trait"))).collect();
    let has = |name: &str| names.iter().any(|other| other.trim_start_matches("OpTrait::") == name);

    for name in &names {
        operation.traits.extend(structural(name, &operation.parts));
        if let Some(class) = between(name, "SingleBlockImplicitTerminator<", ">::Impl") {
            operation.terminator = Some(class.to_owned());
        }
        if let Some(classes) = between(name, "HasParent<", ">::Impl") {
            operation.parents = classes.split(',').map(str::to_owned).collect();
        }
    }
    operation.traits.sort();
    operation.traits.dedup();
    operation.rules =
        traits.iter().filter_map(|&it| rule(it, is_common(&it), &operation.parts)).collect();
    operation.effects = effects(record, &traits, has("HasRecursiveMemoryEffects"));

    if has("RegionKindInterface::Trait") && !has("HasOnlyGraphRegion") {
        return Err("regions whose kind only C++ knows".to_owned());
    }
    let is_divided = |role: fn(Role) -> bool, ways: [&str; 2]| {
        let flexible =
            operation.parts.iter().filter(|it| role(it.role) && it.arity != Arity::Single);
        flexible.count() < 2 || ways.into_iter().any(has)
    };
    let is_known = is_divided(
        |it| matches!(it, Role::Operand(_)),
        ["AttrSizedOperandSegments", "SameVariadicOperandSize"],
    ) && is_divided(
        |it| matches!(it, Role::Result(_)),
        ["AttrSizedResultSegments", "SameVariadicResultSize"],
    );
    if is_known { Ok(()) } else { Err("variadic parts that only C++ tells apart".to_owned()) }
}

/// The traits, with those in lists and those that interfaces bring.
pub(super) fn flattened(operation: Record<'_>) -> Vec<Record<'_>> {
    let (mut all, mut pending) =
        (Vec::<Record>::new(), Vec::from_iter(operation.records("traits")));
    pending.reverse();
    while let Some(next) = pending.pop() {
        if all.iter().all(|seen| seen.name() != next.name()) {
            all.push(next);
            let inner: Vec<_> =
                next.records("traits").chain(next.records("baseInterfaces")).collect();
            pending.extend(inner.into_iter().rev());
        }
    }
    all
}

fn structural(name: &str, parts: &[Part]) -> Option<Trait> {
    Some(match name {
        "IsTerminator" => Trait::Terminator,
        "IsIsolatedFromAbove" => Trait::Isolated,
        "SymbolOpInterface::Trait" => {
            let is_required = |part: &Part| part.name == "sym_name" && part.arity == Arity::Single;
            if parts.iter().any(is_required) { Trait::Symbol } else { Trait::OptionalSymbol }
        }
        "SymbolTable" => Trait::SymbolTable,
        "NoTerminator" => Trait::NoTerminator,
        "SingleBlock" => Trait::SingleBlock,
        "HasOnlyGraphRegion" => Trait::GraphRegions,
        "NoRegionArguments" => Trait::NoRegionArguments,
        "IsCommutative" => Trait::Commutative,
        "ConstantLike" => Trait::ConstantLike,
        "AutomaticAllocationScope" => Trait::AllocationScope,
        "AlwaysSpeculatableImplTrait" => Trait::Speculatable,
        "RecursivelySpeculatableImplTrait" => Trait::RecursivelySpeculatable,
        "ParallelCombiningOpInterface::Trait" => Trait::ParallelCombining,
        "AttrSizedOperandSegments" => Trait::OperandSegments,
        "AttrSizedResultSegments" => Trait::ResultSegments,
        "OpAsmOpInterface::Trait" => Trait::CppNames,
        _ => return None,
    })
}

/// `None` unless the records list them all.
fn effects(
    operation: Record<'_>,
    traits: &[Record<'_>],
    is_recursive: bool,
) -> Option<Vec<Effect>> {
    let about_memory = |it: &&Record| it.text("trait").starts_with("MemoryEffectOpInterface");
    let (lists, in_cpp): (Vec<Record>, Vec<_>) =
        traits.iter().filter(about_memory).partition(|it| it.is_a("MemoryEffects"));
    let decorators = |field| {
        operation
            .arguments(field)
            .filter_map(|it| it.record)
            .flat_map(|it| it.records("decorators"))
    };
    let on_results: Vec<_> = decorators("results").filter(|it| it.is_a("MemoryEffect")).collect();
    let others = lists.iter().flat_map(|it| it.records("effects")).chain(decorators("arguments"));
    let others: Vec<_> = others.filter(|it| it.is_a("MemoryEffect")).collect();
    if !in_cpp.is_empty()
        || lists.is_empty() && !is_recursive && on_results.is_empty() && others.is_empty()
    {
        return None;
    }
    let effect = |record: &Record, is_on_result| match record.text("effect").rsplit("::").next() {
        Some("Read") => Effect::Read,
        Some("Free") => Effect::Free,
        // Allocating anything else can be observed.
        Some("Allocate") if is_on_result => Effect::Allocate,
        _ => Effect::Write,
    };
    let mut all: Vec<_> = on_results
        .iter()
        .map(|it| effect(it, true))
        .chain(others.iter().map(|it| effect(it, false)))
        .collect();
    all.extend(is_recursive.then_some(Effect::Recursive));
    all.sort();
    all.dedup();
    Some(all)
}

fn rule(record: Record<'_>, is_common: bool, parts: &[Part]) -> Option<Rule> {
    let find = |name: &str| parts.iter().position(|part| part.name == name);
    let summary = record.text("summary").to_owned();
    if record.is_a("TypesMatchWith") {
        let condition = simplified(record.record("predicate")?.text("predExpr"));
        let is_checked =
            condition.contains("std::equal_to<>()(") || condition.starts_with("equal(");
        let tie = transform(&simplified(record.text("transformer")));
        let tie = tie.map_or(Tie::DerivedInCpp, |by| Tie::Derived { by, is_checked });
        return Some(Rule {
            tie,
            parts: vec![find(record.text("lhs"))?, find(record.text("rhs"))?],
            summary,
        });
    }
    let named = [
        ("AllTypesMatch", Tie::Equal),
        ("AllElementTypesMatch", Tie::SameElement),
        ("AllShapesMatch", Tie::CompatibleShape),
        ("AllRanksMatch", Tie::SameRank),
    ];
    if let Some((_, tie)) = named.into_iter().find(|(class, _)| record.is_a(class)) {
        return Some(Rule {
            tie,
            parts: record.texts("values").map(find).collect::<Option<_>>()?,
            summary,
        });
    }
    let (tie, has_results, what) = match Some(record.text("trait")).filter(|_| is_common)? {
        "SameOperandsAndResultType" => (Tie::Compatible, true, "type"),
        "SameTypeOperands" => (Tie::Equal, false, "type"),
        "SameOperandsAndResultElementType" => (Tie::SameElement, true, "element type"),
        "SameOperandsElementType" => (Tie::SameElement, false, "element type"),
        "SameOperandsAndResultShape" => (Tie::CompatibleShape, true, "shape"),
        "SameOperandsShape" => (Tie::CompatibleShape, false, "shape"),
        "SameOperandsAndResultRank" => (Tie::SameRank, true, "rank"),
        _ => return None,
    };
    let is_tied = |&index: &usize| match parts[index].role {
        Role::Operand(_) => true,
        role => has_results && matches!(role, Role::Result(_)),
    };
    let whose = if has_results { "operands and results" } else { "operands" };
    Some(Rule {
        tie,
        parts: (0..parts.len()).filter(is_tied).collect(),
        summary: format!("all {whose} have the same {what}"),
    })
}

fn transform(code: &str) -> Option<Transform> {
    Some(match code {
        "$_self" => Transform::Same,
        "$_self.getElementType()" => Transform::Element,
        "getElementTypeOrSelf($_self)" => Transform::ElementOrSelf,
        "getI1SameShape($_self)" | "$_self.clone(IntegerType::get($_self.getContext(),1))" => {
            Transform::Booleans
        }
        "SmallVector<Type,2>($_self.getNumElements(),$_self.getElementType())"
        | "SmallVector<Type>($_self.getNumElements(),$_self.getElementType())" => {
            Transform::EachElement
        }
        "$_self.getInputs()" => Transform::Inputs,
        "$_self.getResults()" => Transform::Results,
        _ => return None,
    })
}
