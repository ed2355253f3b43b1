use dialect_registry::{
    Context, Dependency, DialectDefinition, ErrorKind, Extension, Kind, Model, Result, Stage,
    interface,
};

use crate::catalogue::Numbered;
use crate::support::*;

fn attaching(key: &'static str, model: Model) -> Extension {
    Extension::keyed(key, move |stage: &mut Stage, _: &Toy| {
        stage.operation("toy.add").attach_model(model.clone());
        Ok(())
    })
}

#[test]
fn attachment_reaches_existing_handles_and_no_other_context() -> Result<()> {
    let (context, other) = (context_of([toy()], []), context_of([toy()], []));
    let (add, ty, attribute) = (
        context.operation_name("toy.add"),
        context.type_name("toy.matrix"),
        context.attribute_name("toy.matrix"),
    );
    assert!(
        !add.has_interface::<dyn Cost>()?
            && !ty.has_interface::<dyn Cost>()?
            && !attribute.has_interface::<dyn Cost>()?
    );
    let costs = Extension::new(|stage: &mut Stage, _: &Toy| {
        stage.operation("toy.add").attach::<dyn Cost>(Cheap);
        stage.ty("toy.matrix").attach::<dyn Cost>(Takes(2));
        stage.attribute("toy.matrix").attach::<dyn Cost>(Takes(3));
        stage.dialect("toy").attach::<dyn Cost>(Takes(4));
        Ok(())
    });
    context.append_registry(&registry_of([], [costs]))?;
    let models = [
        add.interface()?,
        ty.interface()?,
        attribute.interface()?,
        context.load::<Toy>()?.interface::<dyn Cost>()?,
    ];
    assert_eq!(models.map(|model| model.map(Cost::cycles)), [1, 2, 3, 4].map(Some));
    assert_eq!((cycles(&context, "toy.mul"), cycles(&other, "toy.add")), (None, None));
    Ok(())
}

#[test]
fn the_same_model_twice_is_harmless() {
    let shared = Model::new::<dyn Cost>(Takes(1));
    let keyed = || Model::keyed::<dyn Cost>("one", Takes(1));
    let plain = || Model::new::<dyn Cost>(Cheap);
    for (first, second) in [(plain(), plain()), (shared.clone(), shared), (keyed(), keyed())] {
        let context = context_of([toy()], [attaching("first", first), attaching("second", second)]);
        assert_eq!(
            (
                cycles(&context, "toy.add"),
                context.operation_name("toy.add").models().unwrap().len()
            ),
            (Some(1), 1)
        );
    }
}

#[test]
fn two_different_models_give_one_error_in_any_order() {
    let (first, second) = (
        attaching("first", Model::new::<dyn Cost>(Cheap)),
        attaching("second", Model::new::<dyn Cost>(Takes(2))),
    );
    let together = context_of([toy()], [first.clone(), second.clone()]).load::<Toy>().map(drop);
    assert_error(
        together.clone(),
        ErrorKind::ConflictingModels,
        &["'toy.add'", "Cheap` from extension `first`", "Takes` from extension `second`"],
    );

    let context = context_of([toy()], [second]);
    assert_eq!(cycles(&context, "toy.add"), Some(2));
    assert_eq!(context.append_registry(&registry_of([], [first])), together);
    assert_eq!(cycles(&context, "toy.add"), Some(2));
}

#[test]
fn an_extension_cannot_replace_a_declared_model() {
    let declared = DialectDefinition::dynamic("a", |a| {
        a.operation("a.op").attach::<dyn Cost>(Takes(2));
        Ok(())
    });
    let context = context_of([declared], [Runs::default().cost_of("a.op", &["a"])]);
    assert_error(
        context.load_by_name("a"),
        ErrorKind::ConflictingModels,
        &["Takes` from its declaration"],
    );
}

#[test]
fn each_of_many_interfaces_gets_its_own_answer() {
    macro_rules! for_numbers {
        ($check:ident) => { for_numbers!($check: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14) };
        ($check:ident: $($tens:literal)*) => { $(for_numbers!($check $tens: 0 1 2 3 4 5 6 7 8 9);)* };
        ($check:ident $tens:literal: $($ones:literal)*) => { $($check!({ 200 + $tens * 10 + $ones });)* };
    }
    let many = DialectDefinition::dynamic("a", |a| {
        let mut operation = a.operation("a.op");
        macro_rules! attach {
            ($number:tt) => {
                if $number % 3 != 0 {
                    operation.attach::<Numbered<$number>>(Numbered::<$number>);
                }
            };
        }
        for_numbers!(attach);
        Ok(())
    });
    let context = context_of([many], []);
    macro_rules! check {
        ($number:tt) => {
            assert_eq!(
                context.operation_name("a.op").has_interface::<Numbered<$number>>(),
                Ok($number % 3 != 0)
            )
        };
    }
    for_numbers!(check);
}

fn promising() -> DialectDefinition {
    DialectDefinition::dynamic("a", |a| {
        a.operation("a.op").promise::<dyn Cost>();
        a.operation("a.plain");
        Ok(())
    })
}

