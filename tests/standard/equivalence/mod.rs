//! Random expressions give the same after `canonicalize`, unless they were poison before.

mod evaluate;
mod generate;

use dialect_registry::rewrite::Greedy;
use dialect_registry::{Context, Module};

use self::evaluate::{Datum, evaluate};
use self::generate::{Family, Generator};
use crate::canonical::{canonicalize, context, parse};

/// Checks a function of integers on some inputs, and returns whether it was rewritten.
fn check(context: &Context, random: &mut fastrand::Rng, text: &str, inputs: usize) -> bool {
    let driver = Greedy { top_down: random.bool(), ..Greedy::default() };
    let (before, after) = (parse(context, text), canonicalize(context, driver, text));
    let size = |module: &Module<'_>| module.root().walk().count();
    for _ in 0..inputs {
        let (seed, index_width) = (random.u64(..), if random.bool() { 32 } else { 64 });
        let [wanted, found] = [&before, &after].map(|it| evaluate(it, seed, index_width));
        assert!(
            wanted == Datum::Poison || found == wanted,
            "{before}\ngives {wanted:?}, but\n{after}\ngives {found:?} with seed {seed}"
        );
    }
    size(&before) != size(&after)
}

fn check_family(family: Family, count: usize) {
    let (context, mut random) = (context(), fastrand::Rng::with_seed(7));
    let mut rewritten = 0;
    for _ in 0..count {
        let text = Generator::function(family, random.u64(..));
        rewritten += usize::from(check(&context, &mut random, &text, 16));
    }
    assert!(rewritten > count / 5, "only {rewritten} of {count} were rewritten");
}

#[test]
fn sums_and_products_keep_their_results() {
    check_family(Family::Arithmetic, 1500);
}

#[test]
fn bitwise_operations_and_selects_keep_their_results() {
    check_family(Family::Logic, 1000);
}

#[test]
fn casts_keep_their_results() {
    check_family(Family::Casts, 1000);
}

#[test]
fn comparisons_of_converted_integers_keep_their_results() {
    check_family(Family::Converted, 1000);
}
