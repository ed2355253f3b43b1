//! What an alternative of `any_of` binds lasts only as long as it is the chosen one.

use dialect_registry::Context;

use crate::{assert_mentions, context_with, fault};

fn context(body: &str) -> Context {
    context_with(&format!(
        r#"irdl.dialect @d {{
          irdl.type @pair {{ %0 = irdl.any  %1 = irdl.any  irdl.parameters(a: %0, b: %1) }}
          irdl.operation @o {{
            %a = irdl.base "!builtin.integer"
            %b = irdl.base "!builtin.integer"
            {body}
          }}
        }}"#
    ))
}

fn fault_of(context: &Context, results: &str) -> Option<String> {
    fault(context, &format!(r#""d.o"() : () -> ({results})"#))
}

#[test]
fn an_alternative_that_fails_halfway_binds_nothing() {
    let context = context(
        "%same = irdl.parametric @d::@pair<%a, %a>
         %pair = irdl.base @d::@pair
         %either = irdl.any_of(%same, %pair)
         irdl.results(x: %either, y: %a)",
    );
    assert_eq!(fault_of(&context, "!d.pair<i8, i16>, i32"), None);
    assert_eq!(
        fault_of(&context, "!d.pair<i8, i16>, f32").unwrap(),
        "expected base type 'builtin.integer' but got 'builtin.f32'"
    );
}

#[test]
fn a_later_value_can_undo_an_earlier_choice() {
    let context = context("%either = irdl.any_of(%a, %b)  irdl.results(x: %either, y: %a, z: %b)");
    assert_eq!(fault_of(&context, "i8, i8, i16"), None);
    assert_eq!(fault_of(&context, "i16, i8, i16"), None);
    assert_eq!(fault_of(&context, "i32, i8, i16").unwrap(), "expected 'i32' but got 'i16'");
}

/// `count` results that each satisfy `alternatives`, and then an `i1`.
fn many_choices(count: usize, alternatives: &str) -> Context {
    let choice = |n| {
        format!(
            "%own{n} = irdl.base \"!builtin.integer\"  %{n} = irdl.any_of({alternatives}, \
             %own{n})\n"
        )
    };
    let (choices, results): (String, String) =
        (0..count).map(|n| (choice(n), format!("r{n}: %{n}, "))).unzip();
    context(&format!(
        "%i1 = irdl.is i1  %i8 = irdl.is i8  {choices} irdl.results({results} last: %i1)"
    ))
}

#[test]
fn only_choices_that_bind_are_tried_again_and_not_without_end() {
    let (valid, invalid) = ("i8, ".repeat(500) + "i1", "i8, ".repeat(500) + "i8");
    let (plain, binding) = (many_choices(500, "%i8"), many_choices(500, "%a, %b"));
    assert_eq!(fault_of(&plain, &valid), None);
    assert_eq!(fault_of(&binding, &valid), None);
    assert_eq!(fault_of(&plain, &invalid).unwrap(), "expected 'i1' but got 'i8'");
    assert_mentions(
        fault_of(&binding, &invalid).unwrap(),
        &["steps", "alternatives that do not overlap"],
    );
}
