import subprocess
from pathlib import Path

import pytest

from dialect_registry import define
from dialect_registry.define import (
    DialectDefinition,
    add_dialect,
    add_extension,
    load_irdl,
    load_plugin,
)
from dialect_registry.dialects import arith
from dialect_registry.ir import (
    Context,
    DialectRegistry,
    DynamicType,
    F32Type,
    InsertionPoint,
    Location,
    MLIRError,
    Module,
    Operation,
    Type,
    TypeAttr,
    UnitAttr,
)
from dialect_registry.passmanager import PassManager

IRDL = """
irdl.dialect @cmath {
  irdl.operation @norm {
    %f32 = irdl.is f32
    irdl.results(value: %f32)
  }
}
"""
CONSTANT = "%0 = arith.constant 1 : i32"


def toy(namespace="toy", verify=None):
    dialect, number = DialectDefinition(namespace), define.any_of("f32", "i32")
    dialect.type("ptr", element=number)
    dialect.operation("one", results={"value": number}, traits=["pure"], verify=verify)
    dialect.operation("add", operands={"lhs": number, "rhs": number}, results={"sum": number})
    groups = {"head": define.optional(number), "tail": define.variadic(number)}
    dialect.operation(
        "pack", operands=groups, results={"to": define.parametric(f"!{namespace}.ptr", number)}
    )
    return dialect


def test_constraints_are_verified_and_shared_ones_must_agree(context):
    toy().add_to(context)
    values = '%f = "toy.one"() : () -> f32  %i = "toy.one"() : () -> i32 '
    Module.parse(values + '"toy.add"(%f, %f) : (f32, f32) -> f32')
    with pytest.raises(MLIRError, match="expected 'f32' but got 'i32'"):
        Module.parse(values + '"toy.add"(%f, %i) : (f32, i32) -> f32')
    with pytest.raises(MLIRError, match="Invalid type"):
        DynamicType.get("toy.ptr", [UnitAttr.get()])


def test_a_definition_gives_views_and_its_traits_count(context, unique):
    dialect = toy(name := unique("toy"))
    dialect.add_to(context)
    ops, module, f32 = dialect.register_views(), Module.create(), F32Type.get()
    with InsertionPoint(module.body):
        first, second = ops.one(f32), ops.OneOp(f32)
        pack = ops.PackOp(DynamicType.get(f"{name}.ptr", [TypeAttr.get(f32)]), [first, second])
    assert (pack.head, list(pack.tail), str(pack.to.type)) == (
        None,
        [first, second.value],
        f"!{name}.ptr<f32>",
    )
    PassManager.parse("any(cse)").run(module)
    assert [type(op) for op in module.body] == [ops.OneOp, context.dialects[name].PackOp]


def test_an_operation_has_a_format_properties_and_inferred_results(context, unique):
    dialect, number = toy(name := unique("toy")), define.anything()
    dialect.operation(
        "store",
        operands={"value": number},
        results={"to": define.parametric(f"!{name}.ptr", number)},
        properties={"label": define.base("#builtin.string"), "fast": define.optional("unit")},
        format="(`fast` $fast^)? $value `as` $label attr-dict `:` type($value)",
        infer_results=True,
    )
    dialect.add_to(context)
    ops, module = dialect.register_views(), Module.create()
    with InsertionPoint(module.body):
        one = ops.one(F32Type.get())
        store = ops.StoreOp(one, "x", fast=True)
        added = Operation.create(f"{name}.add", operands=[one, one], infer_type=True)
    assert (str(store.to.type), store.label.value, store.fast) == (f"!{name}.ptr<f32>", "x", True)
    assert added.result.type == one.type
    assert f'%1 = {name}.store fast %0 as "x" : f32' in str(module)
    generic = Module.parse(str(module)).operation.get_asm(print_generic_op_form=True)
    assert f'<{{fast, label = "x"}}> : (f32) -> !{name}.ptr<f32>' in generic


def test_views_refuse_to_infer_what_the_constraints_leave_open(unique):
    dialect = DialectDefinition(unique("toy"))
    dialect.operation("any", results={"value": define.anything()}, infer_results=True)
    with pytest.raises(ValueError, match="leave out infer_results"):
        dialect.register_views()


