use dialect_registry::dialects::{func::Func, scf::Scf};
use dialect_registry::{Context, DialectRegistry, parse_module};

use super::{becomes, canonical, canonicalize, program, stays};

#[test]
fn a_known_condition_or_case_leaves_its_arm() {
    becomes("scf.if %true { use(%a) } else { use(%b) }", "use(%a)");
    becomes("%no = arith.constant false  scf.if %no { use(%a) }", "");
    let switch = |index| {
        format!("scf.index_switch {index} case 2 {{ use(%a) scf.yield }} default {{ use(%b) }}")
    };
    becomes(&switch("%c2"), "use(%a)");
    becomes(&format!("%big = arith.constant 0x100000002 : index {}", switch("%big")), "use(%b)");
    stays(&switch("%a"));
}

#[test]
fn a_negation_swaps_the_arms_if_there_are_two() {
    let not = "%n = arith.xori %p, %true : i1";
    becomes(
        &format!("{not} scf.if %n {{ use(%a) }} else {{ use(%b) }}"),
        "scf.if %p { use(%b) } else { use(%a) }",
    );
    stays(&format!("{not} scf.if %n {{ use(%a) }}"));
}

#[test]
fn each_arm_knows_the_condition() {
    let pick = "%x = arith.select %p, %a, %b : index  use(%x)";
    // With many uses outside, it is the arms that are searched.
    for outside in [1, 20] {
        let rest = r#""t.other"(%p) : (i1) -> () "#.repeat(outside);
        becomes(
            &format!("scf.if %p {{ {pick} }} else {{ {pick} }} {rest}"),
            &format!("scf.if %p {{ use(%a) }} else {{ use(%b) }} {rest}"),
        );
    }
    stays(&format!("scf.if %q {{ {pick} }}"));
}

#[test]
fn results_from_outside_are_selected_and_an_empty_else_goes() {
    becomes(
        "%r = scf.if %p -> index { use(%a) scf.yield %a : index } else { scf.yield %b : index }
         use(%r)",
        "%r = arith.select %p, %a, %b : index  scf.if %p { use(%a) }  use(%r)",
    );
    stays(
        "%r = scf.if %p -> index { %x = make() scf.yield %x : index } else { scf.yield %b : index }
         use(%r)",
    );
}

#[test]
fn neighbours_with_one_condition_merge() {
    becomes(
        "%r = scf.if %p -> index { %x = make() scf.yield %x : index } else { scf.yield %b : index }
         scf.if %p { use(%r) } else { use(%r, %r) }  use(%r)",
        "%r = scf.if %p -> index { %x = make() use(%x) scf.yield %x : index }
              else { use(%b, %b) scf.yield %b : index }  use(%r)",
    );
    becomes(
        "%n = arith.xori %p, %true : i1  scf.if %p { use(%a) }  scf.if %n { use(%b) }",
        "scf.if %p { use(%a) } else { use(%b) }",
    );
    stays("scf.if %p { use(%a) }  scf.if %q { use(%b) }");
    stays("scf.if %p { use(%a) }  use()  scf.if %p { use(%b) }");
}

#[test]
fn nested_conditionals_merge_if_both_elses_agree() {
    let nest = |inner_else| {
        format!(
            "%r = scf.if %p -> index {{
               %s = scf.if %q -> index {{ %x = make() scf.yield %x : index }}
                    else {{ scf.yield {inner_else} : index }}
               scf.yield %s : index
             }} else {{ scf.yield %a : index }}  use(%r)"
        )
    };
    becomes(
        &nest("%a"),
        "%never = arith.constant false  %both = arith.select %p, %q, %never : i1
         %r = scf.if %both -> index { %x = make() scf.yield %x : index }
              else { scf.yield %a : index }  use(%r)",
    );
    stays(&nest("%b"));
    stays("scf.if %p { scf.if %q { use(%a) } } else { use(%b) }");
    stays("scf.if %p { scf.if %q { use(%a) } else { use(%b) } }");
}

const BRANCHING: &str = r#"
    %r = scf.execute_region -> index {
      "t.branch"()[^one, ^two] : () -> ()
      ^one: %x = make(%a)  scf.yield %x : index
      ^two: %y = make(%b)  scf.yield %y : index
    }
    use(%r)"#;

#[test]
fn a_region_that_runs_once_is_inlined_where_its_blocks_fit() {
    becomes("scf.execute_region { use(%a) scf.yield }", "use(%a)");
    stays("scf.execute_region no_inline { use(%a) scf.yield }");
    becomes(
        BRANCHING,
        r#""t.branch"()[^one, ^two] : () -> ()
           ^one: %x = make(%a)  cf.br ^rest(%x : index)
           ^two: %y = make(%b)  cf.br ^rest(%y : index)
           ^rest(%r: index): use(%r)"#,
    );
    stays(&format!("scf.if %p {{ {BRANCHING} }}"));
    stays(r#"scf.execute_region { "t.trap"() : () -> () }"#);
}

#[test]
fn inlining_blocks_needs_cf_to_be_registered_but_not_loaded() {
    let registry = DialectRegistry::new();
    registry.insert::<(Func, Scf)>().unwrap();
    for (context, has_cf) in
        [(Context::with_registry(&registry).unwrap(), false), (crate::context(), true)]
    {
        context.allow_unregistered_dialects(true);
        let mut module = parse_module(&context, &program(BRANCHING)).unwrap();
        assert!(context.loaded_by_name("cf").is_none());
        canonicalize(&mut module);
        assert_eq!(module.to_string().contains("cf.br"), has_cf);
    }
}

#[test]
fn conditionals_that_feed_each_other_in_a_graph_stay_valid() {
    let conditional = |name, condition, other| {
        format!(
            r#"{name} = scf.if {condition} -> i1 {{
                 "t.use"() : () -> ()  %x = arith.xori {other}, %p : i1  scf.yield %x : i1
               }} else {{ scf.yield %p : i1 }}"#
        )
    };
    for (condition, left) in [("%p", 2), ("%true", 0)] {
        let text = canonical(&format!(
            r#"%p = "t.make"() : () -> i1  %true = arith.constant true {} {}
               %own = scf.if %true -> i1 {{ scf.yield %own : i1 }} else {{ scf.yield %p : i1 }}
               "t.use"(%a, %b, %own) : (i1, i1, i1) -> ()"#,
            conditional("%a", condition, "%b"),
            conditional("%b", condition, "%a"),
        ));
        assert_eq!(text.matches("scf.if").count(), left + 1, "{text}");
    }
}
