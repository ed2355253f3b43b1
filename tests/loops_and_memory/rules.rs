use dialect_registry::parse_module;

use crate::{context, function, samples};

const ARGUMENTS: &str =
    "%i: index, %c: i1, %n: i32, %x: f32, %m: memref<4x8xf32>, %v: memref<?xf32>";

fn verdict(text: &str) -> Result<(), String> {
    parse_module(&context(), text).map(drop).map_err(|error| error.to_string())
}

/// Each line is a body, `=>`, and part of the message that refuses it.
#[track_caller]
fn refuses(cases: &str) {
    for case in cases.lines().filter(|line| !line.trim().is_empty()) {
        let (body, message) = case.split_once(" => ").unwrap();
        let error = verdict(&function(ARGUMENTS, body)).expect_err(body);
        assert!(error.contains(message), "{body}\n{error}");
    }
}

/// What becomes of `operation`, in which `$` stands for an operand of type `source`.
fn on(source: &str, operation: &str, result: &str) -> Result<(), String> {
    verdict(&function(
        &format!("%s: {source}, %i: index"),
        &format!("%r = {operation} {result}").replace('$', source),
    ))
}

#[test]
fn values_must_fit_along_every_edge() {
    refuses(
        "%r = scf.if %c -> i32 { scf.yield %n : i32 } => must have an else block
         %r = scf.if %c -> i32 { scf.yield %n : i32 } else { scf.yield %x : f32 } => type #0 'f32' should match
         scf.if %c { scf.yield %n : i32 } => has 1 operands, but region successor needs 0
         %r = scf.for %j = %i to %i step %i iter_args(%a = %n) -> i32 {} => yielded values: 1 != 0
         %r = scf.for %j = %i to %i step %i iter_args(%a = %n) -> i32 { scf.yield %x : f32 } => 'i32' != 'f32'
         scf.for %j = %x to %x step %x : f32 {} => must be signless integer or index
         scf.while : () -> () { scf.condition(%c) %n : i32 } do { scf.yield } => from Operation scf.condition
         scf.while : () -> () { scf.condition(%c) } do { scf.yield %n : i32 } => scf.yield to Region #0
         scf.while : () -> () { scf.yield } do { scf.yield } => to terminate with 'scf.condition'
         %r = scf.execute_region -> i32 { scf.yield } => region successor needs 1 inputs
         scf.execute_region {} => at least one block
         scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default {} => duplicate case value: 1
         %r = memref.alloca_scope -> i32 {} => region successor needs 1 inputs",
    );
}

#[test]
fn the_largest_index_is_a_case_like_any_other() {
    let switch = |first: i64| {
        let cases = [first, i64::MAX].map(|it| format!("case {it} {{ scf.yield }}")).join(" ");
        verdict(&function(ARGUMENTS, &format!("scf.index_switch %i {cases} default {{}}")))
    };
    assert_eq!(switch(2), Ok(()));
    assert!(switch(i64::MAX).unwrap_err().contains("duplicate case value"));
}

#[test]
fn parallel_loops_must_be_consistent() {
    refuses(
        "%z = arith.constant 0 : index  scf.parallel (%j) = (%i) to (%i) step (%z) {} => must be positive
         scf.parallel (%j, %k) = (%i) to (%i) step (%i) {} => expected 2 operands
         scf.parallel () = () to () step () {} => at least one tuple element
         %r = scf.parallel (%j) = (%i) to (%i) step (%i) init (%n) -> i32 {} => number of reductions: 0
         scf.forall (%j) in (2, 2) {} => expected 1 upper bound values, got 2
         scf.forall (%j) in (2) {} {mapping = [1]} => Device Mapping array attribute
         scf.forall (%j) in (2) { scf.forall.in_parallel { memref.dealloc %v : memref<?xf32> } } => expected only",
    );
}

#[test]
fn a_step_that_a_broken_constant_defines_later_is_an_error() {
    let text =
        r#"scf.parallel (%i) = (%c) to (%c) step (%c) {}  %c = "arith.constant"() : () -> index"#;
    assert!(verdict(text).unwrap_err().contains("requires attribute 'value'"));
}

