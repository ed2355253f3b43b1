//! Long rows, deep nests and wide loops settle within the driver's limits.

use super::{canonical, program};

fn repeat(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_long_chain_of_unread_values_is_dropped_in_one_go() {
    let (count, types) = (4000, list(4000, |_| "index".into()));
    let inits = list(count, |n| format!("%x{n} = %a"));
    let shifted = list(count - 1, |n| format!("%x{n}"));
    let text = canonical(&program(&format!(
        "%r:{count} = scf.for %i = %a to %b step %c1 iter_args({inits}) -> ({types}) {{
           %n = make()  scf.yield %n, {shifted} : {types}
         }}"
    )));
    assert!(text.contains("scf.for") && !text.contains("iter_args"));
}

#[test]
fn a_value_is_forwarded_through_a_deep_nest() {
    let open = |n| {
        let next = n + 1;
        format!(
            "%r{n} = scf.for %i{n} = %a to %b step %c1 iter_args(%x{next} = %x{n}) -> index {{\n"
        )
    };
    let close = repeat(199, |n| format!("}} scf.yield %r{} : index\n", 199 - n));
    let text = canonical(&program(&format!(
        "%x0 = make() {} use(%x200) scf.yield %x200 : index {close} }} use(%r0)",
        repeat(200, open)
    )));
    assert_eq!((text.matches("scf.for").count(), text.matches("iter_args").count()), (200, 0));
}

#[test]
fn a_row_of_conditionals_merges_into_groups_of_bounded_width() {
    let conditional = |n| {
        format!(
            "%r{n} = scf.if %p -> index {{ %x = make()  scf.yield %x : index }}
                     else {{ scf.yield %a : index }}\n"
        )
    };
    let used = list(600, |n| format!("%r{n}"));
    let text = canonical(&program(&format!("{} use({used})", repeat(600, conditional))));
    assert_eq!((text.matches("scf.if").count(), text.matches("t.make").count()), (3, 600));
}
