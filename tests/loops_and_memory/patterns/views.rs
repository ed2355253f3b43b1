use super::{becomes, canonical, stays};

/// Makes a buffer with the first type, applies each step to the one before, which `$` stands for,
/// and keeps the last. A step is an operation without its types, and what the type of its result
/// has in its brackets.
fn chain(first: &str, steps: &[(&str, &str)]) -> String {
    let (mut text, mut ty) = (format!(r#"%m0 = "t.new"() : () -> memref<{first}>"#), first);
    for (number, &(step, result)) in steps.iter().enumerate() {
        let word = if step.contains("_shape $") { "into" } else { "to" };
        let step = step.replace('$', &format!("%m{number}"));
        text +=
            &format!("\n%m{} = memref.{step} : memref<{ty}> {word} memref<{result}>", number + 1);
        ty = result;
    }
    format!("{text}\n\"t.keep\"(%m{}) : (memref<{ty}>) -> ()", steps.len())
}

#[track_caller]
fn steps_become(first: &str, steps: &[(&str, &str)], expected: &[(&str, &str)]) {
    becomes(&chain(first, steps), &chain(first, expected));
}

const CAST: &str = "cast $";
const ANY: &str = "?xi8, strided<[?], offset: ?>";

#[test]
fn two_casts_or_transpositions_are_one_if_one_is_valid() {
    steps_become("4xi8", &[(CAST, "*xi8"), (CAST, "?xi8")], &[(CAST, "?xi8")]);
    stays(&chain("4xi8", &[(CAST, "?xi8"), (CAST, "5xi8")]));
    let space = "memory_space_cast $";
    steps_become("4xi8", &[(space, "4xi8, 1"), (space, "4xi8, 2")], &[(space, "4xi8, 2")]);
    let last = "3x4x2xi8, strided<[4, 1, 12]>";
    steps_become(
        "2x3x4xi8",
        &[
            ("transpose $ (i, j, k) -> (j, i, k)", "3x2x4xi8, strided<[4, 12, 1]>"),
            ("transpose $ (i, j, k) -> (i, k, j)", last),
        ],
        &[("transpose $ (i, j, k) -> (j, k, i)", last)],
    );
}

#[test]
fn a_subview_takes_in_constants_that_keep_it_inside() {
    steps_become(
        "8x8xi8",
        &[("subview $[%c1, %c2] [1, %c3] [1, %c2]", ANY)],
        &[("subview $[1, 2] [1, 3] [1, 2]", "3xi8, strided<[2], offset: 10>"), (CAST, ANY)],
    );
    stays(&chain("4xi8", &[("subview $[%c5] [%a] [%b]", ANY)]));
    stays(&chain("4xi8", &[("subview $[%minus] [%minus] [%c0]", ANY)]));
}

#[test]
fn a_subview_skips_a_cast_that_only_forgets() {
    let part = ("subview $[2] [3] [1]", "3xi8, strided<[1], offset: 2>");
    steps_become("8xi8", &[(CAST, "?xi8"), part], &[part]);
    stays(&chain("4xi8", &[(CAST, "?xi8"), part]));
    stays(&chain("?xi8", &[(CAST, "8xi8"), part]));
}

#[test]
fn a_subview_of_everything_goes() {
    let spelled = "2x4xi8, strided<[4, 1]>";
    steps_become("2x4xi8", &[("subview $[0, 0] [2, 4] [1, 1]", spelled)], &[(CAST, spelled)]);
    let part = ("subview $[%b] [%a] [1]", ANY);
    steps_become(ANY, &[part, ("subview $[0] [%a] [1]", ANY)], &[part]);
    stays(&chain(ANY, &[part, ("subview $[0] [%b] [1]", ANY)]));
}

#[test]
fn a_reinterpretation_skips_views_and_takes_in_valid_constants() {
    let step = |offset, size, stride| {
        format!("reinterpret_cast $ to offset: [{offset}], sizes: [{size}], strides: [{stride}]")
    };
    let unknown = (&*step("%a", "%b", "%a"), ANY);
    steps_become(ANY, &[("subview $[0] [%a] [%b]", ANY), unknown, unknown], &[unknown]);
    stays(&chain(ANY, &[("subview $[%a] [%a] [%b]", ANY), unknown]));
    steps_become(
        ANY,
        &[(&step("%c2", "%minus", "%c3"), ANY)],
        &[(&step("2", "%minus", "3"), "?xi8, strided<[3], offset: 2>"), (CAST, ANY)],
    );
    stays(&chain(ANY, &[(&step("%c0", "%c2", "%minus"), ANY)]));
}

#[test]
fn metadata_comes_from_the_type_and_is_not_put_back_together() {
    let (ty, any) = ("memref<4xi8, strided<[?], offset: 2>>", format!("memref<{ANY}>"));
    let new = format!(r#"%m = "t.new"() : () -> {ty}"#);
    let take = format!(
        "{new} %base, %offset, %size, %stride = memref.extract_strided_metadata %m
           : {ty} -> memref<i8>, index, index, index"
    );
    becomes(
        &format!("{take} use(%offset, %size, %stride)"),
        &format!("{take} use(%c2, %c4, %stride)"),
    );
    let keep = format!(r#""t.keep"(%r) : ({any}) -> ()"#);
    becomes(
        &format!(
            "{take} %r = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size],
               strides: [%stride] : memref<i8> to {any} {keep}"
        ),
        &format!("{new} %r = memref.cast %m : {ty} to {any} {keep}"),
    );
}

#[test]
fn a_view_of_bytes_learns_sizes_only_if_it_fits() {
    steps_become(
        "16xi8",
        &[(CAST, "?xi8"), ("view $[%a][%c4]", "?xi32")],
        &[("view $[%a][]", "4xi32"), (CAST, "?xi32")],
    );
    stays(&chain("16xi8", &[("view $[%a][%c5]", "?xi32")]));
    stays(&chain("16xi8", &[("view $[%a][%minus]", "?xi32")]));
    stays(&chain("16xi8", &[(CAST, "?xi8"), ("view $[%a][]", "5xi32")]));
}

#[test]
fn two_regroupings_are_one_if_their_groups_nest() {
    let flatten = ("collapse_shape $ [[0, 1, 2]]", "24xi8");
    let front = ("collapse_shape $ [[0, 1], [2]]", "6x4xi8");
    let split = ("expand_shape $ [[0, 1, 2]] output_shape [2, 3, 4]", "2x3x4xi8");
    let halve = ("expand_shape $ [[0, 1]] output_shape [6, 4]", "6x4xi8");
    let refine = ("expand_shape $ [[0, 1], [2]] output_shape [2, 3, 4]", "2x3x4xi8");
    steps_become("2x3x4xi8", &[front, ("collapse_shape $ [[0, 1]]", "24xi8")], &[flatten]);
    steps_become("24xi8", &[halve, refine], &[split]);
    steps_become("24xi8", &[split, front], &[halve]);
    steps_become("2x3x4xi8", &[flatten, halve], &[front]);
    steps_become("6x4xi8", &[("collapse_shape $ [[0, 1]]", "24xi8"), split], &[refine]);

    stays(&chain("6x4xi8", &[refine, ("collapse_shape $ [[0], [1, 2]]", "2x12xi8")]));
    stays(&chain(
        "2x3x4xi8",
        &[flatten, ("expand_shape $ [[0, 1]] output_shape [4, 6]", "4x6xi8")],
    ));
    let unknown = ("expand_shape $ [[0, 1]] output_shape [%a, %b]", "?x?xi8");
    stays(&chain("?x?x?xi8", &[(flatten.0, "?xi8"), unknown]));
}

#[test]
fn merged_unknown_sizes_are_multiplied() {
    let split = ("expand_shape $ [[0, 1, 2]] output_shape [2, %a, 4]", "2x?x4xi8");
    let direct = chain("?xi8", &[("expand_shape $ [[0, 1]] output_shape [2, %n]", "2x?xi8")]);
    becomes(
        &chain("?xi8", &[split, ("collapse_shape $ [[0], [1, 2]]", "2x?xi8")]),
        &direct.replace("%m1 =", "%n = arith.muli %a, %c4 : index  %m1 ="),
    );
}

#[test]
fn a_regrouping_skips_a_cast_if_the_sizes_agree() {
    let flatten = "collapse_shape $ [[0, 1]]";
    steps_become(
        "2x4xi8",
        &[(CAST, "?x4xi8"), (flatten, "?xi8")],
        &[(flatten, "8xi8"), (CAST, "?xi8")],
    );
    let split = |size| format!("expand_shape $ [[0, 1]] output_shape [{size}, 4]");
    steps_become(
        "8xi8",
        &[(CAST, "?xi8"), (&split("%c2"), "?x4xi8")],
        &[(&split("2"), "2x4xi8"), (CAST, "?x4xi8")],
    );
    for size in ["%c3", "%a"] {
        stays(&chain("8xi8", &[(CAST, "?xi8"), (&split(size), "?x4xi8")]));
    }
}

#[test]
fn a_cycle_of_casts_in_a_graph_is_not_followed_forever() {
    let text = canonical(
        "memref.dealloc %a : memref<?xi8>
         %a = memref.cast %b : memref<4xi8> to memref<?xi8>
         %b = memref.cast %a : memref<?xi8> to memref<4xi8>",
    );
    assert!(text.contains("memref.dealloc"), "{text}");
}