#[test]
fn operands_must_match_the_memref_type() {
    refuses(
        "%r = memref.load %m[%i] : memref<4x8xf32> => expected 2 but got 1
         memref.store %x, %v[] : memref<?xf32> => expected 1 but got 0
         memref.dma_wait %v[], %i : memref<?xf32> => expected 1 but got 0
         memref.dma_start %v[], %v[], %i, %v[%i] : memref<?xf32>, memref<?xf32>, memref<?xf32> => source indices
         %r = memref.alloc() : memref<?xf32> => has 0, expected 1
         %r = memref.alloc() : memref<2xf32, strided<[?], offset: ?>> => expected 2, got 0
         %r = memref.alloc() {alignment = 3} : memref<f32> => power of two
         %r = memref.realloc %v : memref<?xf32> to memref<2xf32, 1> => different memory spaces
         %r = memref.atomic_rmw addi %x, %v[%i] : (f32, memref<?xf32>) -> f32 => expects an integer type
         %r = memref.assume_alignment %v, 12 : memref<?xf32> => power of 2
         memref.copy %m, %v : memref<4x8xf32> to memref<?xf32> => same shape
         %r:2 = memref.extract_strided_metadata %v : memref<?xf32> -> memref<f32>, index => expected 4 results",
    );
}

#[test]
fn stack_memory_needs_a_scope() {
    let alloca = "%m = memref.alloca() : memref<f32>";
    assert!(verdict(alloca).unwrap_err().contains("requires an ancestor"));
    assert_eq!(verdict(&format!("memref.alloca_scope {{ {alloca} }}")), Ok(()));
}

#[test]
fn globals_must_match_their_uses_and_values() {
    let using = |ty| format!("memref.global @g : memref<2xi8>  %m = memref.get_global @g : {ty}");
    assert_eq!(verdict(&using("memref<2xi8>")), Ok(()));
    assert!(verdict(&using("memref<3xi8>")).unwrap_err().contains("does not match type"));
    refuses("%r = memref.get_global @f : memref<f32> => does not reference a valid global");
    assert!(verdict("memref.global @g : memref<?xi8>").unwrap_err().contains("static shaped"));
    let other_shape = "#v = dense<1> : tensor<3xi8>  memref.global @g : memref<2xi8> = #v";
    assert!(verdict(other_shape).unwrap_err().contains("shape and element type"));
}

#[test]
fn a_cast_may_only_add_or_drop_knowledge() {
    let cast = |from, to| on(from, "memref.cast %s : $ to", to).is_ok();
    assert!(cast("memref<4x8xf32>", "memref<?x8xf32, strided<[8, ?], offset: ?>>"));
    assert!(cast("memref<4x8xf32>", "memref<4x8xf32, affine_map<(i, j)[s] -> (j + s * i)>>"));
    assert!(cast(
        "memref<8xf32>",
        "memref<8xf32, affine_map<(i) -> ((i floordiv 4) * 4 + i mod 4)>>"
    ));
    assert!(!cast("memref<8xf32>", "memref<8xf32, affine_map<(i) -> (i mod 4)>>"));
    assert!(!cast("memref<4x8xf32>", "memref<4x8xf32, strided<[9, 1]>>"));
    assert!(!cast("memref<4xf32>", "memref<5xf32>"));
    assert!(!cast("memref<4xf32>", "memref<4xf32, 1>"));
    assert!(!cast("memref<*xf32>", "memref<*xf32>"));
}

