use super::{becomes, canonical, stays};

#[test]
fn a_loop_with_at_most_one_trip_goes() {
    let counted = |bounds| {
        format!(
            "%r = scf.for %i = {bounds} iter_args(%x = %b) -> index {{
               %n = make(%i, %x)  scf.yield %n : index
             }} use(%r)"
        )
    };
    becomes(&counted("%a to %a step %b"), "use(%b)");
    becomes(&counted("%c3 to %c2 step %b"), "use(%b)");
    becomes(&counted("%c2 to %c5 step %c3"), "%n = make(%c2, %b) use(%n)");
    for bounds in
        ["%c2 to %c6 step %c3", "%c2 to %c3 step %b", "%a to %b step %c0", "%c2 to %c3 step %minus"]
    {
        stays(&counted(bounds));
    }
}

#[test]
fn a_bound_that_adds_to_the_other_counts_only_if_it_cannot_wrap() {
    let counted = |sign, added, flag| {
        format!(
            "%end = arith.addi %a, {added} overflow<{flag}> : index
             scf.for {sign} %i = %a to %end step %c1 {{ use(%i) }}"
        )
    };
    becomes(&counted("", "%c1", "nsw"), "use(%a)");
    becomes(&counted("", "%minus", "nsw"), "");
    becomes(&counted("unsigned", "%c1", "nuw"), "use(%a)");
    stays(&counted("", "%c1", "nuw"));
    stays(&counted("unsigned", "%c1", "nsw"));
    stays(&counted("unsigned", "%minus", "nuw"));
}

#[test]
fn an_idle_loop_that_is_entered_gives_what_it_yields() {
    let idle = |end, yielded| {
        format!(
            "%r = scf.for %i = %c0 to {end} step %c1 iter_args(%x = %a) -> index {{
               scf.yield {yielded} : index
             }} use(%r)"
        )
    };
    becomes(&idle("%c4", "%b"), "use(%b)");
    stays(&idle("%b", "%b"));
    stays(&idle("%c4", "%i"));
}

#[test]
fn a_loop_stays_if_it_is_the_only_scope_of_a_stack_buffer() {
    let text = canonical(
        r#"%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
           scf.for %i = %c0 to %c1 step %c1 {
             %m = memref.alloca() : memref<i8>  "t.use"(%m) : (memref<i8>) -> ()
           }"#,
    );
    assert!(text.contains("scf.for"), "{text}");
}

#[test]
fn the_body_of_a_while_loop_knows_that_the_condition_held() {
    let repeated = |comparison: &str, used: &str| {
        format!(
            "%r = scf.while : () -> index {{
               %x = make()  %go = arith.cmpi slt, %x, %a : index  scf.condition(%go) %x : index
             }} do {{ ^body(%y: index): {comparison} use(%y, {used}) scf.yield }}"
        )
    };
    let picking = |operands| {
        let pick = "%z = arith.select %c, %c1, %c2 : index";
        repeated(&format!("%c = arith.cmpi {operands} : index {pick}"), "%z")
    };
    becomes(&picking("slt, %y, %a"), &repeated("", "%c1"));
    becomes(&picking("sge, %y, %a"), &repeated("", "%c2"));
    ["slt, %a, %y", "ult, %y, %a", "slt, %y, %b"].into_iter().for_each(|it| stays(&picking(it)));

    let test = r#"%go = "t.test"() : () -> i1"#;
    becomes(
        &format!(
            "%r = scf.while : () -> i1 {{ {test} scf.condition(%go) %go : i1 }}
             do {{ ^body(%held: i1): scf.if %held {{ use() }} scf.yield }}"
        ),
        &format!("scf.while : () -> () {{ {test} scf.condition(%go) }} do {{ use() scf.yield }}"),
    );
}

#[test]
fn a_while_loop_passes_its_arguments_on_in_order() {
    let passing = |passed, used, results| {
        format!(
            "%r:2 = scf.while (%x = %a, %y = %b) : (index, index) -> (index, index) {{
               scf.condition(%p) {passed} : index, index
             }} do {{ ^body(%u: index, %v: index):
               %m = make({used})  %n = make(%m)  scf.yield %m, %n : index, index
             }} use({results})"
        )
    };
    becomes(&passing("%y, %x", "%u, %v", "%r#0, %r#1"), &passing("%x, %y", "%v, %u", "%r#1, %r#0"));
}

