use std::sync::Barrier;
use std::thread;

use dialect_registry::ir::{AffineOp, Resource};
use dialect_registry::*;

use crate::assert_refused;

#[test]
fn handles_are_small_and_can_be_shared() {
    fn size_of_shared<T: Copy + Send + Sync>() -> usize {
        size_of::<Option<T>>()
    }
    let word = size_of::<usize>();
    assert_eq!(
        [size_of_shared::<Type>(), size_of_shared::<Attribute>(), size_of_shared::<AffineExpr>()],
        [word; 3]
    );
    assert_eq!(size_of_shared::<Location>(), word + 8);
}

#[test]
fn racing_threads_get_one_node_for_each_key() {
    let (keys, threads) = (3000, 8);
    let context = Context::new();
    let start = Barrier::new(threads);
    let intern_all = |seed: u64| {
        let mut order: Vec<i64> = (0..keys).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut order);
        start.wait();
        let make = |key| {
            (
                key,
                Attribute::from_type(Type::tensor(&[key, 4], Type::f32(&context)).unwrap())
                    .unwrap(),
            )
        };
        let mut made: Vec<_> = order.into_iter().map(make).collect();
        made.sort_by_key(|&(key, _)| key);
        made
    };
    let all: Vec<_> = thread::scope(|scope| {
        let spawned: Vec<_> =
            (0..threads as u64).map(|seed| scope.spawn(move || intern_all(seed))).collect();
        spawned.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(all.iter().all(|made| *made == all[0]));
    for (key, attribute) in &all[0] {
        assert_eq!(attribute.to_string(), format!("tensor<{key}x4xf32>"));
    }
}

#[test]
fn many_threads_refetch_the_same_types_without_allocating() {
    let context = Context::new();
    let fetch =
        || (Type::memref(&[2, 3], Type::i32(&context)).unwrap(), StringAttr::new(&context, "name"));
    let first = fetch();
    thread::scope(|scope| {
        for _ in 0..64 {
            scope.spawn(|| {
                assert_eq!(
                    crate::forks::allocations_of(
                        || (0..100).for_each(|_| assert!(fetch() == first))
                    ),
                    0
                )
            });
        }
    });
}

#[test]
fn a_thread_can_outlive_the_contexts_it_used() {
    for round in 0..50 {
        // A new context often reuses the address of the last, and must not find its nodes.
        let context = Context::new();
        let ty = Type::vector(&[round % 3 + 1], Type::i64(&context)).unwrap();
        assert_eq!(ty.context().id(), context.id());
        assert_eq!(ty.to_string(), format!("vector<{}xi64>", round % 3 + 1));
    }
}

#[test]
fn attributes_outlive_the_thread_and_the_data_that_made_them() {
    let context = Context::new();
    let make = || {
        let text = String::from("short-lived");
        let elements = vec![
            Attribute::string(&context, &text),
            Attribute::distinct(Attribute::unit(&context)).unwrap(),
        ];
        Attribute::array(&context, &elements).unwrap()
    };
    let made = thread::scope(|scope| scope.spawn(make).join().unwrap());
    context.set_parallelism(Parallelism::Off);
    assert_eq!(made.to_string(), r#"["short-lived", distinct[0]<>]"#);
    assert_eq!(made.as_array().unwrap()[0], Attribute::string(&context, "short-lived"));
}

#[test]
fn a_handle_of_another_context_is_an_error() {
    let (here, there) = (Context::new(), Context::new());
    let (ty, attribute, name) =
        (Type::i32(&there), Attribute::unit(&there), StringAttr::new(&there, "a"));
    let tensor = Type::tensor(&[1], Type::i32(&here)).unwrap();
    assert_ne!(ty, Type::i32(&here));
    let phrase = "belongs to another context";
    assert_refused(Type::tuple(&here, &[ty]), phrase);
    assert_refused(Type::function(&here, &[], &[ty]), phrase);
    assert_refused(Type::tensor_with(&[1], Type::i32(&here), Some(attribute)), phrase);
    assert_refused(Attribute::array(&here, &[attribute]), phrase);
    assert_refused(Attribute::symbol_ref(StringAttr::new(&here, "a"), &[name]), phrase);
    assert_refused(Attribute::dense_resource(tensor, Resource::new(&there, "blob")), phrase);
    assert_refused(Attribute::affine_map(&here, 1, 0, &[AffineExpr::dim(&there, 0)]), phrase);
    assert_refused(
        Dictionary::new(&here, &[NamedAttribute { name, value: Attribute::unit(&here) }]),
        phrase,
    );
    assert_refused(
        Location::call_site(Location::unknown(&here), Location::file(name, 1, 1)),
        phrase,
    );
    assert_refused(Location::fused(&here, &[Location::file(name, 1, 1)], None), phrase);
    assert_refused(
        AffineExpr::binary(
            AffineOp::Add,
            AffineExpr::dim(&here, 0),
            AffineExpr::constant(&there, 0),
        ),
        phrase,
    );
}

#[test]
fn nesting_stops_at_the_limit_by_every_route_and_prints_up_to_it() {
    fn deepest<T: Copy + ToString>(mut value: T, wrap: impl Fn(T) -> Result<T>) {
        for levels in 0.. {
            match wrap(value) {
                Ok(deeper) => value = deeper,
                Err(error) => {
                    assert!(error.to_string().contains("nested at most 512 deep"), "{error}");
                    assert!(levels >= MAX_NESTING / 3 - 1 && value.to_string().len() > levels);
                    return;
                }
            }
        }
    }
    let context = &Context::new();
    let (name, symbol) = (StringAttr::new(context, "n"), AffineExpr::symbol(context, 0));
    deepest(Type::i1(context), |ty| Type::function(context, &[], &[ty]));
    deepest(Type::i1(context), |ty| {
        Type::tensor_with(&[], Type::i1(context), Some(Attribute::from_type(ty)?))
    });
    deepest(Attribute::unit(context), Attribute::distinct);
    deepest(Dictionary::empty(context), |inner| Dictionary::empty(context).with("a", inner.into()));
    deepest(Location::file(name, 1, 1), |location| Location::named(name, location));
    deepest(AffineExpr::dim(context, 0), |expr| AffineExpr::binary(AffineOp::Mod, expr, symbol));
}
