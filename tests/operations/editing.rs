use dialect_registry::*;

use crate::toy::{self, assert_refused, find, parse};

fn builder<'m, 'c>(module: &'m mut Module<'c>) -> Builder<'m, 'c> {
    module.builder(InsertPoint::End(module.body().unwrap()), Location::unknown(module.context()))
}

#[test]
fn modules_and_views_can_cross_threads() {
    fn assert_send_and_sync<T: Send + Sync>() {}
    assert_send_and_sync::<(Module, Op, Block, Region, Value, SymbolTables, SymbolSummary)>();
}

#[test]
fn building_an_operation_loads_its_dialect() {
    let context = Context::with_registry(&toy::registry()).unwrap();
    let mut module = Module::new(&context).unwrap();
    assert!(context.loaded_by_name("toy").is_none());
    builder(&mut module).build("toy.op", &[], &[]).unwrap();
    assert!(context.loaded_by_name("toy").is_some());
}

#[test]
fn an_unknown_dialect_or_operation_is_an_error_that_names_it() {
    let context = Context::with_registry(&toy::registry()).unwrap();
    let mut module = Module::new(&context).unwrap();
    let mut builder = builder(&mut module);
    assert_refused(
        builder.build("tyo.op", &[], &[]),
        "'tyo' is not registered (did you mean 'toy'?)",
    );
    assert_refused(
        builder.build("toy.cal", &[], &[]),
        "unknown operations (did you mean 'toy.call'?)",
    );
    assert_eq!(module.root().walk().count(), 1);
}

#[test]
fn handles_of_another_context_are_refused() {
    let (context, other) = (toy::context(), toy::context());
    let mut module = Module::new(&context).unwrap();
    let mut builder = builder(&mut module);
    let state = builder.state("toy.op");
    for foreign in [
        state.clone().with_results(&[Type::index(&other)]),
        OperationState { name: other.operation_name("toy.op"), ..state.clone() },
        OperationState { location: Location::unknown(&other), ..state.clone() },
        OperationState { properties: Some(Attribute::unit(&other)), ..state.clone() },
        OperationState { attributes: Some(Dictionary::empty(&other)), ..state.clone() },
    ] {
        assert_refused(builder.add(&foreign), "another context");
    }
    assert_refused(module.absorb(&mut Module::new(&other).unwrap()), "another context");
}

#[test]
fn stale_and_foreign_ids_never_alias() {
    let context = toy::context();
    let (mut module, mut twin) = (Module::new(&context).unwrap(), Module::new(&context).unwrap());
    let types = [Type::index(&context)];
    let old = builder(&mut module).build("toy.op", &[], &types).unwrap();
    let foreign = builder(&mut twin).build("toy.op", &[], &types).unwrap();
    module.erase(old).unwrap();
    let new = builder(&mut module).build("toy.op", &[], &types).unwrap();
    for id in [old, foreign] {
        assert_refused(module.op(id), "not in this module");
        assert_refused(
            builder(&mut module).build("toy.op", &[id.result(0)], &[]),
            "not in this module",
        );
    }
    assert_refused(module.value(new.result(1)), "has no result #1");
    assert_refused(module.value(new.result(usize::MAX)), "has no result");
}

