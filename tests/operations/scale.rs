//! Shapes on which recursion would overflow the stack, or a quadratic step would never finish.

use dialect_registry::*;

use crate::toy;

/// A module that holds `depth - 1` nested operations called `name`, each with an empty one beside
/// it.
fn nest<'c>(context: &'c Context, name: &str, depth: usize) -> Module<'c> {
    let mut module = Module::new(context).unwrap();
    let (body, mut inner) = (module.body().unwrap(), Vec::new());
    let mut builder = module.builder(InsertPoint::End(body), Location::unknown(context));
    for _ in 1..depth {
        inner = [inner, Vec::new()]
            .map(|ops| {
                let region = builder.create_region();
                builder.start_block(BlockPoint::End(region), &[]).unwrap();
                let point = builder.point;
                ops.into_iter().for_each(|op| builder.insert(point, op).unwrap());
                let state = builder.state(name).with_regions(&[region]);
                builder.create(&state).unwrap()
            })
            .to_vec();
    }
    inner.into_iter().for_each(|op| module.insert(InsertPoint::End(body), op).unwrap());
    module
}

#[test]
fn the_deepest_nest_allowed_verifies_and_prints_on_a_worker() {
    let context = toy::context();
    context.map_in_order(vec!["builtin.module", "toy.named", "x.op"], |name| {
        let module = nest(&context, name, MAX_REGION_DEPTH);
        module.verify().unwrap();
        assert_eq!(module.to_string().matches('}').count(), 2 * MAX_REGION_DEPTH - 1);
        assert!(
            nest(&context, name, MAX_REGION_DEPTH + 1).root().verify_all()[0]
                .message()
                .contains("limit of 256")
        );
    });
}

#[test]
fn a_far_deeper_nest_can_be_edited_but_is_not_printed() {
    let context = toy::context();
    let mut module = nest(&context, "x.op", 30_000);
    let top = module.root().children().next().unwrap().id();
    let copy = module.clone_op(top, &mut Mapping::default()).unwrap();
    assert_eq!(
        module.op(copy).unwrap().walk_post_order().count(),
        module.op(top).unwrap().walk().count()
    );
    module.erase(copy).unwrap();
    assert!(module.verify().is_err());
    let mut text = Vec::new();
    let error = module.root().write_to(&mut text, &PrintOptions::GENERIC).unwrap_err();
    assert!(text.is_empty() && error.to_string().contains("limit of 256"));
}

#[test]
fn a_long_chain_of_blocks_with_one_exit_and_one_value_stays_fast() {
    const COUNT: usize = 50_000;
    let context = toy::context();
    let mut module = Module::new(&context).unwrap();
    let (region, end) = (module.create_region(), InsertPoint::End(module.body().unwrap()));
    let mut builder = module.builder(end, Location::unknown(&context));
    builder.add(&builder.state("x.function").with_regions(&[region])).unwrap();
    let mut block =
        builder.start_block(BlockPoint::End(region), &[Type::index(&context); 2]).unwrap();
    let values: Vec<_> = builder.block(block).unwrap().arguments().map(Value::id).collect();
    let exit = builder.start_block(BlockPoint::End(region), &[]).unwrap();
    builder.build("toy.end", &[], &[]).unwrap();
    for _ in 0..COUNT {
        let next = builder.start_block(BlockPoint::Before(exit), &[]).unwrap();
        builder.point = InsertPoint::End(std::mem::replace(&mut block, next));
        builder
            .add(
                &builder
                    .state("toy.end")
                    .with_operands(&values[..1])
                    .with_successors(&[next, exit]),
            )
            .unwrap();
    }
    builder.point = InsertPoint::End(block);
    builder.build("toy.end", &[], &[]).unwrap();

    module.replace_all_uses(values[0], values[1]).unwrap();
    assert_eq!(module.value(values[1]).unwrap().uses().count(), COUNT);
    module.verify().unwrap();
    assert!(module.to_string().contains(&format!("// {COUNT} preds: ^bb0, ^bb1, ")));
}

#[test]
fn asking_for_the_order_between_insertions_at_one_place_stays_fast() {
    let context = toy::context();
    let mut module = Module::new(&context).unwrap();
    let mut builder =
        module.builder(InsertPoint::End(module.body().unwrap()), Location::unknown(&context));
    let [first, last] = [(); 2].map(|()| builder.build("toy.op", &[], &[]).unwrap());
    let (mut rng, mut newest) = (fastrand::Rng::with_seed(1), last);
    for number in 0..120_000 {
        builder.point = match (number / 30_000, rng.bool()) {
            (0, _) => InsertPoint::After(first),
            (1, _) => InsertPoint::Before(last),
            (2, true) => InsertPoint::After(newest),
            _ => InsertPoint::Before(newest),
        };
        newest = builder.build("toy.op", &[], &[]).unwrap();
        let op = builder.op(newest).unwrap();
        assert!(op.previous().unwrap().is_before(op) && op.is_before(op.next().unwrap()));
    }
    let ops = module.root().children();
    assert!(ops.clone().zip(ops.skip(1)).all(|(a, b)| a.is_before(b) && !b.is_before(a)));
}
