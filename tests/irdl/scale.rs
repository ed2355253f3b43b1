//! Definitions that are deep, or have very many paths.

use std::fmt::Write;

use dialect_registry::irdl::{Constraint, DialectSpec, MAX_PARAMETRIC_BASES, ParametricSpec};

use crate::{assert_mentions, context_with, fault};

/// Checks a result whose constraint is `length` links above `is i1`. `@` in a link is the one below.
fn check_chain(length: usize, link: &[&str]) {
    let mut text = "irdl.dialect @d { irdl.operation @o { %0 = irdl.is i1\n".to_owned();
    for (below, link) in link.iter().cycle().take(length).enumerate() {
        writeln!(text, "%{} = {}", below + 1, link.replace('@', &format!("%{below}"))).unwrap();
    }
    let context = context_with(&format!("{text} irdl.results(value: %{length}) }} }}"));
    assert_eq!(fault(&context, r#""d.o"() : () -> i1"#), None);
    assert_eq!(fault(&context, r#""d.o"() : () -> i8"#).unwrap(), "'i8' does not satisfy the constraint");
}

#[test]
fn shared_constraints_are_tried_once() {
    check_chain(200, &["irdl.any_of(@, @, @)"]);
    check_chain(200, &["irdl.all_of(@, @)", "irdl.any_of(@, @)"]);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(|| check_chain(20_000, &["irdl.all_of(@)", "irdl.any_of(@)"])).unwrap().join().unwrap();
}

#[test]
fn too_many_parametric_bases_are_refused() {
    let build = |count| {
        let (mut dialect, mut ty) = (DialectSpec::new("d"), ParametricSpec::new("t"));
        let all = (0..count).map(|n| ty.constraint(Constraint::Parametric(format!("!d.t{n}"), Vec::new()))).collect();
        ty.constraint(Constraint::AnyOf(all));
        dialect.add_type(ty).build()
    };
    build(MAX_PARAMETRIC_BASES).unwrap();
    assert_mentions(build(MAX_PARAMETRIC_BASES + 1).unwrap_err(), &["at most 4096 bases"]);
}
