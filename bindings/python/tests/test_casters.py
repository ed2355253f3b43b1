"""Casters last as long as the process, so these are of new dialects or in a new interpreter."""

import os

import pytest

from dialect_registry import append_dialect_search_prefix, define, ir


def dialect_with_a_box(namespace, context):
    dialect = define.DialectDefinition(namespace)
    dialect.type("box", content=define.anything())
    dialect.attribute("box", content=define.anything())
    dialect.add_to(context)


def test_each_builtin_class_has_the_typeid_of_its_instances(context):
    types = "i1, index, none, f32, f8E4M3FN, complex<f32>, tuple<>, () -> (), vector<1xi1>, tensor<i1>, tensor<*xi1>, memref<i1>, memref<*xi1>, !t.x"
    attributes = '1, 1.0, "s", i1, unit, [], {}, @a, affine_map<() -> ()>, affine_set<() : ()>, strided<[]>, array<i8>, dense<1> : tensor<i8>, dense_resource<r> : tensor<i8>, #t.x'
    samples = [
        *ir.Type.parse(f"({types}) -> ()").inputs,
        *ir.Attribute.parse(f"[{attributes}]"),
    ]
    assert [type(sample).static_typeid for sample in samples] == [it.typeid for it in samples]
    assert len({sample.typeid for sample in samples}) == len(samples)
    assert ir.Type.parse("si8", ir.Context()).typeid == samples[0].typeid
    assert ir.TypeID._CAPICreate(samples[0].typeid._CAPIPtr) == samples[0].typeid
    for abstract in ir.Type, ir.ShapedType, ir.FloatType, ir.DynamicType, ir.DynamicAttr:
        with pytest.raises(AttributeError, match=f"{abstract.__name__} has no typeid"):
            _ = abstract.static_typeid


def test_a_caster_gives_a_dialects_type_its_class_wherever_it_appears(context, unique):
    name = unique("cast")
    dialect_with_a_box(name, context)

    class Box(ir.DynamicType):
        type_name = f"{name}.box"

    assert ir.DynamicType.lookup_typeid(Box.type_name) == Box.static_typeid
    assert ir.register_type_caster(Box.static_typeid)(Box) is Box
    box = ir.Type.parse(f"!{name}.box<1>")
    op = ir.Operation.create("t.op", [box], attributes={"t": ir.TypeAttr.get(box)})
    found = op.result.type, op.results.types[0], op.attributes["t"].value
    assert {type(it) for it in (box, *found, ir.Type(box).maybe_downcast())} == {Box}
    assert type(ir.DynamicType.get(Box.type_name, box.params)) is ir.DynamicType

    mark = ir.Attribute.parse(f"#{name}.box<1>")
    assert type(mark) is ir.DynamicAttr
    ir.register_type_caster(ir.DynamicAttr.lookup_typeid(f"{name}.box"))(lambda it: it.params)
    assert ir.ArrayAttr.get([mark])[0] == box.params


def test_misuse_and_errors_in_casters_raise(context, unique):
    name = unique("cast")
    dialect_with_a_box(name, context)
    box = ir.Type.parse(f"!{name}.box<1>")
    register = ir.register_type_caster(box.typeid)
    with pytest.raises(TypeError, match="expected a function"):
        register(1)
    register(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        box.maybe_downcast()
    with pytest.raises(RuntimeError, match="already registered"):
        register(str)
    ir.register_type_caster(box.typeid, replace=True)(lambda it: it.maybe_downcast())
    with pytest.raises(RecursionError):
        box.maybe_downcast()
    with pytest.raises(ValueError, match="no dialect declares"):
        ir.DynamicType.lookup_typeid(f"{name}.bag")


def test_threads_may_replace_a_caster_that_others_use(context, unique, race):
    name = unique("cast")
    dialect_with_a_box(name, context)
    box = ir.Type.parse(f"!{name}.box<1>")

    def work(index):
        seen = set()
        for _ in range(200):
            ir.register_type_caster(box.typeid, replace=True)(lambda _: index)
            seen.add(box.maybe_downcast())
        return seen

    assert set().union(*race(work)) <= set(range(8))


def test_a_dialects_module_is_imported_for_its_casters(context, unique, package):
    name = unique("cast")
    dialect_with_a_box(name, context)
    box = ir.Type.parse(f"!{name}.box<1>")
    source = f"""
        from dialect_registry import ir

        class Box(ir.DynamicType):
            type_name = "{name}.box"

        ir.register_type_caster(Box.static_typeid)(Box)
    """
    append_dialect_search_prefix(package(**{name: source}))
    assert type(box.maybe_downcast()).__name__ == "Box"


def test_builtin_and_irdl_types_are_cast(fresh_python):
    source = """
        from dialect_registry import define, ir

        with ir.Context() as context:
            define.load_irdl(context, "irdl.dialect @d { irdl.type @t }")
            ir.register_type_caster(ir.IntegerType.static_typeid)(lambda it: it.width)
            ir.register_type_caster(ir.DynamicType.lookup_typeid("d.t"))(lambda it: it.type_name)
            print(ir.Type.parse("(i7, f32, !d.t) -> ()").inputs, ir.IntegerType.get(8))
    """
    assert fresh_python(source) == "[7, F32Type(f32), 'd.t'] i8\n"


def test_imported_types_are_cast(fresh_python):
    folder = os.environ.get("MLIR_DIALECTS") or pytest.skip("it needs MLIR's imported dialects")
    source = f"""
        from dialect_registry import define, ir

        with ir.Context() as context:
            define.load_dialect_folder(context, {folder!r})
            for name in "async.token", "llvm.ptr":
                ir.register_type_caster(ir.DynamicType.lookup_typeid(name))(lambda it: it.typeid)
            print(ir.Type.parse("(!async.token, !llvm.ptr<1>, !async.group) -> ()").inputs)
    """
    assert fresh_python(source) == (
        "[TypeID(!async.token), TypeID(!llvm.ptr), DynamicType(!async.group)]\n"
    )
