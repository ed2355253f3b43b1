//! What `canonicalize` does to `cf` and `func`.

use dialect_registry::rewrite::Greedy;

use crate::canonical::{assert_becomes, canonicalize, context};

/// `use %x` stands for an operation that needs an `i8`, and `exit N` for a terminator.
#[track_caller]
fn check(before: &str, after: &str) {
    assert_becomes(ARGUMENTS, &expand(before), &expand(after));
}

const ARGUMENTS: &str = "%c: i1, %d: i1, %x: i8, %y: i8";

fn expand(body: &str) -> String {
    let (mut words, mut text) = (body.split_whitespace(), String::new());
    while let Some(word) = words.next() {
        text += &match word {
            "use" => format!("\"test.use\"({}) : (i8) -> ()\n", words.next().unwrap()),
            "exit" => format!("\"test.exit{}\"() : () -> ()\n", words.next().unwrap()),
            _ => format!("{word} "),
        };
    }
    text
}

#[test]
fn a_block_is_merged_with_its_only_predecessor() {
    check("cf.br ^a(%x : i8)  ^a(%v: i8): use %v  cf.br ^b  ^b: return", "use %x  return");
}

#[test]
fn a_long_block_takes_in_a_short_loop_header() {
    let uses = |value: &str| format!("use {value} ").repeat(50);
    let function = |middle: String| {
        format!(
            "cf.br ^head(%x : i8)  ^end: return
             ^head(%v: i8): use %v  {middle}  cf.cond_br %c, ^head(%y : i8), ^end"
        )
    };
    let before = function(format!("cf.br ^body(%v : i8)  ^body(%w: i8): {}", uses("%w")));
    check(&before, &function(uses("%v")));
}

#[test]
fn forwarding_blocks_are_skipped_and_weights_stay() {
    check(
        "cf.cond_br %c weights([1, 9]), ^a(%x : i8), ^end
         ^a(%v: i8): cf.br ^b(%y, %v : i8, i8)
         ^b(%p: i8, %q: i8): cf.br ^last(%q : i8)
         ^last(%r: i8): use %r  exit 1
         ^end: return",
        "cf.cond_br %c weights([1, 9]), ^last(%x : i8), ^end
         ^last(%r: i8): use %r  exit 1
         ^end: return",
    );
    check(
        "cf.switch %x : i8, [default: ^a, 1: ^b]  ^a: cf.br ^c  ^b: exit 1  ^c: exit 2",
        "cf.switch %x : i8, [default: ^c, 1: ^b]  ^b: exit 1  ^c: exit 2",
    );
}

#[test]
fn a_block_whose_argument_is_used_later_is_not_skipped() {
    let body = "cf.cond_br %c, ^a(%x : i8), ^other
        ^other: use %y  cf.br ^a(%y : i8)
        ^a(%v: i8): cf.br ^loop
        ^loop: use %v  cf.cond_br %d, ^loop, ^end
        ^end: return";
    check(body, body);
}

#[test]
fn a_ring_of_empty_blocks_settles_however_long() {
    for length in [1, 2, 3, 100] {
        let cases: String = (1..length).map(|at| format!(", {at}: ^b{at}")).collect();
        let ring: String =
            (0..length).map(|at| format!("^b{at}: cf.br ^b{}\n", (at + 1) % length)).collect();
        let text =
            format!("func.func @f(%x: i8) {{ cf.switch %x : i8, [default: ^b0{cases}] {ring} }}");
        let text = canonicalize(&context(), Greedy::default(), &text).to_string();
        assert!(text.contains("cf.br"), "{text}");
    }
}

#[test]
fn a_loop_that_is_cut_off_is_no_error() {
    check(
        "%no = arith.constant false  cf.cond_br %no, ^a(%x : i8), ^end
         ^a(%v: i8): use %v  cf.br ^b(%v : i8)
         ^b(%w: i8): use %w  cf.br ^a(%w : i8)
         ^end: return",
        "return",
    );
}