def test_a_verifier_reads_the_operation_and_cannot_keep_or_change_it(context):
    kept = []

    def verify(op):
        kept.append(op)
        if "erase" in op.attributes:
            op.erase()
        return "must not be odd" if "odd" in op.attributes else None

    toy(verify=verify).add_to(context)
    Module.parse('"toy.one"() : () -> f32')
    with pytest.raises(RuntimeError, match="lent to a pass or verifier that has returned"):
        _ = kept[0].name
    with pytest.raises(MLIRError, match=r"1:1: 'toy\.one' op must not be odd"):
        Module.parse('"toy.one"() {odd} : () -> f32')
    with pytest.raises(MLIRError, match="a verifier cannot change the IR") as caught:
        Module.parse('"toy.one"() {erase} : () -> f32')
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_a_verifier_may_print_its_operation(context):
    printed = []
    toy(verify=lambda op: printed.append(str(op))).add_to(context)
    Module.parse('"toy.one"() : () -> f32')
    assert printed == ['%0 = "toy.one"() : () -> f32']


def test_a_verifier_that_calls_itself_is_an_error(context):
    toy(verify=lambda op: Module.parse(op.get_asm()) and None).add_to(context)
    with pytest.raises(MLIRError, match="does it call itself"):
        Module.parse('"toy.one"() : () -> f32')


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda d: d.operation("a", traits=["fast"]), ValueError, "'fast' is not a trait"),
        (lambda d: d.operation("a", operands={"x": "i32x"}), RuntimeError, "i32x"),
        (lambda d: d.operation("a", operands={"x": 3}), TypeError, "expected a constraint"),
        (lambda d: d.operation("a", verify=3), TypeError, "expected a function"),
        (lambda d: d.operation("a", format="$x attr-dict"), RuntimeError, "no part called 'x'"),
        (lambda d: d.operation("a", format=3), TypeError, "members"),
        (
            lambda d: d.operation("a", properties={"x": define.variadic("1")}),
            RuntimeError,
            "make it one array attribute",
        ),
        (lambda d: d.operation("one"), RuntimeError, "one"),
    ],
)
def test_a_faulty_definition_leaves_nothing_behind(change, error, message):
    context, dialect = Context(), toy()
    with pytest.raises(error, match=message):
        change(dialect)
        dialect.add_to(context)
    assert "toy" not in context.dialects


@pytest.mark.parametrize("source", ["python", "irdl"])
def test_one_definition_serves_several_contexts_and_a_changed_one_is_an_error(source, race):
    def load(context, changed=False):
        if source == "irdl":
            return load_irdl(context, IRDL.replace("@norm", "@abs") if changed else IRDL)
        dialect = DialectDefinition("cmath")
        dialect.operation("abs" if changed else "norm", results={"value": "f32"})
        return dialect.add_to(context)

    first, second = Context(), Context()
    for context in (first, second, first):
        load(context)
        assert context.is_registered_operation("cmath.norm")
    with pytest.raises(RuntimeError, match="cmath"):
        load(first, changed=True)
    assert not first.is_registered_operation("cmath.abs")

    add_extension(first, ["cmath"], lambda stage: stage.dialect("cmath").operation("abs"))
    assert first.is_registered_operation("cmath.abs") and not second.is_registered_operation(
        "cmath.abs"
    )

    third = Context()
    race(lambda _: (load(third), Module.parse('"cmath.norm"() : () -> f32', third)))


def test_irdl_loads_from_a_module_and_its_errors_have_places():
    registry = DialectRegistry()
    assert load_irdl(registry, Module.parse(IRDL, Context())) == ["cmath"]
    assert Context.bare(registry).is_registered_operation("cmath.norm")
    with pytest.raises(MLIRError, match=r'"cmath\.irdl":4:'):
        load_irdl(registry, IRDL.replace("irdl.is", "irdl.iz"), source_name="cmath.irdl")


@pytest.mark.parametrize("loaded_first", [False, True])
def test_an_extension_applies_once_before_or_after_loading(loaded_first):
    context, runs = Context(), []

    def extension(stage):
        runs.append(stage)
        stage.attach("arith.addi", "Cost", 1)
        stage.attach("arith.addi", "Latency", 2)
        stage.verify("arith.constant", lambda op: "is unlucky" if op.literal_value == 13 else None)
        stage.load("func")

    if loaded_first:
        Module.parse(CONSTANT, context)
    add_extension(context, ["arith"], extension)
    add_extension(context, ["arith"], extension)
    assert len(runs) == 1 and ("arith" in context.loaded_dialects) == loaded_first
    assert [
        context.get_operation_interface("arith.addi", name) for name in ("Cost", "Latency", "Size")
    ] == [1, 2, None]
    Module.parse(CONSTANT, context)
    with pytest.raises(MLIRError, match=r"'arith\.constant' op is unlucky"):
        Module.parse(CONSTANT.replace("1", "13"), context)
    assert len(runs) == 1 and "func" in context.loaded_dialects


def test_an_extension_changes_only_what_it_requires():
    context = Context()
    with pytest.raises(RuntimeError, match="does not require dialect 'arith'"):
        add_extension(context, ["func"], lambda stage: stage.attach("arith.addi", "Cost", 1))
    assert context.is_registered_operation("func.func")


