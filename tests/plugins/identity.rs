//! Separately built libraries agree by what they declare, or are refused with both named.

use dialect_registry::DialectRegistry;

use super::*;

const USE: &str = r#""probe.op"() : () -> ()"#;

#[test]
fn an_interface_attached_in_one_library_is_found_in_another() {
    let host = Host::new();
    host.load(&probe("asks", &["OPERATION=\"op\"", "REPORT_PASS"])).unwrap();
    assert_fails(host.run("builtin.module(report)", USE), &["-:1:1: error: it has no weight"]);
    host.load(&probe("answers", &["WEIGHT=\"heavy\""])).unwrap();
    assert!(host.run("builtin.module(report)", USE).unwrap().contains(r#"probe.weight = "heavy""#));
}

#[test]
fn libraries_that_hold_the_same_dialect_agree() {
    let host = Host::new();
    host.load(&probe("same_a", &["OPERATION=\"op\""])).unwrap();
    let first = host.context.load_by_name("probe").unwrap();
    host.load(&probe("same_b", &["OPERATION=\"op\""])).unwrap();
    assert_eq!(host.context.load_by_name("probe").unwrap(), first);
}

#[test]
fn different_dialects_of_one_name_are_refused_with_both_files() {
    let host = Host::new();
    host.load(&probe("differs_a", &["OPERATION=\"op\""])).unwrap();
    let other = probe("differs_b", &["OPERATION=\"other\"", "REPORT_PASS"]);
    assert_fails(host.load(&other), &["namespace 'probe'", "libdiffers_a.so", "libdiffers_b.so"]);
    assert!(!host.context.is_registered_operation("probe.other").unwrap());
    assert!(host.passes.list().iter().all(|pass| pass.name != "report"));
}

#[test]
fn a_dialect_of_the_host_is_not_replaced() {
    let (registry, passes) = (DialectRegistry::new(), PassRegistry::new());
    let definition =
        dialect_registry::DialectDefinition::new("probe", "the host's probe", Vec::new(), |_| {
            Ok(())
        });
    registry.insert_definition(definition).unwrap();
    let plugin = open(&probe("intruder", &["OPERATION=\"op\""])).unwrap();
    assert_fails(plugin.add_to(&registry, &passes), &["the host's probe", "libintruder.so"]);
}

#[test]
fn two_models_of_one_interface_are_refused_with_both_keys() {
    let host = Host::new();
    host.load(&probe("weighs_a", &["OPERATION=\"op\"", "WEIGHT=\"light\""])).unwrap();
    host.context.load_by_name("probe").unwrap();
    assert_fails(
        host.load(&probe("weighs_b", &["WEIGHT=\"heavy\""])),
        &["probe.weight", "weighs_a", "weighs_b"],
    );
}

#[test]
fn a_pass_name_that_is_taken_keeps_the_dialects_out() {
    let host = Host::new();
    host.load(&probe("takes_a", &["REPORT_PASS"])).unwrap();
    assert_fails(
        host.load(&probe("takes_b", &["OPERATION=\"op\"", "REPORT_PASS"])),
        &["takes_a", "takes_b"],
    );
    assert_eq!(host.context.find_dialect("probe"), Ok(None));
}