#[test]
fn a_known_condition_decides_the_branch() {
    check("%t = arith.constant true  cf.cond_br %t, ^a, ^b  ^a: exit 1  ^b: exit 2", "exit 1");
    check(
        "cf.cond_br %c, ^a, ^b  ^a: exit 1  ^b: use %x  cf.cond_br %c, ^a, ^d  ^d: exit 2",
        "cf.cond_br %c, ^a, ^b  ^a: exit 1  ^b: use %x  exit 2",
    );
    check(
        "cf.cond_br %c, ^a, ^b
         ^a: %v = arith.select %c, %x, %y : i8  use %v  cf.assert %c, \"holds\"  exit 1
         ^b: %w = arith.select %c, %x, %y : i8  use %w  exit 2",
        "cf.cond_br %c, ^a, ^b  ^a: use %x  exit 1  ^b: use %y  exit 2",
    );
}

#[test]
fn a_condition_is_not_known_where_two_ways_meet() {
    let body = "cf.cond_br %c, ^a, ^b  ^a: use %x  cf.br ^b  ^b: cf.assert %c, \"open\"  return";
    check(body, body);
}

#[test]
fn two_arms_to_one_block_become_a_select() {
    check(
        "cf.cond_br %c, ^a(%x, %x : i8, i8), ^a(%x, %y : i8, i8)
         ^a(%v: i8, %w: i8): use %v  use %w  return",
        "%w = arith.select %c, %x, %y : i8  use %x  use %w  return",
    );
}

#[test]
fn a_switch_loses_the_cases_that_say_nothing() {
    let exits = "^a: exit 1  ^b: exit 2";
    check(&format!("cf.switch %x : i8, [default: ^a, 1: ^a]  {exits}"), "exit 1");
    check(
        &format!("cf.switch %x : i8, [default: ^a, 1: ^a, -2: ^b, 1: ^b]  {exits}"),
        &format!("cf.switch %x : i8, [default: ^a, -2: ^b]  {exits}"),
    );
    for (flag, taken) in [("18446744073709551617", "exit 2"), ("1", "exit 1")] {
        let switch = "cf.switch %k : i128, [default: ^a, 18446744073709551617: ^b]";
        check(&format!("%k = arith.constant {flag} : i128  {switch}  {exits}"), taken);
    }
}

#[test]
fn a_switch_learns_from_the_one_before_it() {
    let exits = "^p: exit 1  ^q: exit 2";
    check(
        &format!(
            "cf.switch %x : i8, [default: ^a, 1: ^b]
             ^a: cf.switch %x : i8, [default: ^p, 1: ^q, 2: ^q]
             ^b: use %y  cf.switch %x : i8, [default: ^p, 1: ^q]  {exits}"
        ),
        &format!(
            "cf.switch %x : i8, [default: ^a, 1: ^b]
             ^a: cf.switch %x : i8, [default: ^p, 2: ^q]
             ^b: use %y  cf.br ^q  {exits}"
        ),
    );
}

#[test]
fn long_chains_become_one_block_from_either_end() {
    let link = |at| format!("^b{at}: use %x  cf.cond_br %t, ^b{0}, ^b{0}\n", at + 1);
    let links: String = (0..3000).map(link).collect();
    let body = expand(&format!("%t = arith.constant true  cf.br ^b0  {links} ^b3000: return"));
    for top_down in [true, false] {
        let (context, driver) = (context(), Greedy { top_down, ..Greedy::default() });
        let module = canonicalize(&context, driver, &format!("func.func @f(%x: i8) {{ {body} }}"));
        let function = module.root().children().next().unwrap();
        assert_eq!(function.body().unwrap().ops().count(), 3001);
    }
}

#[test]
fn a_call_of_a_known_function_becomes_direct() {
    let signature = "(i1, i1, i8, i8) -> ()";
    let rest =
        format!("(%d, %c, %y, %x) {{arg_attrs = [{{}}, {{}}, {{a.b}}, {{}}]}} : {signature}");
    check(
        &format!("%f = func.constant @f : {signature}  func.call_indirect %f{rest}  return"),
        &format!("func.call @f{rest}  return"),
    );
}
