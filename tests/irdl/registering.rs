//! IRDL dialects as registry entries.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};

use dialect_registry::irdl::{self, Reader};
use dialect_registry::{Context, DialectRegistry, ErrorKind, Extension, Model, Module, interface};

use crate::{assert_mentions, context_with, fault, load, read};

const TOY: &str = "irdl.dialect @toy {
  irdl.type @box { %0 = irdl.is i32 irdl.parameters(content: %0) }
  irdl.operation @make { %0 = irdl.base @toy::@box irdl.results(box: %0) }
}";
const USE: &str = r#""toy.make"() : () -> !toy.box<i32>"#;

fn registry_with(text: &str) -> DialectRegistry {
    let registry = DialectRegistry::new();
    irdl::register(&registry, read(text).unwrap()).unwrap();
    registry
}

#[test]
fn a_dialect_loads_on_first_use_in_each_context_and_fork() {
    let registry = registry_with(TOY);
    let (first, second) =
        (Context::with_registry(&registry).unwrap(), Context::with_registry(&registry).unwrap());
    let early_fork = first.fork();
    assert_eq!(fault(&first, USE), None);
    assert!(first.loaded_by_name("toy").is_some());
    let late_fork = first.fork();
    drop(first);
    assert!(second.loaded_by_name("toy").is_none() && early_fork.loaded_by_name("toy").is_none());
    for context in [&second, &early_fork, &late_fork] {
        assert_eq!(fault(context, USE), None);
        assert_eq!(
            fault(context, &USE.replace("i32", "i8")).unwrap(),
            "expected 'i32' but got 'i8'"
        );
    }
}

#[test]
fn the_same_definition_again_changes_nothing() {
    let (first, second) = (context_with(TOY), context_with(TOY));
    assert_eq!((fault(&first, USE), fault(&second, USE)), (None, None));
    load(&first, TOY).unwrap();
    let lines: Vec<_> = TOY.lines().collect();
    load(
        &first,
        &["// Moved and renamed.", lines[0], lines[2], lines[1], lines[3]]
            .join("\n")
            .replace("%0", "%x"),
    )
    .unwrap();
    assert_eq!(fault(&first, USE), None);
}

#[test]
fn a_changed_definition_is_an_error_that_names_both() {
    let context = context_with(TOY);
    let added = format!("\n{}", TOY.replace("@toy {", "@toy { irdl.operation @more"));
    for changed in [added, format!("\n{}", TOY.replace("i32", "i64"))] {
        let error = load(&context, &changed).unwrap_err();
        assert_eq!(error.cause().unwrap().kind(), ErrorKind::NamespaceClash);
        assert_eq!(error.position().unwrap().line, 2);
        assert_mentions(error.message(), &["'toy'", "at in.irdl:1:1", "at in.irdl:2:1"]);
        assert_mentions(
            irdl::register(&registry_with(TOY), read(&changed).unwrap()).unwrap_err(),
            &["in.irdl:1:1"],
        );
    }
    assert!(!context.is_registered_operation("toy.more").unwrap());
    assert_eq!(fault(&context, USE), None);
}

#[test]
fn the_namespace_of_a_native_dialect_is_refused() {
    let error = load(&Context::new(), "irdl.dialect @builtin").unwrap_err();
    assert_mentions(error, &["in.irdl:1:1: error", "Builtin", "IRDL definition"]);
}

#[test]
fn a_failed_batch_leaves_nothing_and_the_corrected_one_loads() {
    let batch = |last: &str| {
        format!("{TOY} irdl.dialect @last {{ irdl.type @t {{ %0 = irdl.base \"{last}\" }} }}")
    };
    let (registry, context) = (DialectRegistry::new(), Context::new());
    assert!(irdl::register(&registry, read(&batch("!toy.bx")).unwrap()).is_err());
    assert!(load(&context, &batch("!toy.bx")).is_err());
    assert!(load(&context, &format!("{TOY} irdl.dialect @builtin")).is_err());
    assert_eq!(registry.dialect_names(), ["builtin"]);
    assert_eq!(context.available_dialects(), ["builtin"]);

    irdl::register(&registry, read(&batch("!toy.box")).unwrap()).unwrap();
    load(&context, &batch("!toy.box")).unwrap();
    assert_eq!(registry.dialect_names(), ["builtin", "last", "toy"]);
    assert_eq!(fault(&context, USE), None);
}