#[test]
fn a_subview_has_the_layout_that_its_slice_implies() {
    let slice =
        |lists: &str, to| on("memref<8x4x16xf32>", &format!("memref.subview %s{lists} : $ to"), to);
    assert_eq!(
        slice("[1, 0, 2] [2, 1, 1] [2, 1, 1]", "memref<2x1xf32, strided<[128, 16], offset: 66>>"),
        Ok(())
    );
    assert_eq!(
        slice("[1, 0, 2] [2, 1, 1] [2, 1, 1]", "memref<2x1xf32, strided<[128, 1], offset: 66>>"),
        Ok(())
    );
    for (lists, to, message) in [
        (
            "[1, 0, 2] [2, 1, 1] [2, 1, 1]",
            "memref<2x1xf32, strided<[128, 2], offset: 66>>",
            "result layout",
        ),
        ("[%i, 0, 0] [1, 1, 16] [1, 1, 1]", "memref<16xf32>", "strided<[64, 16, 1], offset: ?>"),
        ("[0, 0, 0] [2, 1, 16] [1, 1, 1]", "memref<16xf32>", "result sizes"),
        ("[0, 0, 0] [1, 1, 17] [1, 1, 1]", "memref<17xf32>", "runs out-of-bounds: 16 >= 16"),
        ("[0, 0] [1, 1] [1, 1]", "memref<f32>", "expected 3 offset values"),
        ("[0, 0, 0] [1, 1, -2] [1, 1, 1]", "memref<f32>", "non-negative"),
    ] {
        assert!(slice(lists, to).unwrap_err().contains(message), "{lists} {to}");
    }
}

#[test]
fn only_contiguous_dimensions_collapse() {
    let collapse = |from, to| on(from, "memref.collapse_shape %s [[0, 1]] : $ into", to);
    assert_eq!(collapse("memref<2x4xi8, strided<[8, 2]>>", "memref<8xi8, strided<[2]>>"), Ok(()));
    assert_eq!(collapse("memref<1x4xi8, strided<[99, 2]>>", "memref<4xi8, strided<[2]>>"), Ok(()));
    assert!(
        collapse("memref<2x4xi8, strided<[9, 2]>>", "memref<8xi8>")
            .unwrap_err()
            .contains("non-contiguous")
    );
    assert!(collapse("memref<2x4xi8>", "memref<6xi8>").unwrap_err().contains("group size (8)"));
    assert!(
        collapse("memref<2x4x1xi8>", "memref<8xi8>").unwrap_err().contains("expanded rank (3)")
    );
}

#[test]
fn other_views_must_have_the_type_that_they_imply() {
    refuses(
        "%r = memref.transpose %m (a, b) -> (b, a) : memref<4x8xf32> to memref<8x4xf32> => strided<[1, 8]>
         %r = memref.transpose %m (a, b) -> (a, a) : memref<4x8xf32> to memref<4x4xf32> => permutation map
         %r = memref.expand_shape %v [[0, 1]] output_shape [%i, 3] : memref<?xf32> into memref<?x2xf32> => at pos 1
         %r = memref.reinterpret_cast %v to offset: [1], sizes: [], strides: [] : memref<?xf32> to memref<f32> => offset = 1
         %r = memref.memory_space_cast %v : memref<?xf32> to memref<2xf32, 1> => cast incompatible",
    );
}

#[test]
fn nothing_is_refused_on_account_of_an_unknown_dialect() {
    for text in [
        r#""t.kernel"() ({ %m = memref.alloca() : memref<2x!t.element, #t.space> }) : () -> ()"#,
        "scf.forall (%i) in (2) {} {mapping = [#t.thread<x>]}",
        "memref.global @g : memref<2xi8> = #t.elements<7>",
    ] {
        assert_eq!(verdict(text), Ok(()));
    }
}