def test_a_failed_initializer_is_the_cause_and_is_tried_again():
    context, failures = Context(), [KeyboardInterrupt(), LookupError("not yet")]

    def initialize(dialect):
        if failures:
            raise failures.pop()
        dialect.operation("op")

    add_dialect(context, "flaky", initialize)
    with pytest.raises(RuntimeError, match=r"flaky.*not yet") as caught:
        _ = context.dialects.flaky
    assert isinstance(caught.value.__cause__, LookupError)
    with pytest.raises(KeyboardInterrupt):
        Module.parse('"flaky.op"() : () -> ()', context)
    assert context.is_registered_operation("flaky.op")


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (lambda: Module.parse(CONSTANT).body.operations[0], "%c1_i32 = arith.constant 1 : i32"),
        (
            lambda: Operation.parse('"arith.constant"() {value = 1} : () -> i64').attributes[
                "value"
            ],
            "1 : i64",
        ),
        (lambda: Operation.create("func.return").name, "func.return"),
        (lambda: arith.constant(F32Type.get(), 1.0).type, "f32"),
        (lambda: Type.parse("!toy.ptr<f32>"), "!toy.ptr<f32>"),
        (lambda: DynamicType.get("toy.ptr", [TypeAttr.get(F32Type.get())]), "!toy.ptr<f32>"),
        (lambda: Context.current.is_registered_operation("arith.addi"), "True"),
    ],
)
@pytest.mark.parametrize("kind", ["initializer", "extension"])
def test_an_initializer_or_extension_parses_and_builds_as_anyone_does(context, kind, use, expected):
    seen = []
    add_dialect(context, "toy", lambda dialect: dialect.type("ptr", element=define.anything()))
    add_dialect(context, "curious", lambda _: kind == "initializer" and seen.append(str(use())))
    add_extension(context, ["curious"], lambda _: kind == "extension" and seen.append(str(use())))
    assert "curious" in context.dialects and seen == [expected]


def test_what_an_initializer_parses_is_verified(context):
    add_dialect(context, "curious", lambda _: Module.parse('"arith.constant"() : () -> i32'))
    with pytest.raises(RuntimeError, match="requires attribute 'value'"):
        _ = context.dialects.curious


@pytest.mark.parametrize(
    "use",
    [
        lambda: Context.current.dialects.own,
        lambda: Module.parse('"own.op"() : () -> ()'),
        lambda: Operation.create("own.op"),
    ],
)
def test_an_extension_that_uses_its_own_dialect_is_told_why_it_cannot(use):
    registry = DialectRegistry()
    add_dialect(registry, "own", lambda dialect: dialect.operation("op"))
    add_extension(registry, ["own"], lambda _: use())
    why = r"(?s)waiting for itself.*runs before its own dialects.*do that later"
    with (
        Context.bare(registry) as context,
        Location.unknown(),
        pytest.raises(RuntimeError, match=why),
    ):
        _ = context.dialects.own


@pytest.mark.parametrize("loaded_first", [False, True])
def test_an_extension_that_is_added_to_a_context_sees_it_as_it_was(context, loaded_first):
    seen = []

    def extension(stage):
        stage.attach("arith.addi", "Cost", 1)
        seen.append(context.get_operation_interface("arith.addi", "Cost"))

    if loaded_first:
        Module.parse(CONSTANT)
    add_extension(context, ["arith"], extension)
    assert seen == [None] and context.get_operation_interface("arith.addi", "Cost") == 1


def test_an_initializer_may_read_the_module_that_is_being_built(context):
    module, seen = Module.create(), []
    add_dialect(
        context, "nosy", lambda dialect: (seen.append(str(module)), dialect.operation("op"))
    )
    Operation.create("nosy.op", ip=InsertionPoint(module.body))
    assert seen == ["module {\n}\n"] and len(module.body.operations) == 1


def test_a_plugin_loads_into_a_context_or_a_registry(tmp_path):
    c, plugin = Path(__file__).parents[2] / "c", tmp_path / "toy.so"
    command = [
        "cc",
        "-shared",
        "-fPIC",
        "-I",
        c / "include",
        c / "examples" / "toy_plugin.c",
        "-o",
        plugin,
    ]
    subprocess.run(command, check=True)
    context, registry = Context(), DialectRegistry()
    assert load_plugin(context, plugin) == load_plugin(registry, plugin) == ["toy"]
    names = context.dialects.toy.descriptor.operation_names
    assert names and names == Context.bare(registry).dialects.toy.descriptor.operation_names
    with pytest.raises(RuntimeError, match=r"absent\.so"):
        load_plugin(context, tmp_path / "absent.so")
