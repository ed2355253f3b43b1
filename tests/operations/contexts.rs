//! IR that goes from one context to another, and modules that own theirs.

use std::sync::Arc;

use dialect_registry::*;

use crate::toy::{self, find, parse};

const RARE_KINDS: &str = r#"
    #id = distinct[0]<[1]>
    #map = affine_map<(d0)[s0] -> (d0 floordiv s0 + 2, d0 mod 3)>
    "x.first"() {a = #id, b = dense_resource<data> : tensor<2xi8>, c = #x.layout<#map>} : () -> ()
    "x.second"() {a = #id, b = dense_resource<data> : tensor<1xi16>, c = dense<[1, 2]> : !x.pair,
        d = affine_set<(d0) : (d0 - 1 >= 0, d0 == 0)>, e = sparse<[[1]], [7]> : tensor<4xi8>,
        f = dense<["a", "b"]> : tensor<2x!x.text>, g = 340282366920938463463374607431768211455 : ui128,
        h = "typed" : i1, i = memref<*xf32, 3>, j = tensor<*xi1>} : () -> () loc("a":1:2 to 3:4)
    {-# dialect_resources: {builtin: {data: "0x010000000708"}}, external_resources: {t: {k: true}} #-}"#;

fn everything(module: &Module<'_>) -> String {
    module.root().to_text(&PrintOptions { debug_info: true, ..PrintOptions::GENERIC })
}

#[test]
fn a_copy_outlives_the_context_of_its_original() {
    let (lasting, brief) = (toy::context(), toy::context());
    let original = parse(&brief, RARE_KINDS);
    let (copy, expected) = (original.root().copy_to(&lasting).unwrap(), everything(&original));
    drop(original);
    drop(brief);
    assert_eq!(everything(&copy), expected);
    assert!(expected.contains("0x010000000708") && expected.contains("k: true"));
}

#[test]
fn separate_imports_share_their_distinct_attributes_and_resources() -> Result<()> {
    let warm = toy::context();
    let (library, job) = (parse(&warm, RARE_KINDS), warm.fork());
    let mut module = Module::with_location(
        &job,
        library.root().location().to_attribute().copy_to(&job)?.as_location().unwrap(),
    )?;
    for op in library.root().children() {
        let copy = module.import(op, &mut Mapping::default())?;
        module.insert(InsertPoint::End(module.body()?), copy)?;
    }
    assert_eq!(everything(&module), everything(&library));
    Ok(())
}

#[test]
fn an_import_follows_its_mapping_and_a_refused_one_leaves_nothing() -> Result<()> {
    let (first, second) = (toy::context(), toy::context());
    let text = r#"%x = "toy.op"() : () -> i1  "toy.scope"(%x) ({ "x.unknown"() : () -> () }) : (i1) -> ()"#;
    let (source, mut target) = (parse(&first, text), parse(&second, r#""toy.op"() : () -> i1"#));
    let (scope, mut mapping) = (source.op(find(&source, "toy.scope"))?, Mapping::default());
    assert!(target.import(scope, &mut mapping).unwrap_err().to_string().contains("from outside"));

    let own = find(&target, "toy.op").result(0);
    mapping.values.insert(scope.operand(0).unwrap().id(), own);
    second.allow_unregistered_dialects(false);
    let error = target.import(scope, &mut mapping).unwrap_err();
    assert!(error.to_string().contains("'x' is not registered"), "{error}");
    assert!(target.detached_ops().count() == 0 && mapping.ops.is_empty());

    second.allow_unregistered_dialects(true);
    let copy = target.import(scope, &mut mapping)?;
    assert_eq!((target.op(copy)?.operand(0).unwrap().id(), mapping.ops[&scope.id()]), (own, copy));
    Ok(())
}

#[test]
fn an_operation_takes_the_definition_that_the_receiving_context_has() {
    let (bare, knowing) = (Context::new(), toy::context());
    bare.allow_unregistered_dialects(true);
    let text = r#""toy.call"() {callee = @f} : () -> ()"#;
    let copy = parse(&bare, text).root().copy_to(&knowing).unwrap();
    assert_eq!(everything(&copy), everything(&parse(&knowing, text)));
    assert!(everything(&copy).contains("<{callee = @f, tail = false}>"));
}

#[test]
fn chains_of_any_length_are_copied_on_a_small_stack() {
    let copy = || {
        let (first, second) = (Context::new(), Context::new());
        let frame = |line| Location::file(StringAttr::new(&first, "f"), line, 1);
        let calls = (0..50_000).try_fold(frame(0), |inner, n| Location::call_site(frame(n), inner));
        let terms: Vec<_> = (0..5_000).map(|n| format!("d0 floordiv {}", n + 2)).collect();
        let sum = parse_attribute(&first, &format!("affine_map<(d0) -> ({})>", terms.join(" + ")));
        for attribute in [calls.unwrap().to_attribute(), sum.unwrap()] {
            assert_eq!(attribute.copy_to(&second).unwrap().copy_to(&first), Ok(attribute));
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(copy).unwrap().join().unwrap();
}

#[test]
fn jobs_take_a_library_into_their_own_forks_on_any_thread() {
    let library = OwnedModule::new(toy::context(), |it| Ok::<_, Error>(parse(it, RARE_KINDS)));
    let library = Arc::new(library.unwrap());
    let job = |library: Arc<OwnedModule>| {
        std::thread::spawn(move || {
            let fork = library.context().fork();
            OwnedModule::new(fork, |fork| library.module().root().copy_to(fork)).unwrap()
        })
    };
    let jobs: Vec<_> = std::iter::repeat_n(Arc::clone(&library), 4).map(job).collect();
    let (expected, context) = (library.to_string(), Arc::downgrade(library.context()));
    let jobs: Vec<_> = jobs.into_iter().map(|job| job.join().unwrap()).collect();
    drop(library);
    assert!(context.upgrade().is_none() && jobs.iter().all(|job| job.to_string() == expected));
}
