use dialect_registry::ir::DominatorTree;
use dialect_registry::*;

use crate::toy::{self, Toy, find, parse};

/// Expands `NAME(OPERANDS)` and so on to the generic form: `$` stands for `: () -> ()`.
fn errors(text: &str) -> Vec<String> {
    let context = toy::context();
    let errors = parse(&context, &text.replace('$', ": () -> ()")).root().verify_all();
    errors
        .iter()
        .map(|error| format!("{}: {}", error.position().unwrap().line, error.message()))
        .collect()
}

fn function(body: &str) -> String {
    format!("\"toy.func\"() ({{ {body} }}) {{sym_name = \"f\"}} $")
}

#[track_caller]
fn assert_valid(text: &str) {
    assert_eq!(errors(text), [""; 0]);
}

#[track_caller]
fn assert_invalid(text: &str, phrase: &str) {
    let errors = errors(text);
    assert!(errors.len() == 1 && errors[0].contains(phrase), "{errors:?}");
}

#[test]
fn blocks_end_in_exactly_one_terminator() {
    assert_valid(&function(r#""toy.end"() $"#));
    assert_invalid(&function("^b:"), "empty block: expect at least a terminator");
    assert_invalid(&function(r#""toy.op"() $"#), "block with no terminator");
    assert_invalid(
        &function(r#""toy.end"() $ "toy.end"() $"#),
        "must be the last operation in the parent block",
    );
    assert_invalid(
        &function(r#""x.br"()[^b] $ "toy.end"() $ ^b: "toy.end"() $"#),
        "must terminate its parent block",
    );
    assert_invalid(
        &function(r#"^b: "toy.end"()[^b] $"#),
        "entry block of region may not have predecessors",
    );
    assert_invalid(r#""toy.scope"() ({ ^a: ^b: }) $"#, "expects region #0 to have 0 or 1 blocks");
}

#[test]
fn nothing_is_refused_on_account_of_an_opaque_operation() {
    assert_valid(&function(r#""x.may_terminate"() $"#));
    assert_valid(r#""x.may_need_none"() ({ "toy.op"() $ }, { ^b: }) $"#);
    assert_valid(r#""x.may_be_graph"() ({ %a = "toy.op"(%a) : (i1) -> i1 }) $"#);
    assert_valid(&format!(
        r#""x.may_be_table"() ({{ {} "toy.call"() {{callee = @g}} $ }}) $"#,
        function("")
    ));
}

#[test]
fn definitions_dominate_their_uses() {
    let (define, user) = (r#"%a = "toy.op"() : () -> i1"#, r#""toy.end"(%a) : (i1) -> ()"#);
    let diamond = |top, side| {
        function(&format!(r#"{top} "toy.end"()[^l, ^j] $ ^l: {side} "toy.end"()[^j] $ ^j: {user}"#))
    };
    assert_valid(&diamond(define, ""));
    assert_invalid(&diamond("", define), "operand #0 does not dominate this use");
    assert_invalid(
        &function(&format!(r#""toy.scope"() ({{ {user} }}) $ {define} "toy.end"() $"#)),
        "does not dominate",
    );
    assert_invalid(
        &function(&format!(r#"%a = "toy.scope"() ({{ {user} }}) : () -> i1 "toy.end"() $"#)),
        "does not dominate",
    );
    assert_valid(&function(&format!(
        r#""toy.end"() $ ^dead: {user} ^later: {define} "toy.end"() $"#
    )));
}

#[test]
fn isolated_operations_use_nothing_from_outside() {
    let text = r#"%a = "toy.op"() : () -> i1  "toy.island"() ({ "toy.scope"() ({ "toy.op"(%a) : (i1) -> () }) $ }) $"#;
    assert_invalid(text, "'toy.op' op using value defined outside the region");
}

#[test]
fn a_nested_operation_is_verified_against_its_surroundings() {
    let context = toy::context();
    let body =
        r#"%a = "x.a"() : () -> i1  "toy.scope"() ({ "toy.op"(%a) : (i1) -> () }) $ "toy.end"() $"#;
    let mut module = parse(&context, &function(body).replace('$', ": () -> ()"));
    let (definition, scope) = (find(&module, "x.a"), find(&module, "toy.scope"));
    module.op(scope).unwrap().verify().unwrap();
    module.insert(InsertPoint::After(scope), definition).unwrap();
    let error = module.op(scope).unwrap().verify().unwrap_err();
    assert_eq!(error.notes()[0].message(), "operand defined here (op in a parent region)");
    module.detach(definition).unwrap();
    assert!(module.verify().unwrap_err().message().contains("operand is unlinked"));
}

#[test]
fn symbols_are_unique_and_references_resolve() {
    assert_valid(r#""toy.call"() {callee = @m::@n} $ module @m { module @n {} }"#);
    assert_invalid(
        &function(r#""toy.call"() {callee = @g} $ "toy.end"() $"#),
        "'toy.call' op has no callee",
    );
    assert_invalid(r#"module @m { "toy.call"() {callee = @m} $ } module {}"#, "has no callee");
    assert_invalid("module @m {}\nmodule @m {}", "2: redefinition of symbol named 'm'");
    assert_invalid(r#""toy.func"() ({}) $"#, "requires string attribute 'sym_name'");
    assert_invalid(
        r#"module @m attributes {sym_visibility = "x"} {}"#,
        "visibility expected to be one of",
    );
    assert_invalid(
        r#""toy.scope"() ({ module @m {} }) $"#,
        "symbol's parent must have the SymbolTable trait",
    );
}

#[test]
fn the_builtin_operations_keep_their_rules() {
    assert_invalid("module attributes {plain} {}", "dialect-prefixed names, found: 'plain'");
    assert_invalid(r#""builtin.module"() ({ ^b(%a: i1): }) $"#, "region should have no arguments");
    assert_invalid(r#""builtin.module"() ({}) $"#, "region with 1 blocks");
    assert_invalid(r#""builtin.unrealized_conversion_cast"() $"#, "expected at least one result");
}

#[test]
fn errors_of_isolated_operations_come_in_source_order() {
    let line = |number| {
        if number % 100 == 0 {
            "module { module attributes {bad} {} }\n"
        } else {
            "module { module {} }\n"
        }
    };
    let lines: Vec<_> = errors(&(1..=2000).map(line).collect::<String>())
        .iter()
        .map(|error| error.split(':').next().unwrap().parse::<u32>().unwrap())
        .collect();
    assert!(lines.into_iter().eq((100..=2000).step_by(100)));
}

trait Sink: Send + Sync {}

interface!(
    dyn Sink,
    verifier = OpVerifier(|op| if op.num_results() == 0 {
        Ok(())
    } else {
        Err(op.error("is a sink, so it has no results"))
    })
);

#[test]
fn an_interface_attached_from_outside_is_verified() {
    struct Model;
    impl Sink for Model {}
    let context = toy::context();
    let module = parse(&context, r#"%a = "toy.op"() : () -> i1"#);
    module.verify().unwrap();

    let registry = toy::registry();
    registry.add_extension(Extension::new(|stage: &mut Stage, _: &Toy| {
        stage.operation("toy.op").attach::<dyn Sink>(Model);
        Ok(())
    }));
    context.append_registry(&registry).unwrap();
    assert_eq!(
        module.verify().unwrap_err().to_string(),
        "test:1:6: error: 'toy.op' op is a sink, so it has no results"
    );
    assert!(
        context
            .operation_name("toy.op")
            .models()
            .unwrap()
            .iter()
            .any(|model| model.interface_name() == "Sink")
    );
}

#[test]
fn dominators_agree_with_their_definition_on_random_graphs() {
    let context = toy::context();
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.usize(1..14);
        let edges: Vec<Vec<usize>> =
            (0..count).map(|_| (0..rng.usize(..4)).map(|_| rng.usize(..count)).collect()).collect();
        let reached_without = |removed| {
            let (mut seen, mut pending) = (vec![false; count], vec![0]);
            while let Some(block) = pending.pop() {
                if block != removed && !std::mem::replace(&mut seen[block], true) {
                    pending.extend(&edges[block]);
                }
            }
            seen
        };

        let mut module = Module::without_root(&context);
        let (region, location) = (module.create_region(), Location::unknown(&context));
        let ids: Vec<_> = (0..count)
            .map(|_| module.add_block(BlockPoint::End(region), &[], location).unwrap())
            .collect();
        for (&block, targets) in ids.iter().zip(&edges) {
            let mut builder = module.builder(InsertPoint::End(block), location);
            let targets: Vec<_> = targets.iter().map(|&target| ids[target]).collect();
            builder.add(&builder.state("toy.end").with_successors(&targets)).unwrap();
        }
        let region = module.region(region).unwrap();
        let (tree, blocks) = (DominatorTree::new(region), region.blocks().collect::<Vec<_>>());
        for (earlier, &block) in blocks.iter().enumerate() {
            let dominated = blocks.iter().map(|&later| tree.dominates(block, later));
            assert!(
                dominated.eq(reached_without(earlier).into_iter().map(|reached| !reached)),
                "seed {seed}"
            );
        }
        let mut path = Vec::new();
        for (block, depth) in tree.pre_order() {
            path.truncate(depth);
            assert_eq!(tree.immediate_dominator(block), path.last().copied());
            path.push(block);
        }
    }
}