#[test]
fn damaged_modules_are_refused_or_read_back() {
    let (context, mut random) = (context(), fastrand::Rng::with_seed(4));
    let words = ["0", "1", "-1", "9223372036854775807", "?", "i1", "index", "f32", ""];
    let mut accepted = 0;
    for sample in samples() {
        let generic = dialect_registry::PrintOptions { generic: true, ..Default::default() };
        for text in [sample, &parse_module(&context, sample).unwrap().root().to_text(&generic)] {
            let places: Vec<_> = ["1", "2", "4", "?", "index", "f32", ", %arg0"]
                .iter()
                .flat_map(|word| text.match_indices(word))
                .collect();
            for _ in 0..40 {
                let (start, old) = places[random.usize(..places.len())];
                let damaged = [
                    &text[..start],
                    words[random.usize(..words.len())],
                    &text[start + old.len()..],
                ]
                .concat();
                if let Ok(module) = parse_module(&context, damaged.as_str()) {
                    let printed = module.root().to_string();
                    assert_eq!(
                        parse_module(&context, printed.as_str()).unwrap().root().to_string(),
                        printed
                    );
                    accepted += 1;
                }
            }
        }
    }
    assert!(accepted > 20, "the damage is too heavy to reach the printers");
}

#[test]
fn errors_have_the_phrases_that_tests_written_for_mlir_expect() {
    refuses(
        "memref.load %m[%i] : memref<4x8xf32> => incorrect number of indices for load, expected 2 but got 1
         memref.store %x, %m[%i] : memref<4x8xf32> => store index operand count not equal to memref rank
         memref.prefetch %v[%i], peek, locality<1>, data : memref<?xf32> => custom op 'memref.prefetch' rw specifier
         memref.dma_start %v[%i], %v[%i], %i, %v[%i], %i : f32 => expected two stride related operands
         memref.subview %v[0][2][1] : memref<?xf32> to memref<2xi8> => expected result element type to be 'f32'
         memref.subview %v[0][2][1] : memref<?xf32> to memref<2x1xf32> => expected result rank to be smaller or equal",
    );
}

#[test]
fn a_subview_is_valid_exactly_if_all_its_elements_are_in_the_source() {
    for (limit, first) in (0..4).flat_map(|limit| (0..5).map(move |first| (limit, first))) {
        for (size, stride) in (0..4).flat_map(|size| (-2..3).map(move |stride| (size, stride))) {
            let slice = format!("memref.subview %s[{first}] [{size}] [{stride}] : $ to");
            let result = format!("memref<{size}xi8, strided<[{stride}], offset: {first}>>");
            let is_valid = first <= limit
                && (0..size).all(|index| (0..limit).contains(&(first + index * stride)));
            assert_eq!(
                on(&format!("memref<{limit}xi8>"), &slice, &result).is_ok(),
                is_valid,
                "{limit}: {slice}"
            );
        }
    }
    on(
        "memref<8xi8>",
        "memref.subview %s[8] [%i] [1] : $ to",
        "memref<?xi8, strided<[1], offset: 8>>",
    )
    .unwrap();
}

#[test]
fn a_view_that_no_run_could_make_is_refused() {
    refuses(
        "memref.subview %v[1] [3] [-1] : memref<?xf32> to memref<3xf32, strided<[-1], offset: 1>> => -1 < 0
         memref.subview %m[0, %i] [1, 9] [1, 1] : memref<4x8xf32> to memref<9xf32, strided<[1], offset: ?>> => 8 >= 8
         memref.reinterpret_cast %v to offset: [1], sizes: [3], strides: [-1] : memref<?xf32> to \
            memref<3xf32, strided<[-1], offset: 1>> => reaches position -1
         memref.collapse_shape %m [[0, 1], []] : memref<4x8xf32> into memref<32x1xf32> => group 1 is empty
         memref.expand_shape %v [[0, 1]] output_shape [-1, 2] : memref<?xf32> into memref<?x2xf32> => but got -1
         %e = memref.alloc() : memref<4294967296x4294967296xi8> \
            memref.collapse_shape %e [[0, 1]] : memref<4294967296x4294967296xi8> into memref<0xi8> => must equal
         %s = memref.alloc() : memref<1xindex> \
            memref.reshape %m(%s) : (memref<4x8xf32>, memref<1xindex>) -> memref<33xf32> => keeps their number
         %b = memref.alloc() : memref<7xi8>  memref.view %b[%i][] : memref<7xi8> to memref<2xf32> => takes 8 bytes",
    );
}