#[test]
fn a_builder_keeps_the_order_of_building_at_every_point() {
    let context = toy::context();
    let mut module = parse(&context, r#""x.old"() : () -> ()"#);
    let (old, body) = (find(&module, "x.old"), module.body().unwrap());
    for (point, names) in
        [(InsertPoint::Start(body), ["x.a", "x.b"]), (InsertPoint::After(old), ["x.c", "x.d"])]
    {
        let mut builder = module.builder(point, Location::unknown(&context));
        names.iter().for_each(|name| drop(builder.build(name, &[], &[])));
    }
    assert!(
        module
            .root()
            .children()
            .map(|op| op.name().as_str())
            .eq(["x.a", "x.b", "x.old", "x.c", "x.d"])
    );
}

#[test]
fn an_operation_cannot_be_built_inside_its_own_region() {
    let context = toy::context();
    let mut module = Module::new(&context).unwrap();
    let region = module.create_region();
    let mut builder = builder(&mut module);
    builder.start_block(BlockPoint::End(region), &[]).unwrap();
    let state = builder.state("toy.op").with_regions(&[region]);
    assert_refused(builder.add(&state), "into itself");
    assert_refused(builder.create(&state.clone().with_regions(&[region])), "twice");
    builder.create(&state).unwrap();
    assert_refused(builder.create(&state), "already belongs");
}

#[test]
fn inherent_attributes_live_in_the_properties_and_have_defaults() {
    let context = toy::context();
    let mut module = parse(&context, r#""toy.call"() {callee = @f, extra} : () -> ()"#);
    let call = find(&module, "toy.call");
    let text = |module: &Module| module.op(call).unwrap().to_text(&PrintOptions::GENERIC);
    assert_eq!(text(&module), r#""toy.call"() <{callee = @f, tail = false}> {extra} : () -> ()"#);

    module.set_attribute(call, "tail", Attribute::bool(&context, true)).unwrap();
    module.set_attribute(call, "a", Attribute::unit(&context)).unwrap();
    module.remove_attribute(call, "callee").unwrap();
    assert_eq!(text(&module), r#""toy.call"() <{tail = true}> {a, extra} : () -> ()"#);
    assert!(
        module.op(call).unwrap().attributes().map(|entry| entry.name).eq(["a", "extra", "tail"])
    );

    module.remove_attribute(call, "tail").unwrap();
    assert_eq!(text(&module), r#""toy.call"() <{tail = false}> {a, extra} : () -> ()"#);
    let tail =
        Dictionary::new(&context, &[NamedAttribute::new("tail", Attribute::bool(&context, true))])
            .unwrap();
    module.set_attributes(call, Some(tail)).unwrap();
    assert_eq!(text(&module), r#""toy.call"() <{tail = true}> : () -> ()"#);
    assert_refused(
        module.set_properties(call, Some(Attribute::unit(&context))),
        "expected DictionaryAttr",
    );
}

#[test]
fn an_unknown_property_of_an_operation_with_a_custom_form_becomes_discardable() {
    let context = toy::context();
    let module = parse(
        &context,
        r#""builtin.module"() <{x.a = 1, sym_name = "m"}> ({ ^b: }) {x.a = 2, x.b} : () -> ()"#,
    );
    let generic = |module: &Module| module.root().to_text(&PrintOptions::GENERIC);
    assert!(generic(&module).ends_with("}) {x.a = 1 : i64, x.b} : () -> ()\n"));
    assert_eq!(generic(&parse(&context, &module.to_string())), generic(&module));
}

#[test]
fn operations_that_use_each_other_are_erased_together() {
    let context = toy::context();
    let mut module = parse(&context, r#"%a = "x.a"(%b) : (i1) -> i1  %b = "x.b"(%a) : (i1) -> i1"#);
    let (a, b) = (find(&module, "x.a"), find(&module, "x.b"));
    assert_refused(module.erase(a), "'x.b' at test:1:35 still uses it");
    assert_refused(module.erase(module.root().id()), "root");
    module.erase_all(&[a, b, a]).unwrap();
    assert_eq!(module.to_string(), "module {\n}\n");
}

#[test]
fn inlining_a_block_replaces_its_arguments() {
    let context = toy::context();
    let text = r#"%v = "x.v"() : () -> i1  "x.outer"() ({ ^b(%a: i1): "x.use"(%a) : (i1) -> () }) : () -> ()"#;
    let mut module = parse(&context, text);
    let (value, outer) = (find(&module, "x.v").result(0), find(&module, "x.outer"));
    let block = module.op(outer).unwrap().body().unwrap().id();
    assert_refused(
        module.inline_block(block, InsertPoint::Before(outer), &[]),
        "1 arguments with 0 values",
    );
    module.inline_block(block, InsertPoint::Before(outer), &[value]).unwrap();
    module.erase(outer).unwrap();
    assert_eq!(
        module.to_string(),
        "module {\n  %0 = \"x.v\"() : () -> i1\n  \"x.use\"(%0) : (i1) -> ()\n}\n"
    );
}

#[test]
fn a_copy_in_another_module_needs_its_outside_values_mapped() {
    let context = toy::context();
    let source = parse(&context, r#"%v = "x.v"() : () -> i1  "x.use"(%v) : (i1) -> ()"#);
    assert_eq!(source.root().to_module().unwrap().to_string(), source.to_string());

    let user = source.op(find(&source, "x.use")).unwrap();
    assert_refused(user.to_module(), "from outside");
    let mut target = parse(&context, r#"%w = "x.w"() : () -> i1"#);
    let (value, mut mapping) = (find(&target, "x.w").result(0), Mapping::default());
    mapping.values.insert(user.operand(0).unwrap().id(), value);
    let copy = target.import(user, &mut mapping).unwrap();
    assert!(target.value(value).unwrap().users().map(Op::id).eq([copy]));
}

#[test]
fn a_tree_that_was_built_here_and_there_is_copied_and_erased_whole() {
    let context = toy::context();
    let mut module = parse(&context, r#""x.outer"() ({ ^entry(%v: i1): }) : () -> ()"#);
    let (outer, i1) = (find(&module, "x.outer"), Type::integer(&context, 1).unwrap());
    let block = module.op(outer).unwrap().body().unwrap();
    let (mut value, end) = (block.argument(0).unwrap().id(), InsertPoint::End(block.id()));
    for _ in 0..8 {
        let mut builder = builder(&mut module);
        let state = builder.state("x.elsewhere");
        assert!((0..100).all(|_| builder.create(&state).is_ok()));
        builder.point = end;
        value = builder.build("x.link", &[value; 5], &[i1]).unwrap().result(0);
    }
    let user = builder(&mut module).build("x.user", &[value], &[]).unwrap();
    let copy = module.duplicate(outer).unwrap();
    let text = |module: &Module, op| module.op(op).unwrap().to_module().unwrap().to_string();
    assert_eq!(text(&module, copy), text(&module, outer));
    let uses = module.op(copy).unwrap().children().map(|op| op.result(0).unwrap().uses().count());
    assert!(uses.eq([5, 5, 5, 5, 5, 5, 5, 0]));

    assert_refused(module.erase(outer), "'x.user' still uses it");
    module.erase_all(&[user, outer, copy]).unwrap();
    assert_eq!(module.to_string(), "module {\n}\n");
}

#[test]
fn a_copy_that_fails_leaves_the_mapping_and_the_uses_as_they_were() {
    let context = toy::context();
    let text = r#"%v:2 = "x.v"() : () -> (i1, i1)  "x.outer"() ({ "x.use"(%v#0, %v#1) : (i1, i1) -> () }) : () -> ()"#;
    let (source, mut target) =
        (parse(&context, text), parse(&context, r#"%w = "x.w"() : () -> i1"#));
    let (value, mut mapping) = (find(&target, "x.w").result(0), Mapping::default());
    mapping.values.insert(find(&source, "x.v").result(0), value);
    assert_refused(
        target.import(source.op(find(&source, "x.outer")).unwrap(), &mut mapping),
        "cannot copy 'x.use'",
    );
    assert!(
        target.value(value).unwrap().is_unused()
            && mapping.ops.is_empty()
            && mapping.values.len() == 1
    );
}

#[test]
fn a_copied_region_branches_within_itself_until_its_branches_are_redirected() {
    let context = toy::context();
    let text = r#""x.outer"() ({}, { "x.br"()[^next] : () -> ()  ^next: "x.loop"()[^next] : () -> () }) : () -> ()"#;
    let mut module = parse(&context, text);
    let region = module.op(find(&module, "x.outer")).unwrap().region(1).unwrap();
    let (region, next, mut mapping) =
        (region.id(), region.last_block().unwrap().id(), Mapping::default());
    let copy = module.clone_region(region, &mut mapping).unwrap();
    assert_eq!((mapping.regions[&region], module.region(copy).unwrap().parent_op()), (copy, None));
    let branches = |module: &Module| {
        [next, mapping.block(next)].map(|to| module.block(to).unwrap().uses().count())
    };
    assert_eq!(branches(&module), [2, 2]);

    module.replace_all_block_uses(mapping.block(next), next).unwrap();
    assert_eq!(branches(&module), [4, 0]);
    module.erase_region(copy).unwrap();
    assert_eq!(module.block(next).unwrap().uses().count(), 2);
}

#[test]
fn walks_go_through_every_region_in_both_orders() {
    let context = toy::context();
    let text = r#""x.a"() ({}, { "x.b"() ({ "x.c"() : () -> () }) : () -> () ^n: ^m: "x.d"() : () -> () }) : () -> ()"#;
    let module = parse(&context, text);
    let top = module.op(find(&module, "x.a")).unwrap();
    let names = |ops: &mut dyn Iterator<Item = Op>| {
        ops.map(|op| op.name().as_str()[2..].to_owned()).collect::<String>()
    };
    assert_eq!(names(&mut top.walk()), "abcd");
    assert_eq!(names(&mut top.walk_post_order()), "cbda");
    let mut walk = top.walk();
    walk.nth(1);
    walk.skip_regions();
    assert_eq!(names(&mut walk), "d");
}

#[test]
fn a_symbol_table_renames_a_symbol_whose_name_is_taken() {
    let context = toy::context();
    let mut module = parse(&context, "module @f { module @inner {} } module @f_0 {}");
    let mut table = SymbolTable::new(module.root());
    let original = table.lookup(StringAttr::new(&context, "f")).unwrap();
    let copy = module.clone_op(original, &mut Mapping::default()).unwrap();
    let name = table.insert(&mut module, copy).unwrap();
    assert_eq!(name, "f_1");
    module.verify().unwrap();

    let path = parse_attribute(&context, "@f_1::@inner").unwrap();
    assert_eq!(
        SymbolTables::default().lookup(module.root(), path).and_then(Op::parent_op).map(Op::id),
        Some(copy)
    );
    assert!(
        SymbolSummary::new(module.root()).lookup(path).is_some_and(|symbol| !symbol.is_declaration)
    );
    table.erase(&mut module, copy).unwrap();
    assert_eq!(
        (table.lookup(name), SymbolTables::default().lookup(module.root(), path)),
        (None, None)
    );
}

#[test]
fn a_refused_edit_has_a_kind_to_match_on() {
    let (context, other) = (Context::new(), Context::new());
    let mut module = Module::new(&context).unwrap();
    let (name, types) = ("builtin.unrealized_conversion_cast", [Type::index(&context)]);
    let first = builder(&mut module).build(name, &[], &types).unwrap();
    let second = builder(&mut module).build(name, &[first.result(0)], &types).unwrap();
    let kinds = [
        module.erase(first),
        module.set_operand(second, 1, first.result(0)),
        module.set_type(first.result(0), Type::index(&other)),
        Type::tuple(&other, &types).map(drop),
        module.replace(first, &[]),
        module.erase(second).and_then(|()| module.erase(second)),
    ];
    use ErrorKind::*;
    assert_eq!(
        kinds.map(|outcome| outcome.unwrap_err().kind()),
        [StillUsed, OutOfRange, OtherContext, OtherContext, InvalidEdit, NotInModule]
    );
}
