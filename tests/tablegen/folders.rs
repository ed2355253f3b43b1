//! Registering folders.

use std::sync::Barrier;
use std::{fs, ptr, thread};

use dialect_registry::define::OpDefinition;
use dialect_registry::tablegen::{ImportedDialect, append_folder, register_folder};
use dialect_registry::{Context, DialectRegistry};
use tempfile::TempDir;

use crate::assert_mentions;
use crate::compose::{Dialect, context_of};

fn has(context: &Context, operation: &str) -> bool {
    context.is_registered_operation(operation).unwrap()
}

#[test]
fn a_file_is_read_when_its_dialect_is_first_needed() {
    let folder = Dialect::new().op("early", "", "").folder();
    fs::write(folder.path().join("broken.dialect"), "never read").unwrap();
    let context = context_of(folder.path());
    assert_eq!(context.loaded_dialects().len(), 1);

    Dialect::new().op("late", "", "").write(folder.path());
    assert!(has(&context, "t.late") && !has(&context, "t.early"));
}

#[test]
fn racing_threads_and_forks_share_one_reading() {
    let folder = Dialect::new().op("one", "", "").folder();
    let context = context_of(folder.path());
    let forks: Vec<_> = (0..4).map(|_| context.fork()).collect();
    let (latecomer, barrier) = (context.fork(), Barrier::new(8));
    fn definition(context: &Context) -> &OpDefinition {
        context.operation_name("t.one").interface::<OpDefinition>().unwrap().unwrap()
    }
    thread::scope(|scope| {
        let racers = forks.iter().chain([&context; 4]).map(|context| {
            scope.spawn(|| {
                barrier.wait();
                definition(context)
            })
        });
        for racer in racers.collect::<Vec<_>>() {
            assert!(ptr::eq(racer.join().unwrap(), definition(&context)));
        }
    });
    folder.close().unwrap();
    assert!(ptr::eq(definition(&latecomer), definition(&context)));
}

#[test]
fn a_bundled_dialect_wins_even_where_it_was_not_registered() {
    let folder = Dialect::called("func").op("twin", "", "").folder();
    let registry = DialectRegistry::new();
    assert_eq!(register_folder(&registry, &folder).unwrap(), ["func"]);
    let context = Context::with_registry(&registry).unwrap();
    assert!(has(&context, "func.call") && !has(&context, "func.twin"));
    let func = context.load_by_name("func").unwrap();
    assert_eq!(func.interface::<ImportedDialect>().unwrap(), None);
}

#[test]
fn a_registered_dialect_wins_in_a_registry_and_in_a_context() {
    let folder = Dialect::new().op("twin", "", "").folder();
    Dialect::called("u").op("new", "", "").write(folder.path());
    let registry = DialectRegistry::new();
    let declare = |dialect: &mut dialect_registry::DialectBuilder| {
        dialect.operation("t.own");
        Ok(())
    };
    registry.insert_dynamic("t", declare).unwrap();
    let earlier = Context::with_registry(&registry).unwrap();
    assert_eq!(append_folder(&earlier, &folder).unwrap(), ["t", "u"]);
    assert_eq!(register_folder(&registry, &folder).unwrap(), ["t", "u"]);
    for context in [earlier, Context::with_registry(&registry).unwrap()] {
        assert!(has(&context, "t.own") && has(&context, "u.new") && !has(&context, "t.twin"));
    }
}

#[test]
fn the_first_of_two_folders_wins() {
    let first = Dialect::new().op("first", "", "").folder();
    let second = Dialect::new().op("second", "", "").folder();
    Dialect::called("u").op("only", "", "").write(second.path());
    let context = Context::new();
    for folder in [&first, &second, &first] {
        append_folder(&context, folder).unwrap();
    }
    assert!(has(&context, "t.first") && has(&context, "u.only") && !has(&context, "t.second"));
}

#[test]
fn the_checksum_tells_versions_apart() {
    let version = |name| {
        let context = Dialect::new().op(name, "", "").context();
        *context.load_by_name("t").unwrap().interface::<ImportedDialect>().unwrap().unwrap()
    };
    assert_eq!(version("a"), version("a"));
    assert_ne!(version("a"), version("b"));
}

#[test]
fn a_missing_folder_and_one_without_dialects_are_errors() {
    let (folder, registry) = (TempDir::new().unwrap(), DialectRegistry::new());
    let error = register_folder(&registry, folder.path().join("gone")).unwrap_err();
    assert_mentions(error, &["gone'", "name a folder that dialect-import has written to"]);

    for stray in ["notes.txt", "builtin.dialect", "a.b.dialect"] {
        let error = register_folder(&registry, &folder).unwrap_err();
        assert_mentions(error, &["it has no file called NAME.dialect"]);
        fs::write(folder.path().join(stray), "").unwrap();
    }
    assert!(register_folder(&registry, &folder).is_err());
}
