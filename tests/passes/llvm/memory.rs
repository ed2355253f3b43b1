//! Buffers: their descriptor, and what each operation of `memref` becomes.

use dialect_registry::*;

use super::{translate, translate_on, translate_with};
use crate::support::*;

const VECTOR: &str = "{ ptr, ptr, i64, [1 x i64], [1 x i64] }";

/// The translation of a function that has `arguments` and `body`, and returns nothing.
fn body(arguments: &str, body: &str) -> String {
    translate(&format!("func.func @f({arguments}) {{ {body}\n return }}")).unwrap()
}

/// The offset, sizes and strides in the last descriptor that `text` makes.
fn last_layout(text: &str) -> Vec<&str> {
    let fields = text.rsplit_once(" poison, ").unwrap().1.lines().skip(2);
    let fields = fields.take_while(|line| line.contains("insertvalue"));
    fields.map(|line| line.rsplit_once(", i64 ").unwrap().1.split(',').next().unwrap()).collect()
}

#[test]
fn without_the_extension_the_error_names_the_call_that_adds_it() {
    let (registry, text) = (standard(), "memref.global @g : memref<i8>");
    let error = translate_with(&registry, text).unwrap_err();
    assert_has(error, &["-:1:1", "'memref'", "register_all_llvm_translations"]);
    registry.add_extension(transforms::llvm::memref_to_llvm());
    assert_eq!(translate_with(&registry, text).unwrap(), "@g = external global [1 x i8]\n");
}

