//! What valid text means. The expected spellings are those that MLIR 22 prints.

use dialect_registry::{
    PrintOptions, parse_attribute, parse_location, parse_operation, parse_type,
};

use crate::{holding, lenient, reprint, reprint_with};

#[test]
fn types_read_in_every_spelling() {
    let context = lenient();
    for (written, printed) in [
        ("i0", "i0"),
        ("tuple<si8,ui16777215 , index,none>", "tuple<si8, ui16777215, index, none>"),
        ("tuple<>", "tuple<>"),
        ("complex<bf16>", "complex<bf16>"),
        ("tensor<0x4xf32>", "tensor<0x4xf32>"),
        ("tensor<0xf32>", "tensor<0xf32>"),
        ("tensor< 4 x ? x f8E4M3FN , \"e\">", "tensor<4x?xf8E4M3FN, \"e\">"),
        ("tensor<*xi1>", "tensor<*xi1>"),
        ("vector<2x[4]xindex>", "vector<2x[4]xindex>"),
        ("memref<4xf32, 0>", "memref<4xf32>"),
        ("memref<4xf32, affine_map<(i) -> (i)>, 2>", "memref<4xf32, 2>"),
        (
            "memref<?x4xf32, strided<[?, -1], offset: ?>>",
            "memref<?x4xf32, strided<[?, -1], offset: ?>>",
        ),
        ("memref<*xf32, #gpu.space>", "memref<*xf32, #gpu.space>"),
        ("() -> (i1)", "() -> i1"),
        ("((i1) -> i1) -> (() -> ())", "((i1) -> i1) -> (() -> ())"),
        ("!d<ptr<i32>>", "!d.ptr<i32>"),
        ("!d.f<(a) -> \">\">", "!d.f<(a) -> \">\">"),
    ] {
        assert_eq!(parse_type(&context, written).unwrap().to_string(), printed);
    }
}

