use super::{becomes, stays};

/// A loop that carries `%x` and `%y`.
fn carrying([x, y]: [&str; 2], body: &str, yielded: &str, used: &str) -> String {
    format!(
        "%r:2 = scf.for %i = %a to %b step %c1 iter_args(%x = {x}, %y = {y}) -> (index, index) {{
           {body} scf.yield {yielded} : index, index
         }} {{my.note}} use({used})"
    )
}

#[test]
fn a_value_that_only_goes_around_is_its_initial_one() {
    becomes(
        &carrying(["%c2", "%c2"], "use(%x)", "%y, %x", "%r#1"),
        "scf.for %i = %a to %b step %c1 { use(%c2) } {my.note} use(%c2)",
    );
    stays(&carrying(["%c2", "%c3"], "use(%x)", "%y, %x", "%r#1"));
}

#[test]
fn values_that_start_and_go_on_alike_are_one() {
    becomes(
        &carrying(["%c2", "%c2"], "%n = make(%x, %y)", "%n, %n", "%r#0, %r#1"),
        "%r = scf.for %i = %a to %b step %c1 iter_args(%x = %c2) -> index {
           %n = make(%x, %x)  scf.yield %n : index
         } {my.note} use(%r, %r)",
    );
    stays(&carrying(["%c2", "%c3"], "%n = make(%x, %y)", "%n, %n", "%r#0, %r#1"));
}

#[test]
fn a_value_that_nothing_reads_is_dropped() {
    becomes(
        &carrying(["%c2", "%c3"], "%n = make()", "%n, %x", ""),
        "scf.for %i = %a to %b step %c1 { %n = make() } {my.note} use()",
    );
    stays(&carrying(["%c2", "%c3"], "%n = make()", "%n, %x", "%r#1"));
    stays(&carrying(["%c2", "%c3"], "%n = make(%y)", "%n, %x", ""));
}

#[test]
fn a_while_loop_drops_values_on_both_of_its_edges() {
    becomes(
        "%r:3 = scf.while (%x = %a, %fixed = %b) : (index, index) -> (index, index, index) {
           %n = make(%x)  scf.condition(%p) %n, %fixed, %n : index, index, index
         } do { ^body(%u: index, %v: index, %w: index):
           %n = make(%v, %w)  scf.yield %n, %v : index, index
         } use(%r#1, %r#2)",
        "%r = scf.while (%x = %a) : (index) -> index {
           %n = make(%x)  scf.condition(%p) %n : index
         } do { ^body(%u: index): %n = make(%b, %u)  scf.yield %n : index } use(%b, %r)",
    );
}

#[test]
fn a_result_is_forwarded_only_if_every_case_yields_it() {
    let switch = |other| {
        format!(
            "%r = scf.index_switch %a -> index case 1 {{ use() scf.yield %b : index }}
                  default {{ scf.yield {other} : index }} use(%r)"
        )
    };
    becomes(&switch("%b"), "scf.index_switch %a case 1 { use() scf.yield } default {} use(%b)");
    stays(&switch("%a"));
}
