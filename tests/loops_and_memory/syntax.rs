use std::collections::BTreeSet;

use dialect_registry::{PrintOptions, parse_module};

use crate::{body_of, context, function, samples};

#[test]
fn the_samples_have_every_operation() {
    let context = context();
    let mut used = BTreeSet::new();
    for sample in samples() {
        used.extend(
            parse_module(&context, sample).unwrap().root().walk().map(|op| op.name().as_str()),
        );
    }
    for (namespace, count) in [("scf", 12), ("memref", 32)] {
        let operations = context.load_by_name(namespace).unwrap().operations().unwrap();
        assert_eq!(operations.len(), count);
        operations
            .iter()
            .for_each(|name| assert!(used.contains(name.as_str()), "{}", name.as_str()));
    }
}

#[test]
fn both_forms_read_back() {
    let context = context();
    for sample in samples() {
        let module = parse_module(&context, sample).unwrap();
        let custom = module.root().to_string();
        assert!(!custom.contains("\"scf.") && !custom.contains("\"memref."), "{custom}");
        for text in [
            &custom,
            &module.root().to_text(&PrintOptions { generic: true, ..PrintOptions::default() }),
        ] {
            assert_eq!(parse_module(&context, text.as_str()).unwrap().root().to_string(), custom);
        }
    }
}

#[track_caller]
fn prints_as(arguments: &str, body: &str, expected: &[&str]) {
    assert_eq!(
        body_of(&parse_module(&context(), function(arguments, body).as_str()).unwrap()),
        expected
    );
}

#[test]
fn a_loop_shows_its_type_unless_that_is_index() {
    prints_as(
        "%n: index",
        "scf.for %i = %n to %n step %n { scf.yield }",
        &["scf.for %arg1 = %arg0 to %arg0 step %arg0 {", "}"],
    );
    prints_as(
        "%n: i8",
        "scf.for %i = %n to %n step %n : i8 {} {unsignedCmp}",
        &["scf.for unsigned %arg1 = %arg0 to %arg0 step %arg0  : i8 {", "}"],
    );
}

#[test]
fn a_forall_from_a_constant_zero_in_steps_of_one_is_shortened() {
    prints_as(
        "%n: index",
        "%zero = arith.constant 0 : index  scf.forall (%i) = (%zero) to (%n) step (1) {}",
        &["%c0 = arith.constant 0 : index", "scf.forall (%arg1) in (%arg0) {", "}"],
    );
}

#[test]
fn the_updates_of_a_forall_are_never_left_out() {
    prints_as(
        "",
        r#"scf.forall (%i) in (2) { scf.forall.in_parallel { "t.update"() : () -> () } }"#,
        &[
            "scf.forall (%arg0) in (2) {",
            "scf.forall.in_parallel {",
            r#""t.update"() : () -> ()"#,
            "}",
            "}",
        ],
    );
}

#[test]
fn results_are_named_for_what_they_are() {
    prints_as(
        "",
        "%m = memref.alloc() : memref<2x2xi8>
         %r:6 = memref.extract_strided_metadata %m : memref<2x2xi8> -> memref<i8>, index, index, index, index, index",
        &[
            "%alloc = memref.alloc() : memref<2x2xi8>",
            "%base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %alloc \
             : memref<2x2xi8> -> memref<i8>, index, index, index, index, index",
        ],
    );
}

#[test]
fn attributes_of_prefetches_and_transfers_read_back() {
    let lines = [
        "memref.prefetch %arg0[], write, locality<2>, instr {tag} : memref<i8>",
        "memref.dma_start %arg0[], %arg0[], %arg1, %arg0[] {tag} : memref<i8>, memref<i8>, \
         memref<i8>",
    ];
    prints_as("%arg0: memref<i8>, %arg1: index", &lines.join("\n"), &lines);
}

#[test]
fn segment_sizes_that_are_left_out_are_zero() {
    let context = crate::context();
    let module =
        dialect_registry::parse_module(&context, r#""memref.alloc"() : () -> memref<f32>"#)
            .unwrap();
    let sizes = module.root().children().next().unwrap().property("operandSegmentSizes").unwrap();
    assert_eq!(sizes.to_string(), "array<i32: 0, 0>");
}

#[test]
fn an_implicit_terminator_is_printed_if_it_has_attributes() {
    for body in [
        "scf.if %c { scf.yield {my.note} }",
        "scf.if %c {} else { scf.yield {my.note} }",
        "scf.for %i = %n to %n step %n { scf.yield {my.note} }",
        "scf.forall (%i) in (4) { scf.forall.in_parallel {} {my.note} }",
        "memref.alloca_scope { memref.alloca_scope.return {my.note} }",
    ] {
        let printed =
            parse_module(&context(), &function("%c: i1, %n: index", body)).unwrap().to_string();
        assert!(
            parse_module(&context(), &printed).unwrap().to_string().contains("{my.note}"),
            "{printed}"
        );
    }
}