#[test]
fn what_runs_exactly_when_the_body_will_moves_there() {
    let guarded = |condition, otherwise| {
        format!(
            "%r = scf.while : () -> index {{
               %x = make()
               %y = scf.if {condition} -> index {{ %z = make(%x)  scf.yield %z : index }}
                    else {{ {otherwise} scf.yield %a : index }}
               scf.condition(%p) %y : index
             }} do {{ ^body(%u: index): use(%u) scf.yield }} use(%r)"
        )
    };
    becomes(
        &guarded("%p", ""),
        "%r = scf.while : () -> index { %x = make()  scf.condition(%p) %x : index }
         do { ^body(%x: index): %z = make(%x)  use(%z) scf.yield } use(%a)",
    );
    stays(&guarded("%q", ""));
    stays(&guarded("%p", "use()"));
}

#[test]
fn a_parallel_loop_loses_its_trivial_dimensions() {
    let summing = |first_end, second_end| {
        format!(
            "%r = scf.parallel (%i, %j) = (%c2, %c0) to ({first_end}, {second_end}) step (%c1, %c1)
                  init (%a) -> index {{
               %x = make(%i, %j)
               scf.reduce(%x : index) {{ ^sum(%l: index, %m: index):
                 %s = make(%l, %m)  scf.reduce.return %s : index }}
             }} use(%r)"
        )
    };
    becomes(&summing("%c2", "%b"), "use(%a)");
    becomes(&summing("%c3", "%c1"), "%x = make(%c2, %c0)  %s = make(%a, %x)  use(%s)");
    becomes(
        &summing("%c3", "%b"),
        "%r = scf.parallel (%j) = (%c0) to (%b) step (%c1) init (%a) -> index {
           %x = make(%c2, %j)
           scf.reduce(%x : index) { ^sum(%l: index, %m: index):
             %s = make(%l, %m)  scf.reduce.return %s : index }
         } use(%r)",
    );
    stays(&summing("%c4", "%b"));
}

#[test]
fn nested_parallel_loops_merge_unless_the_inner_depends_on_the_outer() {
    let nest = |end| {
        format!(
            "scf.parallel (%i) = (%c0) to (%a) step (%c1) {{
               scf.parallel (%j) = (%c0) to ({end}) step (%c2) {{ use(%i, %j) }}
             }}"
        )
    };
    becomes(
        &nest("%b"),
        "scf.parallel (%i, %j) = (%c0, %c0) to (%a, %b) step (%c1, %c2) { use(%i, %j) }",
    );
    stays(&nest("%i"));
}

#[test]
fn a_forall_loses_its_trivial_dimensions_unless_it_is_mapped() {
    becomes(
        "scf.forall (%i, %j) in (%c1, %c4) { use(%i, %j) } {my.note}",
        "scf.forall (%j) in (4) { use(%c0, %j) } {my.note}",
    );
    becomes("scf.forall (%i) = (3) to (5) step (2) { use(%i) }", "use(%c3)");
    becomes("scf.forall (%i, %j) in (%a, 0) { use(%i, %j) }", "");
    becomes(
        "scf.forall (%i) in (%c1) { use(%i) } {mapping = [#t.thread]}",
        "scf.forall (%i) in (1) { use(%c0) } {mapping = [#t.thread]}",
    );
}

#[test]
fn a_forall_keeps_only_the_outputs_that_it_updates() {
    let (tensor, keep) = ("tensor<4xi8>", "(tensor<4xi8>, tensor<4xi8>) -> ()");
    let start = format!(r#"%t = "t.new"() : () -> {tensor}"#);
    let update = format!(r#"scf.forall.in_parallel {{ "t.put"(%y) : ({tensor}) -> () }}"#);
    becomes(
        &format!(
            r#"{start} %r:2 = scf.forall (%i) in (1) shared_outs(%x = %t, %y = %t)
                 -> ({tensor}, {tensor}) {{ "t.keep"(%x, %y) : {keep} {update} }}
               "t.keep"(%r#0, %r#1) : {keep}"#
        ),
        &format!(
            r#"{start} %r = scf.forall () in () shared_outs(%y = %t)
                 -> ({tensor}) {{ "t.keep"(%t, %y) : {keep} {update} }}
               "t.keep"(%t, %r) : {keep}"#
        ),
    );
}