#[test]
fn a_promise_can_be_kept_before_or_after_the_dialect_loads() -> Result<()> {
    let provider = || Runs::default().cost_of("a.op", &["a"]);
    assert_eq!(cycles(&context_of([promising()], [provider()]), "a.op"), Some(1));

    let context = context_of([promising()], []);
    let name = context.operation_name("a.op");
    assert!(
        name.promises_or_has_interface::<dyn Cost>()?
            && !context.operation_name("a.plain").promises_or_has_interface::<dyn Cost>()?
    );
    for _ in 0..2 {
        assert_error(
            name.has_interface::<dyn Cost>(),
            ErrorKind::OpenPromise,
            &["`Cost`", "dialect 'a'", "'a.op'", "add the extension `costs`"],
        );
    }
    let open = context.open_promises()?;
    assert_eq!(
        (open.len(), open[0].kind, open[0].target.as_str(), open[0].interface),
        (1, Kind::Operation, "a.op", "Cost")
    );

    context.append_registry(&registry_of([], [provider()]))?;
    assert!(name.promises_or_has_interface::<dyn Cost>()? && name.has_interface::<dyn Cost>()?);
    assert_eq!(context.open_promises()?, []);
    Ok(())
}

#[test]
fn collecting_dialects_with_an_interface_fails_on_an_open_promise() -> Result<()> {
    let keeps =
        DialectDefinition::dynamic("keeps", |dialect| Ok(_ = dialect.attach::<dyn Cost>(Cheap)));
    let promises =
        DialectDefinition::dynamic("promises", |dialect| Ok(_ = dialect.promise::<dyn Cost>()));
    let context = context_of([keeps, promises], []);
    let names = || {
        Ok(context
            .loaded_dialects_with::<dyn Cost>()?
            .iter()
            .map(|(dialect, _)| dialect.namespace())
            .collect::<Vec<_>>())
    };
    context.load_by_name("keeps")?;
    assert_eq!(names(), Ok(vec!["keeps"]));
    let promises = context.load_by_name("promises")?;
    assert_error(
        names(),
        ErrorKind::OpenPromise,
        &["promised by dialect 'promises' but never implemented"],
    );
    assert_error(promises.interface::<dyn Cost>().map(drop), ErrorKind::OpenPromise, &[]);
    Ok(())
}

#[test]
fn a_query_loads_only_what_could_change_its_answer() {
    let registry = registry_of(
        [],
        [
            Runs::default().cost_of("d1.op", &["d1", "d50"]),
            Runs::default().cost_of("d2.op", &["d2", "d60", "absent"]),
        ],
    );
    registry.insert_all((0..100).map(|number| dialect(&format!("d{number}")))).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    let answers = on_threads(8, |_| (cycles(&context, "d1.op"), cycles(&context, "d2.op")));
    assert_eq!(answers, [(Some(1), None); 8]);
    assert_eq!(loaded(&context), ["builtin", "d1", "d2", "d50"]);

    context.append_registry(&registry_of([dialect("absent")], [])).unwrap();
    assert_eq!(cycles(&context, "d2.op"), Some(1));
}

#[test]
fn what_a_query_loads_does_not_depend_on_what_was_loaded_before() {
    let after = |preloaded: &[&str]| {
        let waits_for_c = Extension::by_name("idle", ["a", "c"], |_| Ok(()));
        let context = context_of(
            ["a", "b", "c"].map(dialect),
            [Runs::default().cost_of("a.op", &["a", "b"]), waits_for_c],
        );
        preloaded.iter().for_each(|name| _ = context.load_by_name(name).unwrap());
        assert_eq!(cycles(&context, "a.op"), Some(1));
        loaded(&context).join(" ")
    };
    assert_eq!(after(&[]), after(&["a", "b"]));
}

#[test]
fn an_owned_interface_loads_its_owner_and_is_not_listed() -> Result<()> {
    struct Offload;
    interface!(Offload, owner = "omp");
    let owner = DialectDefinition::new("omp", "omp", vec![Dependency::on::<Toy>()], |omp| {
        omp.on_dependency(Kind::Operation, "toy.add").attach::<Offload>(Offload);
        Ok(())
    });
    let context = context_of([toy()], []);
    let add = context.operation_name("toy.add");
    assert!(!add.has_interface::<Offload>()?);
    context.append_registry(&registry_of([owner], []))?;
    assert_eq!((add.models()?, loaded(&context)), (&[][..], vec!["builtin", "toy"]));
    assert!(
        add.has_interface::<Offload>()?
            && !context.operation_name("toy.mul").has_interface::<Offload>()?
    );
    assert_eq!((add.models()?, loaded(&context)), (&[][..], vec!["builtin", "omp", "toy"]));
    Ok(())
}

struct Hint(usize);
interface!(Hint);
impl dialect_registry::Contributable for Hint {}

#[test]
fn contributions_follow_the_attached_model_by_name_however_they_arrive() -> Result<()> {
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let model = |number: usize| match number {
            0 => Model::new::<Hint>(Hint(0)),
            _ => Model::contribution::<Hint>(&format!("{number:02}"), Hint(number)),
        };
        let extension = |number: usize| {
            let model = model(number);
            Extension::new(move |stage: &mut Stage, _: &Toy| {
                Ok(_ = stage.operation("toy.add").attach_model(model.clone()))
            })
        };
        let mut numbers: Vec<_> = (0..20).collect();
        random.shuffle(&mut numbers);
        let early = random.usize(..numbers.len());
        let registry = registry_of([toy()], []);
        numbers[..early].iter().for_each(|&number| _ = registry.add_extension(extension(number)));
        let context = Context::with_registry(&registry)?;
        let add = context.operation_name("toy.add");
        for count in early..numbers.len() {
            let mut expected = numbers[..count].to_vec();
            expected.sort_unstable();
            assert_eq!(add.interface::<Hint>()?.map(|hint| hint.0), expected.first().copied());
            assert!(add.contributions::<Hint>()?.map(|hint| hint.0).eq(expected), "seed {seed}");
            context.add_extension(extension(numbers[count]))?;
        }
    }
    Ok(())
}
