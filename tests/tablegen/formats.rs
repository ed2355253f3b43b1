//! The language of `assemblyFormat`. Directives are with the hooks.

use serde_json::json;

use crate::compose::Dialect;
use crate::{assert_kept, assert_mentions, assert_refused, generic, parse, printed};

#[test]
fn clauses_come_in_any_order_and_once() {
    let format = "oilist(`size` `(` $size `)` | `nowait` $nowait | `if` $if) attr-dict";
    let context =
        Dialect::new().op("op", "#size?:number #nowait?:UnitAttr %if?:i1", format).context();
    assert_kept(&context, &["t.op", "t.op nowait", "t.op size(2) nowait if %arg3"]);
    assert_eq!(printed(&context, "t.op if %arg3 size(2)"), "t.op size(2) if %arg3");
    assert_refused(&context, "t.op nowait size(1) nowait", &["at most once"]);
}

#[test]
fn prop_dict_has_the_inherent_attributes_that_the_format_lacks() {
    let signature = "#a:number #b?:number #c?:number";
    let dialect = Dialect::new().op("op", signature, "$a prop-dict attr-dict");
    let context = dialect.default(2, "0", true).context();
    assert_kept(&context, &["t.op 1", "t.op 1 <{b = 2 : i64, c = 3 : i64}> {other}"]);
    assert_eq!(printed(&context, "t.op 1 <{c = 0}>"), "t.op 1");
}

#[test]
fn the_dictionary_may_have_a_keyword() {
    let context = Dialect::new().op("op", "#a?:number", "attr-dict-with-keyword").context();
    assert_kept(&context, &["t.op", "t.op attributes {a = 1 : i64, b}"]);
}

#[test]
fn names_of_types_and_attributes_are_left_out_unless_qualified() {
    let signature = "#m:wrapped %x:box";
    let context = Dialect::new()
        .op("short", signature, "$m $x attr-dict `:` type($x)")
        .op("long", signature, "qualified($m) $x attr-dict `:` qualified(type($x))")
        .context();
    let short = "t.short <up> %arg5 : <i32>";
    assert_kept(&context, &[short, "t.long #t.mode<up> %arg5 : !t.box<i32>"]);
    assert_eq!(printed(&context, "t.short #t.mode<up> %arg5 : !t.box<i32>"), short);
}

