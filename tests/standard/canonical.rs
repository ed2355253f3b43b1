//! What the tests of `canonicalize` share.

use dialect_registry::rewrite::{CANONICALIZE, Greedy, PatternSet};
use dialect_registry::{Context, Module, parse_module};

/// The standard dialects, with unregistered operations to stand for the rest of a program.
pub(crate) fn context() -> Context {
    let context = crate::context();
    context.allow_unregistered_dialects(true);
    context
}

pub(crate) fn parse<'c>(context: &'c Context, text: &str) -> Module<'c> {
    let module = parse_module(context, text).unwrap_or_else(|error| panic!("{text}: {error}"));
    module.verify().unwrap_or_else(|error| panic!("{text}: {error}"));
    module
}

/// The result must be valid and settled.
pub(crate) fn canonicalize<'c>(context: &'c Context, driver: Greedy, text: &str) -> Module<'c> {
    let mut module = parse(context, text);
    let root = module.root().id();
    let outcome = driver.apply(&mut module, root, &PatternSet::registered(CANONICALIZE));
    assert!(outcome.unwrap_or_else(|error| panic!("{text}: {error}")).has_settled, "{text}");
    module.verify().unwrap_or_else(|error| panic!("{text}: {error}"));
    module
}

/// Checks that a function with these arguments and the body `before` gets the body `after`.
#[track_caller]
pub(crate) fn assert_becomes(arguments: &str, before: &str, after: &str) {
    let context = context();
    let function = |body| format!("func.func @f({arguments}) {{\n{body}\n}}");
    let found = canonicalize(&context, Greedy::default(), &function(before)).to_string();
    let wanted = parse(&context, &function(after)).to_string();
    assert!(found == wanted, "{before}\nbecame\n{found}\ninstead of\n{wanted}");
}