#[test]
fn attributes_read_in_every_spelling() {
    let context = lenient();
    for (written, printed) in [
        ("255 : i8", "-1 : i8"),
        ("- 128 : si8", "-128 : si8"),
        ("0xFFFFFFFFFFFFFFFF : ui64", "18446744073709551615 : ui64"),
        ("-9223372036854775808", "-9223372036854775808 : i64"),
        ("0x10000000000000000 : i80", "18446744073709551616 : i80"),
        ("1 : i1", "true"),
        ("- 2.5", "-2.500000e+00 : f64"),
        ("1.e2 : f16", "1.000000e+02 : f16"),
        ("0x7FC00000 : f32", "0x7FC00000 : f32"),
        (r#""a\n\22\FF" : i8"#, r#""a\0A\22\FF" : i8"#),
        ("{z, \"a b\" = [unit, i32], i8 = {}}", "{\"a b\" = [unit, i32], i8 = {}, z}"),
        ("@\"a\"::@\"b c\"", "@a::@\"b c\""),
        ("array<i1: true, false>", "array<i1: true, false>"),
        ("array<f32>", "array<f32>"),
        ("dense<[[1, 1], [1, 1]]> : tensor<2x2xi8>", "dense<1> : tensor<2x2xi8>"),
        ("dense<[-1, // a > b\n 2]> : vector<2xi100>", "dense<[-1, 2]> : vector<2xi100>"),
        ("dense<\"0x0100FFFF\"> : tensor<2xi16>", "dense<[1, -1]> : tensor<2xi16>"),
        ("dense<[[], []]> : tensor<2x0xf32>", "dense<> : tensor<2x0xf32>"),
        (
            "dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>",
            "dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>",
        ),
        ("dense<[\">\", \"\"]> : tensor<2x!d.s>", "dense<[\">\", \"\"]> : tensor<2x!d.s>"),
        (
            "sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi8>",
            "sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi8>",
        ),
        ("sparse<> : tensor<2xi8>", "sparse<> : tensor<2xi8>"),
        (
            "affine_map<(i)[n] -> (-i + 2 * (n - 1), i mod 4)>",
            "affine_map<(d0)[s0] -> (-d0 + (s0 - 1) * 2, d0 mod 4)>",
        ),
        ("affine_set<(i) : (i <= 7, i == 1)>", "affine_set<(d0) : (-d0 + 7 >= 0, d0 - 1 == 0)>"),
        ("#d<\"x\"> : tensor<4xf32>", "#d<\"x\"> : tensor<4xf32>"),
    ] {
        assert_eq!(parse_attribute(&context, written).unwrap().to_string(), printed);
    }
}

#[test]
fn locations_read_in_every_spelling() {
    let context = lenient();
    for text in [
        "loc(unknown)",
        r#"loc("f":1:2 to :9)"#,
        r#"loc("f":1:2 to 3:4)"#,
        r#"loc(callsite("g"("f":1:2) at "h"))"#,
        r#"loc(fused<"why">["a", "b"])"#,
    ] {
        assert_eq!(parse_location(&context, text).unwrap().to_string(), text);
    }
}

#[test]
fn values_and_blocks_may_be_used_before_they_are_defined() {
    let text = r#"
        "t.f"() ({
          "t.br"()[^later] : () -> ()
        ^last:
          "t.use"(%pair#1, %x) : (i8, i1) -> ()
        ^later(%x: i1):
          %pair:2, %more = "t.three"() : () -> (i16, i8, i32)
          "t.br"(%more)[^last] : (i32) -> ()
        }) : () -> ()"#;
    let printed = reprint(text);
    assert!(printed.contains(r#""t.use"(%1#1, %0) : (i8, i1) -> ()"#), "{printed}");
    assert!(printed.contains(r#""t.br"(%1#2)[^bb1] : (i32) -> ()"#), "{printed}");
}

#[test]
fn long_names_that_end_alike_are_different() {
    let text = r#"%same_end, %a_same_end, %b_same_end = "t.a"() : () -> (i1, i2, i3)
                  "t.b"(%b_same_end, %same_end, %a_same_end) : (i3, i1, i2) -> ()"#;
    assert!(reprint(text).contains("(%0#2, %0#0, %0#1)"));
}

#[test]
fn sibling_regions_may_reuse_names() {
    let region = r#"{ ^a(%x: i1): "t.use"(%x) : (i1) -> () }"#;
    assert_eq!(
        reprint(format!(r#""t.op"() ({region}, {region}) : () -> ()"#)).matches("t.use").count(),
        2
    );
}

#[test]
fn operations_and_arguments_are_located_where_they_are_written_or_say() {
    let text = r#"%0 = "t.a"() ({
^bb0(%x: i1, %y: i1 loc(#later)):
  "t.b"() : () -> () loc(#later)
}) : () -> i1
#later = loc("other":7:8)"#;
    let options = PrintOptions { debug_info: true, local_scope: true, ..PrintOptions::default() };
    let printed = reprint_with(text, &options).unwrap();
    assert!(
        printed.contains(r#"^bb0(%arg0: i1 loc("in":2:6), %arg1: i1 loc("other":7:8)):"#),
        "{printed}"
    );
    assert!(printed.contains(r#""t.b"() : () -> () loc("other":7:8)"#), "{printed}");
    assert!(printed.contains(r#"}) : () -> i1 loc("in":1:6)"#), "{printed}");
}

#[test]
fn only_a_lone_module_is_not_wrapped() {
    assert_eq!(reprint(""), "module {\n}\n");
    assert_eq!(reprint("module @m {}"), "module @m {\n}\n");
    assert_eq!(reprint("module {} module {}").matches("module").count(), 3);
    let context = lenient();
    assert_eq!(parse_operation(&context, &holding("1")).unwrap().root().name().as_str(), "t.op");
    assert!(parse_operation(&context, "module {} module {}").is_err());
    assert!(parse_operation(&context, "").is_err());
}

#[test]
fn aliases_that_only_opaque_bodies_mention_survive() {
    let definitions = "#m = affine_map<(i) -> (i + 1)>\n!t = vector<2xi8>\n";
    let printed = reprint(format!("{definitions}{}", holding(r##"#d.x<#m, !t, "#m", #m.y>"##)));
    assert!(
        printed.starts_with("!t = vector<2xi8>\n#map = affine_map<(d0) -> (d0 + 1)>\n"),
        "{printed}"
    );
    assert!(printed.contains(r##"#d.x<#map, !t, "#m", #m.y>"##), "{printed}");
}

#[test]
fn metadata_survives() {
    let metadata = r#"{-#
  dialect_resources: {
    builtin: {
      w: "0x040000000102"
    }
  },
  external_resources: {
    tool: {
      flag: true,
      text: "0xyz"
    }
  }
#-}"#;
    assert!(reprint(holding("dense_resource<w> : tensor<2xi8>") + metadata).contains(metadata));
}

#[test]
fn a_remembered_spelling_is_not_taken_for_a_longer_one() {
    let text = r#"
        %0 = "t.a"() : () -> !d.t
        %1 = "t.a"() : () -> !d.t<1>
        %2 = "t.a"() {a = "}"} : () -> tuple<() -> i1>
        %3 = "t.a"() {a = "}x"} : () -> tuple<() -> i8>
        %4 = "t.a"() : () ->
          i1
        %5 = "t.a"() : () ->
          i8"#;
    let printed = reprint(text);
    for piece in
        ["-> !d.t\n", "-> !d.t<1>\n", "\"}x\"} : () -> tuple<() -> i8>\n", "-> i1\n", "-> i8\n"]
    {
        assert!(printed.contains(piece), "{piece} in {printed}");
    }
}
