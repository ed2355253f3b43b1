//! Inputs on which a quadratic or recursive pass would never finish. The benchmark has larger ones.

use std::fmt::Write;

use dialect_registry::*;

use crate::support::*;

const SIZE: usize = 20_000;

fn function(
    piece: impl Fn(&mut String, usize) -> std::fmt::Result,
    before: &str,
    end: &str,
) -> String {
    let mut text = format!("func.func @f(%v0: i32, %c: i1, %m: memref<i32>) -> i32 {{\n{before}\n");
    (0..SIZE).for_each(|index| piece(&mut text, index).unwrap());
    format!("{text}{end}\nreturn %v{SIZE} : i32 }}")
}

#[test]
fn a_chain_through_blocks_written_backwards_folds_in_one_sweep() {
    let block = |text: &mut String, index: usize| {
        let (this, next) = (SIZE - 1 - index, SIZE - index);
        writeln!(text, "^b{this}: %z{this} = arith.constant 0 : i32")?;
        writeln!(text, "%v{next} = arith.addi %v{this}, %z{this} : i32\ncf.br ^b{next}")
    };
    let text = function(block, "cf.br ^b0", &format!("^b{SIZE}:"));
    assert_eq!(after("cse", &text).matches("arith.constant").count(), 1);
    let folded = after("canonicalize{max-iterations=1}", &text);
    assert!(!folded.contains("arith.") && folded.contains("return %arg0"));
}

#[test]
fn many_operations_that_differ_only_in_their_regions_stay_apart() {
    let choice = |text: &mut String, index: usize| {
        let next = index + 1;
        writeln!(text, "%x{index} = memref.load %m[] : memref<i32>")?;
        writeln!(
            text,
            "%v{next} = scf.if %c -> i32 {{ scf.yield %v{index} : i32 }} else {{ scf.yield \
             %x{index} : i32 }}"
        )
    };
    let text = after("cse", &function(choice, "", ""));
    assert_eq!((text.matches("scf.if").count(), text.matches("memref.load").count()), (SIZE, 1));
}

#[test]
fn regions_at_the_nesting_limit_fit_on_a_small_stack() {
    let level = |n| format!("%c{n} = \"my.test\"() : () -> i1  scf.if %c{n} {{\n");
    let (open, close) = ((0..250).map(level).collect::<String>(), "}\n".repeat(250));
    let text = format!("func.func @f(%c: i1) {{ {open} cf.assert %c, \"deep\" {close} return }}");
    assert_eq!(after("func.func(cse,canonicalize)", &text).matches("scf.if").count(), 250);
}

#[test]
fn a_pass_can_start_a_pipeline_on_each_of_many_functions() {
    let context = context_on(&standard(), 0);
    let mut module = functions(&context, 30_000);
    let looks = Counter::default();
    let mut inner = Pipeline::new("func.func");
    let counter = looks.clone();
    let look = pass_fn("look", move |module, run| {
        if number(module) == 7 {
            let has = |name| {
                run.symbols().unwrap().get(StringAttr::new(module.context(), name)).is_some()
            };
            assert!(has("f0") && has("f7") && has("f29999") && !has("f30000"));
            counter.bump();
        }
        Ok(())
    });
    inner.add(look).unwrap();
    let each = pass_fn("each", move |module, run| {
        let functions: Vec<_> = module.root().children().map(Op::id).collect();
        functions.into_iter().try_for_each(|function| run.run_pipeline(&inner, module, function))
    });
    just(each).run(&mut module).unwrap();
    assert_eq!(looks.get(), 1);
}

#[test]
fn every_custom_form_fits_on_a_small_stack_at_the_nesting_limit() {
    let depth = MAX_REGION_DEPTH - 3;
    for (open, close) in [
        ("scf.for %i# = %n to %m step %n {", "}"),
        ("scf.parallel (%i#) = (%n) to (%m) step (%n) {", "}"),
        ("scf.forall (%i#) in (%n) {", "}"),
        ("scf.while : () -> () { scf.condition(%c) } do {", "scf.yield }"),
        ("scf.index_switch %n case 0 {", "scf.yield } default {}"),
        ("scf.execute_region {", "scf.yield }"),
        ("memref.alloca_scope {", "}"),
    ] {
        let opening: String =
            (0..depth).map(|level| open.replace('#', &level.to_string())).collect();
        let body = format!("{opening} \"my.op\"() : () -> i1 {}", close.repeat(depth));
        let text = format!("func.func @f(%n: index, %m: index, %c: i1) {{ {body} return }}");
        for pipeline in ["cse,canonicalize", "convert-scf-to-cf"] {
            assert!(after(pipeline, &text).contains("my.op"), "{open}");
        }
    }
}

#[test]
fn a_built_nest_far_past_the_limit_overflows_no_pass() {
    for name in ["cse", "canonicalize", "convert-scf-to-cf", "any(cse)"] {
        let context = context_on(&standard(), 2);
        let mut module = functions(&context, 1);
        let mut block = module.root().children().next().unwrap().body().unwrap().id();
        for _ in 0..1000 {
            let mut builder =
                module.builder(InsertPoint::Start(block), Location::unknown(&context));
            let region = builder.create_region();
            builder.add(&builder.state("scf.execute_region").with_regions(&[region])).unwrap();
            block = builder.start_block(BlockPoint::End(region), &[]).unwrap();
            builder.build("scf.yield", &[], &[]).unwrap();
        }
        assert!(
            llvm::translate_to_llvm_ir(module.root())
                .unwrap_err()
                .message()
                .contains("limit of 256")
        );
        let manager = PassManager::parse(&format!("builtin.module({name})"), &bundled()).unwrap();
        // A pass may also flatten the nest, or erase it as dead.
        match manager.run(&mut module) {
            Ok(()) => module.verify().unwrap(),
            Err(error) => assert!(error.message().contains("limit of 256"), "{name}: {error}"),
        }
    }
}
