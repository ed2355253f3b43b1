//! Definitions that are deep, or have very many paths.

use std::fmt::Write;

use dialect_registry::Context;
use dialect_registry::irdl::{Constraint, DialectSpec, MAX_PARAMETRIC_BASES, ParametricSpec};

use crate::{assert_mentions, context_with, fault};

/// Constraints up to `%length`, each a link above `is i1`. In a link, `@` is the one below and `$`
/// its number.
fn chain(length: usize, link: &[&str]) -> String {
    let mut text =
        "%0 = irdl.is i1  %any = irdl.any  %integer = irdl.base \"!builtin.integer\"\n".to_owned();
    for (below, link) in link.iter().cycle().take(length).enumerate() {
        let link = link.replace('@', &format!("%{below}")).replace('$', &below.to_string());
        writeln!(text, "%is{below} = irdl.is ui{below}  %{} = {link}", below + 1).unwrap();
    }
    text
}

/// A context where `d.o` has a result, and `!d.t` and `#d.a` a parameter, at the top of a
/// [`chain`].
fn context_with_chain(length: usize, link: &[&str]) -> Context {
    let chain = chain(length, link);
    context_with(&format!(
        "irdl.dialect @d {{
           irdl.operation @o {{ {chain} irdl.results(value: %{length}) }}
           irdl.type @t {{ {chain} irdl.parameters(value: %{length}) }}
           irdl.attribute @a {{ {chain} irdl.parameters(value: %{length}) }}
         }}"
    ))
}

fn check_chain(length: usize, link: &[&str]) {
    let context = context_with_chain(length, link);
    assert_eq!(fault(&context, r#""d.o"() : () -> i1"#), None);
    assert_eq!(
        fault(&context, r#""d.o"() : () -> i8"#).unwrap(),
        "'i8' does not satisfy the constraint"
    );
}

#[test]
fn shared_constraints_are_tried_once() {
    check_chain(200, &["irdl.any_of(@, @, @)"]);
    check_chain(200, &["irdl.all_of(@, @)", "irdl.any_of(@, @)"]);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread
        .spawn(|| check_chain(20_000, &["irdl.all_of(@)", "irdl.any_of(@)"]))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn long_chains_are_simplified_to_fit_the_bound_on_steps() {
    check_chain(3000, &["irdl.any_of(@, @)"]);
    check_chain(3000, &["irdl.any_of(@, %is$)"]);
    check_chain(3000, &["irdl.all_of(@, %integer)", "irdl.any_of(@)"]);
    check_chain(3000, &["irdl.all_of(@, %any)", "irdl.any_of(%is$, @)"]);
    check_chain(3000, &["irdl.all_of(@, %0)", "irdl.any_of(@, %0)"]);

    let context = context_with_chain(3000, &["irdl.any_of(@, %is$)"]);
    assert_eq!(
        fault(&context, r#""d.o"() {a = #d.a<ui7>, t = !d.t<ui1500>} : () -> ui2999"#),
        None
    );
    assert_eq!(
        fault(&context, r#""d.o"() : () -> ui3000"#).unwrap(),
        "'ui3000' does not satisfy the constraint"
    );
}

#[test]
fn a_chain_that_stays_long_is_refused_at_each_use() {
    let link = ["irdl.all_of(@, %integer)", "irdl.any_of(@, %is$)"];
    check_chain(400, &link);
    let context = context_with_chain(3000, &link);
    for text in [r#""d.o"() : () -> i1"#, "!t = !d.t<i1>", "#a = #d.a<i1>"].repeat(2) {
        assert_mentions(
            fault(&context, text).unwrap(),
            &["more than 2048 steps", "fewer nested constraints"],
        );
    }
}

#[test]
fn too_many_parametric_bases_are_refused() {
    let build = |count| {
        let (mut dialect, mut ty) = (DialectSpec::new("d"), ParametricSpec::new("t"));
        let all = (0..count)
            .map(|n| ty.constraint(Constraint::Parametric(format!("!d.t{n}"), Vec::new())))
            .collect();
        ty.constraint(Constraint::AnyOf(all));
        dialect.add_type(ty).build()
    };
    build(MAX_PARAMETRIC_BASES).unwrap();
    assert_mentions(build(MAX_PARAMETRIC_BASES + 1).unwrap_err(), &["at most 4096 bases"]);
}