#[test]
fn what_would_not_read_back_stays_generic() {
    let context = Dialect::new()
        .op("typed", "#m:wrapped %x:box", "$x `,` qualified($m) attr-dict `:` type($x)")
        .op("hooked", "%x?:i1", "(custom<Missing>($x)^)? attr-dict")
        .context();
    // The attribute would take the type for its own, and only a hook can tell that a group is absent.
    let typed = r#""t.typed"(%arg5) <{m = #t.mode<up>}> : (!t.box<i32>) -> ()"#;
    assert_kept(&context, &[typed, r#""t.hooked"() : () -> ()"#]);
}

#[test]
fn regions_are_named_one_by_one_or_all_at_once() {
    let context = Dialect::new()
        .op("end", "", "attr-dict")
        .traits(&["Terminator"])
        .op("if", "{then {else", "$then (`else` $else^)? attr-dict")
        .op("all", "{first {rest*", "regions attr-dict")
        .op("loop", "{body", "$body attr-dict")
        .traits(&["SingleBlock"])
        .with("terminator", json!("t.end"))
        .context();
    assert_kept(
        &context,
        &[
            "t.if { t.end }",
            "t.if { t.end } else { t.end }",
            "t.all { t.end }, { }, { t.end }",
            "t.loop { }",
            "t.loop { t.end {kept} }",
        ],
    );
    assert_mentions(generic(&parse(&context, "t.loop {}").unwrap()), &["\"t.end\"()"]);
}

#[test]
fn no_block_and_an_empty_one_stay_apart() {
    let context = Dialect::new()
        .op("any", "{body", "$body attr-dict")
        .traits(&["NoTerminator"])
        .op("one", "{body", "$body attr-dict")
        .traits(&["NoTerminator", "SingleBlock"])
        .op("list", "{all*", "(`with` $all^)? attr-dict")
        .context();
    assert_kept(&context, &["t.any { }", "t.any { ^bb0: }", "t.list", "t.list with { }, { }"]);
    assert_kept(&context, &["t.one { }", r#""t.one"() ({ }) : () -> ()"#]);
}

#[test]
fn successors_are_named_one_by_one_or_all_at_once() {
    let context = Dialect::new()
        .op("switch", "^default ^cases*", "$default `[` $cases `]` attr-dict")
        .traits(&["Terminator"])
        .op("any", "^first ^rest*", "successors attr-dict")
        .traits(&["Terminator"])
        .context();
    assert_kept(
        &context,
        &["t.switch ^bb1[] ^bb1:", "t.switch ^bb1[^bb1, ^bb1] ^bb1:", "t.any ^bb1, ^bb1 ^bb1:"],
    );
}

#[test]
fn operands_and_results_are_written_whole() {
    let signature = "%first %rest* =results*";
    let context = Dialect::new()
        .op("call", signature, "`(` operands `)` attr-dict `:` functional-type(operands, results)")
        .op("list", signature, "operands attr-dict `:` type(operands) `->` type(results)")
        .context();
    assert_kept(
        &context,
        &[
            "t.call(%arg0) : (i32) -> ()",
            "%0:2 = t.call(%arg0, %arg2) : (i32, f32) -> (i1, f32)",
            "%0 = t.list %arg0, %arg2 : i32, f32 -> i1",
        ],
    );
    assert_refused(&context, "t.call(%arg0) : (i32, i32) -> ()", &["1 operands and 2 types"]);
}

#[test]
fn segment_sizes_follow_from_the_text() {
    let dialect = Dialect::new().op("op", "%a*:i32 %b?:i1", "`[` $a `]` (`if` $b^)? attr-dict");
    let context = dialect.traits(&["OperandSegments"]).context();
    let body = "t.op[%arg0, %arg1] if %arg3";
    assert_kept(&context, &["t.op[]", body]);
    assert_mentions(generic(&parse(&context, body).unwrap()), &["array<i32: 2, 1>"]);
}

#[test]
fn groups_have_an_else_and_may_be_inverted() {
    let context = Dialect::new()
        .op("else", "#n?:number", "(`some` $n^) : (`none`)? attr-dict")
        .op("inverted", "#n?:number", "(`none`) : (`some` $n^)? attr-dict")
        .op("flag", "#on?:UnitAttr", "(`on` $on^) : (`off`)? attr-dict")
        .context();
    assert_kept(&context, &["t.else some 1", "t.else none", "t.flag on", "t.flag off"]);
    assert_kept(&context, &["t.inverted some 1", "t.inverted none"]);
    assert_refused(&context, "t.else", &["none"]);
}

#[test]
fn literals_control_white_space() {
    let format = "`<` $a `` `x` `` $b `>` ` ` `(` `)` `->` `\\n` `end` attr-dict";
    let context = Dialect::new().op("op", "#a:string #b:string", format).context();
    assert_kept(&context, &[r#"t.op<"a"x"b"> () -> end"#]);
}

#[test]
fn each_kind_of_attribute_has_its_spelling() {
    let signature = "#a:number #b:string #c:symbol #d:array #e:i32s #f:type #g:any";
    let format = "$a $b $c $d $e $f `,` $g attr-dict";
    let context = Dialect::new().op("op", signature, format).context();
    let body = r#"t.op -1 "s" @name [unit] [1, -2] f32, 3 : i8"#;
    assert_kept(&context, &[body]);
    let generic = generic(&parse(&context, body).unwrap());
    assert_mentions(generic, &["a = -1 : i64", r#"c = "name""#, "e = array<i32: 1, -2>"]);
}

#[test]
fn enumerations_and_flags_are_keywords_or_strings() {
    let context = Dialect::new()
        .op("mode", "#m:mode", "$m attr-dict")
        .op("flags", "#f:flags", "`<` $f `>` attr-dict")
        .op("quoted", "#f:quoted", "$f attr-dict")
        .context();
    assert_kept(&context, &["t.mode down", r#"t.mode "half way""#, "t.mode back", "t.flags<none>"]);
    assert_kept(&context, &["t.flags<a, c>", "t.quoted a", r#"t.quoted "a|c""#]);
    assert_eq!(printed(&context, r#"t.mode "up""#), "t.mode up");
    assert_eq!(printed(&context, "t.flags<c, b, a>"), "t.flags<ab, c>");
    assert_eq!(printed(&context, r#""t.mode"() <{m = 3 : i32}> : () -> ()"#), "t.mode down");
    assert_refused(&context, "t.mode left", &["up, down, half way"]);
    assert_refused(&context, "t.flags<a, z>", &["expected one of: none, a, b"]);
    assert_refused(&context, r#""t.mode"() <{m = 1 : i32}> : () -> ()"#, &["'m' failed"]);
}

#[test]
fn a_default_is_left_out_and_may_be_stored() {
    let context = Dialect::new()
        .op("op", "#a?:number #b?:number #on?:UnitProp", "(`a` $a^)? (`on` $on^)? attr-dict")
        .default(0, "1", true)
        .default(1, "2", false)
        .default(2, "false", true)
        .context();
    assert_kept(&context, &["t.op", "t.op a 5 on {b = 6 : i64}"]);
    assert_eq!(printed(&context, "t.op a 1"), "t.op");
    assert_mentions(generic(&parse(&context, "t.op").unwrap()), &["<{a = 1 : i64, on = false}>"]);
}

#[test]
fn what_a_format_cannot_show_is_printed_in_the_generic_form() {
    let context = Dialect::new()
        .op("number", "#n:number", "$n attr-dict")
        .op("pair", "#a?:number #b?:number", "($a^ `and` $b)? attr-dict")
        .op("same", "%x =y", "$x attr-dict `:` type($x)")
        .tied(json!("Compatible"), &[0, 1])
        .context();
    assert_kept(
        &context,
        &[
            r#""t.number"() <{n = 1 : i8}> : () -> ()"#,
            r#""t.number"() <{n = 1 : i64, unknown}> : () -> ()"#,
            r#""t.pair"() <{a = 1 : i64}> : () -> ()"#,
            r#""t.pair"() <{b = 1 : i64}> : () -> ()"#,
            r#"%0 = "t.same"(%arg4) : (tensor<4xf32>) -> tensor<?xf32>"#,
        ],
    );
}

#[test]
fn another_type_or_attribute_does_not_lose_its_name() {
    let context = Dialect::new()
        .member("types", "bag", json!([{"name": "of", "spelling": "Type"}]), "`<` $of `>`")
        .op("type", "=x:box", "attr-dict `:` type($x)")
        .such_that(json!("Unknown"))
        .op("attribute", "#m:wrapped", "$m attr-dict")
        .such_that(json!("Unknown"))
        .context();
    for ty in ["!t.bag<i1>", "!t.other<i1>", "!t<box2<i1>>", "tuple<i1>"] {
        assert_mentions(printed(&context, &format!("%0 = \"t.type\"() : () -> {ty}")), &["i1>"]);
    }
    for attribute in ["#t.other<up>", "#t<other up>", "#t.other", "1 : i8"] {
        let body = format!("\"t.attribute\"() <{{m = {attribute}}}> : () -> ()");
        assert_mentions(printed(&context, &body), &[attribute]);
    }
}

#[test]
fn a_malformed_format_leaves_the_generic_form() {
    let deep = "(".repeat(100_000);
    for format in ["$y attr-dict", "attr-dict", "$x", "($x)? attr-dict", "`", "oilist(", &deep] {
        let context = Dialect::new().op("op", "%x:i32", format).context();
        assert_kept(&context, &[r#""t.op"(%arg0) : (i32) -> ()"#]);
        assert_refused(&context, "t.op %arg0", &["stand in for its format"]);
    }
}

#[test]
fn an_operation_that_its_format_would_misprint_keeps_the_generic_form() {
    let context = Dialect::new().op("op", "%many*:i32 %last:i32", "$many `,` $last attr-dict");
    assert_kept(&context.context(), &[r#""t.op"(%arg0, %arg0) : (i32, i32) -> ()"#]);
}

#[test]
#[cfg(feature = "cli")]
fn a_round_trip_finds_a_format_that_is_ambiguous() {
    // Only the parser knows that this keyword is also a type.
    let format = "$last (`i1` $many^)? type($last) attr-dict";
    let folder = Dialect::new().op("op", "%many*:i1 %last:i1", format).folder();
    let input = folder.path().join("input.mlir");
    let text = r#"%x = unrealized_conversion_cast to i1  "t.op"(%x) : (i1) -> ()"#;
    std::fs::write(&input, text).unwrap();
    let mut tool = std::process::Command::new(env!("CARGO_BIN_EXE_dialect-opt"));
    tool.arg("--dialect-path").args([folder.path(), &input]);
    assert!(tool.output().unwrap().status.success());
    let checked = tool.arg("--verify-roundtrip").output().unwrap();
    assert!(!checked.status.success());
    assert_mentions(String::from_utf8_lossy(&checked.stderr), &["read back from its custom form"]);
}
