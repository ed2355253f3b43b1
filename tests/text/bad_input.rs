//! Files as people really save them, and files made to exhaust the parser.

use dialect_registry::{MAX_NESTING, MAX_REGION_DEPTH, PrintOptions};

use crate::{error, holding, reprint, reprint_with};

const CLEAN: &str = "// a comment\n#m = #d.x<1,\n 2>\n\"t.a\"() ({\n  \"t.b\"() {a = #m} : () -> ()\n}) : () -> ()\n";

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let with_locations = PrintOptions { debug_info: true, ..PrintOptions::default() };
    let expected = reprint_with(CLEAN, &with_locations).unwrap();
    let latin_1 = [b"// caf\xE9", &CLEAN.as_bytes()[2..]].concat();
    for saved in
        [format!("\u{FEFF}{CLEAN}").into_bytes(), CLEAN.replace('\n', "\r\n").into_bytes(), latin_1]
    {
        assert_eq!(reprint_with(saved, &with_locations).unwrap(), expected);
    }
    assert_eq!(reprint(CLEAN.replace('\n', "\r\r\n")), reprint(CLEAN));
    assert_eq!(reprint(CLEAN.replace("  ", "\t").trim_end()), reprint(CLEAN));
}

#[test]
fn strings_keep_any_bytes() {
    assert!(
        reprint(b"\"t.a\"() {a = \"\xE9\t\xE4\xB8\xAD\"} : () -> ()")
            .contains(r#""\E9\09\E4\B8\AD""#)
    );
}

#[test]
fn other_formats_are_named() {
    assert!(error(b"ML\xEFR\x0DMLIR22").message().contains("convert it with `mlir-opt"));
    assert!(error(b"\xFF\xFEm\0o\0").message().contains("UTF-16"));
}

#[test]
fn an_excerpt_is_short_and_has_no_control_characters() {
    let filler = "1, ".repeat(10_000);
    let shown = error(holding(&format!("[{filler}\u{1B}[2J {filler}]"))).to_string();
    assert!(shown.len() < 1000 && !shown.contains('\u{1B}'), "{shown}");
}

/// Each way for an attribute to nest: what comes before, opens a level, stands in the middle,
/// closes a level, and comes after.
const ROUTES: &[[&str; 5]] = &[
    ["", "[", "1", "]", ""],
    ["", "{a = ", "1", "}", ""],
    ["", "tuple<", "i1", ">", ""],
    ["", "() -> (", "i1", ")", ""],
    ["", "memref<1x", "i1", ">", ""],
    ["loc(", "\"n\"(", "unknown", ")", ")"],
    ["affine_map<(i) -> (", "(", "i", ")", ")>"],
    ["affine_map<(i) -> (", "- ", "i", "", ")>"],
    ["affine_map<(i)[n] -> (", "", "i", " floordiv n", ")>"],
];

fn nest([before, open, middle, close, after]: [&str; 5], depth: usize) -> String {
    format!("{before}{}{middle}{}{after}", open.repeat(depth), close.repeat(depth))
}

fn in_regions(text: &str, depth: usize) -> String {
    nest(["", "\"t.r\"() ({\n", text, "}) : () -> ()\n", ""], depth)
}

#[test]
fn nesting_near_both_limits_at_once_fits_the_stack() {
    for &route in ROUTES {
        let text = in_regions(&holding(&nest(route, MAX_NESTING - 8)), MAX_REGION_DEPTH - 2);
        let printed = reprint(&text);
        assert_eq!(reprint(&printed), printed);
    }
}

#[test]
fn nesting_past_the_limit_is_refused_by_every_route() {
    let more = [
        ["dense<", "[", "1", "]", "> : tensor<1xi8>"],
        ["", "tensor<i1, ", "1", ">", ""],
        ["", "distinct[0]<", "1", ">", ""],
        ["", "loc(fused<", "1", ">[])", ""],
        ["", "1 : tensor<i1, ", "1", ">", ""],
    ];
    for &route in ROUTES.iter().chain(&more) {
        let message = error(holding(&nest(route, 100_000))).message().to_owned();
        assert!(message.contains(&MAX_NESTING.to_string()), "{route:?}: {message}");
    }
    for text in [in_regions("", 100_000), "module {".repeat(100_000)] {
        assert!(error(text).message().contains(&MAX_REGION_DEPTH.to_string()));
    }
}

#[test]
fn failures_nested_in_opaque_bodies_take_no_exponential_time() {
    let text = nest(["", "#d.x<distinct[0]<", "1", " ?>>", ""], 100);
    assert!(reprint(holding(&text)).contains(&text));
}

#[test]
fn a_huge_name_gets_no_suggestion() {
    let message = |length| {
        let name = "a".repeat(length);
        error(format!("#{name}b = 1\n{}", holding(&format!("#{name}c")))).message().to_owned()
    };
    assert!(message(20).contains("did you mean"));
    assert!(!message(1_000_000).contains("did you mean"));
}

#[test]
fn an_opaque_name_that_ends_in_a_dash_reads_back() {
    let printed = reprint(holding("!d.a-"));
    assert_eq!(reprint(&printed), printed);
}

#[test]
fn aliases_cannot_nest_or_grow_without_bound() {
    let chain = |count: usize, body: fn(usize) -> String| {
        let definitions: String =
            (1..=count).map(|n| format!("#a{n} = {}\n", body(n - 1))).collect();
        format!("#a0 = 1\n{definitions}{}", holding(&format!("#a{count}")))
    };
    assert!(
        error(chain(10_000, |n| format!("[#a{n}]"))).message().contains(&MAX_NESTING.to_string())
    );
    error(chain(10_000, |n| format!("#d.x<#a{n}>")));
    let without_aliases = PrintOptions { local_scope: true, ..PrintOptions::default() };
    for doubling in
        [chain(100, |n| format!("[#a{n}, #a{n}]")), chain(100, |n| format!("#d.x<#a{n}, #a{n}>"))]
    {
        assert!(reprint(&doubling).len() < 100_000);
        assert!(reprint_with(&doubling, &without_aliases).unwrap().contains("repeat too often"));
        assert!(error(doubling + "#bad = loc(#a100)").to_string().len() < 1 << 16);
    }
    let often = chain(14, |n| format!("[#a{n}, #a{n}]")) + &holding("#a14").repeat(1000);
    assert!(reprint_with(often, &without_aliases).unwrap().contains("repeat too often"));
    assert_eq!(reprint(chain(10_000, |n| format!("#a{n}"))), reprint(holding("1")));
}

#[test]
fn absurd_widths_and_counts_are_refused() {
    for (text, phrase) in [
        (holding("i99999999999999999999"), "limited to 16777215 bits"),
        (holding("tensor<99999999999999999999xi8>"), "invalid dimension"),
        (holding(&format!("{} : i16777215", "9".repeat(1_000_000))), "limited to 65536 bits"),
        (holding("dense<-1> : tensor<2xi16777215>"), "limited to 65536 bits"),
        (holding(&format!("array<i65536: {}1>", "1,".repeat(10_000))), "very wide elements"),
        ("%x:4000000000 = \"t.a\"() : () -> i1".to_owned(), "was provided 4000000000"),
    ] {
        assert!(error(&text).message().contains(phrase), "{phrase}");
    }
}

#[test]
fn a_huge_splat_stays_small() {
    let splat = "dense<7> : tensor<1000000000x1000000000xi64>";
    assert!(reprint(holding(splat)).contains(splat));
}