#[test]
fn threads_may_append_one_definition_at_once() {
    for _ in 0..20 {
        let (context, start) = (Context::new(), Barrier::new(2));
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    let dialects = read(TOY).unwrap();
                    start.wait();
                    irdl::append(&context, dialects).unwrap();
                    assert_eq!(fault(&context, USE), None);
                });
            }
        });
    }
}

#[test]
fn eight_threads_parse_uses_of_one_unloaded_dialect() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let registry = registry_with(TOY);
    registry.add_extension(Extension::by_name("count", ["toy"], |_| {
        RUNS.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }));
    for round in 1..=100 {
        let (context, start) = (Context::with_registry(&registry).unwrap(), Barrier::new(8));
        let parse = || {
            start.wait();
            assert!(fault(&context, &USE.replace("i32", "i8")).is_some());
            Module::parse(&context, USE)
                .unwrap()
                .root()
                .children()
                .flat_map(|op| op.result_types())
                .next()
                .unwrap()
        };
        let types = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(parse)).map(|thread| thread.join().unwrap())
        });
        assert_eq!(types, [types[0]; 8]);
        assert_eq!(RUNS.load(Ordering::Relaxed), round);
    }
}

#[test]
fn a_dialect_takes_hooks_that_were_added_before_it() {
    struct Cost(u32);
    interface!(Cost);
    let registry = DialectRegistry::new();
    registry.add_hook("toy", Model::new::<Cost>(Cost(3)));
    irdl::register(&registry, read(TOY).unwrap()).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    assert_eq!(context.load_by_name("toy").unwrap().interface::<Cost>().unwrap().unwrap().0, 3);
}

#[test]
fn dialects_may_name_each_other() {
    let half = |this: &str, other: &str| {
        format!(
            "irdl.dialect @{this} {{
               irdl.type @list {{
                 %end = irdl.is unit
                 %any = irdl.any
                 %rest = irdl.parametric @{other}::@list<%any>
                 %either = irdl.any_of(%end, %rest)
                 irdl.parameters(rest: %either)
               }}
             }}"
        )
    };
    let registry = registry_with(&(half("even", "odd") + &half("odd", "even")));
    for (this, other) in [("even", "odd"), ("odd", "even")] {
        let context = Context::with_registry(&registry).unwrap();
        context.load_by_name(this).unwrap();
        assert!(context.loaded_by_name(other).is_some());
        assert!(
            dialect_registry::parse_type(&context, "!even.list<!odd.list<!even.list<unit>>>")
                .is_ok()
        );
        assert!(dialect_registry::parse_type(&context, "!even.list<!even.list<unit>>").is_err());
    }
}

#[test]
fn the_dialects_that_constraints_name_load_with_it_and_no_sooner() {
    let registry = DialectRegistry::new();
    for name in ["by_base", "by_value", "unrelated"] {
        let declare = |dialect: &mut dialect_registry::DialectBuilder| {
            dialect.ty(format!("{}.t", dialect.namespace()));
            Ok(())
        };
        registry.insert_dynamic(name, declare).unwrap();
    }
    let context = Context::with_registry(&registry).unwrap();
    let text = r#"irdl.dialect @d { irdl.type @t { %0 = irdl.base "!by_base.t" %1 = irdl.is !by_value.t } }"#;
    irdl::append(&context, Reader::new().parse(&context, text).unwrap()).unwrap();
    let loaded = || {
        ["by_base", "by_value", "unrelated", "irdl"]
            .map(|name| context.loaded_by_name(name).is_some())
    };
    assert_eq!(loaded(), [false; 4]);
    context.load_by_name("d").unwrap();
    assert_eq!(loaded(), [true, true, false, false]);
}

#[test]
fn a_parsed_module_is_read_only_if_irdl_is_registered() {
    let generic = r#""irdl.dialect"() <{sym_name = "d"}> ({ "irdl.type"() <{sym_name = "t"}> ({^bb0:}) : () -> () }) : () -> ()"#;
    let without = Context::new();
    without.allow_unregistered_dialects(true);
    let error = Reader::new().read(Module::parse(&without, generic).unwrap().root()).unwrap_err();
    assert_mentions(error, &["register the dialect"]);

    let with = Context::new();
    with.load::<irdl::Irdl>().unwrap();
    let dialects = Reader::new().read(Module::parse(&with, generic).unwrap().root()).unwrap();
    assert_eq!(dialects, read("irdl.dialect @d { irdl.type @t }").unwrap());
}