#[test]
fn a_buffer_is_passed_as_fields_and_returned_as_a_structure() {
    let text = translate(
        "func.func private @g(memref<?xf32>, i8, memref<i1, 3>) -> (memref<?xf32>, i8)
         func.func @f(%m: memref<?xf32>, %x: i8, %s: memref<i1, 3>) -> memref<?xf32> {
           %r:2 = call @g(%m, %x, %s) : (memref<?xf32>, i8, memref<i1, 3>) -> (memref<?xf32>, i8)
           return %r#0 : memref<?xf32> }",
    );
    let fields = "ptr, ptr, i64, i64, i64, i8, ptr addrspace(3), ptr addrspace(3), i64";
    assert_has(
        text.unwrap(),
        &[
            &format!("declare {{ {VECTOR}, i8 }} @g({fields})"),
            &format!("define {VECTOR} @f(ptr %v0, ptr %v1, i64 %v2, i64 %v3, i64 %v4, i8 "),
            &format!("extractvalue {VECTOR} %v9, 4, 0"),
            &format!("ret {VECTOR} "),
        ],
    );
}

#[test]
fn a_buffer_goes_through_a_select_and_a_block_argument() {
    let text = body(
        "%c: i1, %a: memref<2xi8>, %b: memref<2xi8>",
        "%m = arith.select %c, %a, %b : memref<2xi8>  cf.br ^next(%m : memref<2xi8>)
         ^next(%n: memref<2xi8>):",
    );
    assert_has(text, &[&format!("select i1 %v0, {VECTOR} "), &format!("phi {VECTOR} [")]);
}

#[test]
fn the_c_interface_takes_descriptors_and_structures_by_pointer() {
    let text = translate(
        "func.func private @theirs(memref<?xf32>, i8) -> (i8, i8) attributes {llvm.emit_c_interface}
         func.func @ours(%m: memref<?xf32>) -> memref<?xf32> attributes {llvm.emit_c_interface} {
           return %m : memref<?xf32> }
         func.func @plain(%x: i8) -> i8 attributes {llvm.emit_c_interface} { return %x : i8 }",
    );
    assert_has(
        text.unwrap(),
        &[
            "define private { i8, i8 } @theirs(ptr ",
            "declare void @_mlir_ciface_theirs(ptr, ptr, i8)",
            "define void @_mlir_ciface_ours(ptr %v0, ptr %v1)",
            "define i8 @_mlir_ciface_plain(i8 %v0)",
        ],
    );
}

#[test]
fn an_address_uses_the_strides_of_the_type_and_claims_no_sign() {
    let ty = "memref<4x?xi32, strided<[-8, ?], offset: 24>>";
    let load = format!("memref.load %m[%i, %i] {{alignment = 4}} : {ty}");
    assert_has(
        body(&format!("%i: index, %m: {ty}"), &load),
        &[
            "%v17 = mul i64 %v0, -8\n  %v18 = add i64 24, %v17\n  %v19 = mul i64 %v0, %v16",
            "%v21 = getelementptr i32, ptr %v15, i64 %v20\n  %v22 = load i32, ptr %v21, align 4",
        ],
    );
}

#[test]
fn memory_is_aligned_as_asked_and_never_less_than_its_elements() {
    let heap = "%m = memref.alloc() {alignment = 64} : memref<2x3xf32>
                memref.dealloc %m : memref<2x3xf32>";
    let text = body("", heap);
    assert_has(&text, &["float, ptr null, i64 6", "add i64 %v1, 63", "and i64 %v5, 63", "@free("]);
    assert_eq!(last_layout(&text), ["0", "2", "3", "3", "1"]);
    let stack = body("%n: index", "memref.alloca(%n) {alignment = 1} : memref<?xi64, 5>");
    assert_has(stack, &["alloca i64, i64 %v0, align 8", "ptr %v1 to ptr addrspace(5)"]);
}

#[test]
fn each_view_has_its_offset_sizes_and_strides() {
    for (view, layout) in [
        (
            "subview %m[1, 2] [1, 2] [1, 3] : !m to memref<2xi8, strided<[3], offset: 8>>",
            &["8", "2", "3"][..],
        ),
        (
            "transpose %m (i, j) -> (j, i) : !m to memref<6x4xi8, strided<[1, 6]>>",
            &["0", "6", "4", "1", "6"],
        ),
        ("collapse_shape %m [[0, 1]] : !m into memref<24xi8>", &["0", "24", "1"]),
        (
            "expand_shape %m [[0], [1, 2]] output_shape [4, 2, 3] : !m into memref<4x2x3xi8>",
            &["0", "4", "2", "3", "6", "3", "1"],
        ),
        (
            "reinterpret_cast %m to offset: [%n], sizes: [2], strides: [5] : !m to \
             memref<?xi8, strided<[?], offset: ?>>",
            &["%v0", "2", "5"],
        ),
    ] {
        let text = format!(
            "!m = memref<4x6xi8>  func.func @f(%n: index, %m: !m) {{ memref.{view}\n return }}"
        );
        assert_eq!(last_layout(&translate(&text).unwrap()), layout, "{view}");
    }
}

#[test]
fn a_collapse_ignores_the_stride_of_a_dimension_that_turns_out_to_have_one_element() {
    let ty = "memref<4x?xi8, strided<[?, ?]>>";
    let collapse =
        format!("memref.collapse_shape %m [[0, 1]] : {ty} into memref<?xi8, strided<[?]>>");
    let text = body(&format!("%m: {ty}"), &collapse);
    assert_has(&text, &["%v20 = icmp eq i64 %v16, 1", "%v21 = select i1 %v20, i64 %v17, i64 %v18"]);
    assert_eq!(last_layout(&text), ["0", "%v19", "%v21"]);
}

#[test]
fn a_copy_is_one_call_only_if_neither_buffer_can_have_gaps() {
    for (target, loops) in [
        ("memref<2x3xf32>", 0),
        ("memref<2x3xf32, strided<[3, 1], offset: ?>>", 0),
        ("memref<2x3xf32, strided<[4, 1]>>", 2),
        ("memref<2x?xf32, strided<[?, 1]>>", 2),
    ] {
        let copy = format!("memref.copy %a, %b : memref<?x3xf32> to {target}");
        let text = body(&format!("%a: memref<?x3xf32>, %b: {target}"), &copy);
        assert_eq!(text.matches(" = phi ").count(), loops, "{target}");
        assert_eq!(text.contains("declare"), loops == 0, "{target}");
    }
}

#[test]
fn what_llvm_cannot_update_at_once_is_compared_and_swapped() {
    let update = |kind| {
        let update = format!("memref.atomic_rmw {kind} %x, %m[] : (f32, memref<f32>) -> f32");
        body("%x: f32, %m: memref<f32>", &update)
    };
    assert_has(update("addf"), &["atomicrmw fadd ptr %v7, float %v0 acq_rel"]);
    assert_has(update("mulf"), &["load atomic i32", "fmul float", "cmpxchg ptr %v7, i32 "]);
}

#[test]
fn globals_have_their_linkage_and_their_bits() {
    for (global, expected) in [
        (
            "@g : memref<2x2xi8> = dense<[[1, 2], [3, -1]]>",
            "global [4 x i8] [i8 1, i8 2, i8 3, i8 255]",
        ),
        (
            "constant @g : memref<2xf16> = dense<1.0>",
            "constant [2 x i16] [i16 15360, i16 15360], align 2",
        ),
        (
            "@g : memref<i100> = dense<255> {alignment = 64}",
            "global [1 x i100] [i100 u0xFF], align 64",
        ),
        ("@g : memref<9999999999xi1> = dense<false>", "global [9999999999 x i1] zeroinitializer"),
        ("@g : memref<0xi8> = dense<1>", "global [0 x i8] zeroinitializer"),
        (
            "\"private\" @g : memref<i8, 3> = uninitialized",
            "private addrspace(3) global [1 x i8] undef",
        ),
        ("\"private\" constant @g : memref<3xindex>", "external constant [3 x i64]"),
    ] {
        let text = translate(&format!("memref.global {global}")).unwrap();
        assert_eq!(text, format!("@g = {expected}\n"));
    }
    let text = r#"memref.global @"a\22\0A" : memref<i8>
                  func.func @f() { memref.get_global @"a\22\0A" : memref<i8>  return }"#;
    assert_has(translate(text).unwrap(), &[r#"@"a\22\0A" = external"#, r#"ptr @"a\22\0A", 1"#]);
}

#[test]
fn scopes_nest_as_deep_as_the_verifier_allows() {
    let (open, close) = ("memref.alloca_scope {".repeat(250), "}".repeat(250));
    let nests = (0..4).map(|n| format!("func.func @f{n}() {{ {open} {close} return }}"));
    let text = translate_on(2, &nests.collect::<String>()).unwrap();
    assert_eq!(text.matches("call void @llvm.stackrestore.p0").count(), 1000);
}

#[test]
fn what_has_no_translation_is_an_error_with_a_place_and_a_cure() {
    let inside = |arguments, op| format!("func.func @f({arguments}) {{ {op}\n return }}");
    let tiled = "affine_map<(i) -> (i floordiv 2, i mod 2)>";
    for (text, message) in [
        ("func.func private @f(memref<*xf32>)".to_owned(), "a type with a rank"),
        (inside("%m: memref<i8>", "memref.cast %m : memref<i8> to memref<*xi8>"), "with a rank"),
        ("func.func private @f(memref<i8, \"fast\">)".to_owned(), "a number from 0 to 16777215"),
        (inside("", &format!("memref.alloc() : memref<4xi8, {tiled}>")), "that is strided"),
        (inside("", "memref.alloc() : memref<4xi8, strided<[2]>>"), "memref.reinterpret_cast"),
        (inside("", "memref.alloca() : memref<4294967296x4294967296xi8>"), "make it smaller"),
        (inside("", "memref.alloca() {alignment = 8589934592} : memref<i8>"), "ask for at most"),
        (inside("", "memref.alloc() : memref<complex<f32>>"), "type 'complex<f32>' has no"),
        (inside("", "arith.constant dense<1> : memref<2xi8>"), "use a memref.global"),
        (
            inside("%m: memref<i8>", "arith.index_cast %m : memref<i8> to memref<index>"),
            "cast elements one by one",
        ),
        (
            inside("%m: memref<i8>, %n: index", "memref.dma_wait %m[], %n : memref<i8>"),
            "use memref.copy",
        ),
        (
            inside(
                "%m: memref<i7>, %x: i7",
                "memref.atomic_rmw addi %x, %m[] : (i7, memref<i7>) -> i7",
            ),
            "use a type of 8, 16",
        ),
        (
            inside(
                "%m: memref<i8>, %x: i8",
                "memref.atomic_rmw maxnumf %x, %m[] : (i8, memref<i8>) -> i8",
            ),
            "use maxs",
        ),
        (
            inside("", "memref.alloc() : memref<i8>") + " func.func @malloc() { return }",
            "rename that function",
        ),
        (
            inside("", "memref.alloc() : memref<i8>") + " memref.global @malloc : memref<i8>",
            "rename the symbol",
        ),
        (
            "func.func @f() attributes {llvm.emit_c_interface} { return } \
             func.func @_mlir_ciface_f() { return }"
                .to_owned(),
            "in the module twice",
        ),
        ("memref.global @llvm.g : memref<i8>".to_owned(), "rename the global"),
        ("memref.global @g : memref<2xi8> = sparse<[0], [1]>".to_owned(), "write it as `dense"),
        ("memref.global @g : memref<9999999999xi8> = dense<1>".to_owned(), "fill it when"),
    ] {
        assert_has(translate(&text).unwrap_err(), &["-:1:", message]);
    }
}
