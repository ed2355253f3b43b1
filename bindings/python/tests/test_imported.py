"""Folders of imported dialects, and the classes that are made for their operations."""

import json
import os
import zlib

import pytest

from dialect_registry import ir, register_dialect, register_operation
from dialect_registry.define import load_dialect_folder

MODES = {"width": 32, "cases": [["up", 0], ["down", 3], ["or", 7]], "flags": None}
FLAGS = {
    "width": 32,
    "cases": [["none", 0], ["a", 1], ["b", 2]],
    "flags": {"separator": "|", "prints_groups": False, "is_quoted": False},
}


def constraint(spelling, kind="", **more):
    return {"summary": kind, "predicate": "Unknown", "spelling": spelling, "class": kind, **more}


def optional(name, index, default=None):
    default = default and {"text": default, "is_stored": True}
    return {"name": name, "role": {"Attribute": index}, "arity": "Optional", "default": default}


def write(folder, namespace, operand="input"):
    """A folder with one dialect, whose operation `round` has an operand called `operand`."""
    rounding = {
        "name": f"{namespace}.round",
        "class": "RoundOp",
        "parts": [
            {"name": operand, "role": {"Operand": 0}},
            {"name": "mode", "role": {"Attribute": 1}},
            optional("digits", 2, "2 : i64"),
            optional("checkFlags", 3),
            optional("exact", 4, "false"),
            {"name": "result", "role": {"Result": 0}},
        ],
        "rules": [{"tie": "Equal", "parts": [0, 5], "summary": "the types match"}],
        "format": f"$mode ${operand} (`exact` $exact^)? attr-dict `:` type(${operand})",
    }
    make = {
        "name": f"{namespace}.make",
        "class": "MakeOp",
        "parts": [
            {"name": "sizes", "role": {"Operand": 0}, "arity": "Variadic"},
            {"name": "fill", "role": {"Operand": 0}, "arity": "Optional"},
            {"name": "result", "role": {"Result": 0}},
        ],
        "traits": ["OperandSegments"],
    }
    namesake = {"name": f"{namespace}.other.make", "class": "MakeOp", "parts": []}
    flags = {
        "name": f"{namespace}.flags",
        "parameters": [{"name": "value", "spelling": {"Case": FLAGS}}],
        "format": "`<` $value `>`",
    }
    constraints = [
        constraint("Type"),
        constraint({"Case": MODES}, "Toy_ModeAttr"),
        constraint({"Number": "i64"}, "I64Attr"),
        constraint({"Stripped": flags["name"]}, "Toy_CheckAttr", cases=FLAGS),
        constraint("Whole", "UnitProp"),
    ]
    body = json.dumps(
        {
            "namespace": namespace,
            "constraints": constraints,
            "operations": [make, namesake, rounding],
            "types": [],
            "attributes": [flags],
        }
    )
    head = f"dialect-registry imported dialect, version 1, crc32 {zlib.crc32(body.encode()):08x}"
    folder.mkdir(exist_ok=True)
    (folder / f"{namespace}.dialect").write_text(f"{head}\n{body}\n")
    return folder


@pytest.fixture
def toy(context, tmp_path):
    """The dialect, with an insertion point in a module."""
    assert load_dialect_folder(context, write(tmp_path, "imp")) == ["imp"]
    with ir.InsertionPoint(ir.Module.create().body):
        yield context.dialects.imp


@pytest.fixture
def number(toy):
    return toy.make(ir.F32Type.get(), [])


def test_a_folder_loads_lazily_into_a_registry(tmp_path):
    registry = ir.DialectRegistry()
    assert load_dialect_folder(registry, str(write(tmp_path, "imp"))) == ["imp"]
    context = ir.Context.bare(registry)
    assert context.loaded_dialects == ["builtin"]
    assert context.dialects.imp.RoundOp.OPERATION_NAME == "imp.round"


def test_bad_folders_and_files_name_the_cure(context, tmp_path):
    with pytest.raises(RuntimeError, match="name a folder that dialect-import has written to"):
        load_dialect_folder(context, tmp_path)
    (tmp_path / "imp.dialect").write_text("?")
    load_dialect_folder(context, tmp_path)
    with pytest.raises(RuntimeError, match=r"imp\.dialect.*make it again"):
        context.dialects["imp"]


def test_builders_infer_results_and_fill_in_defaults(toy, number):
    op = toy.round(number, "down").owner.opview
    assert type(op) is toy.RoundOp
    assert str(op) == "%1 = imp.round down %0 : f32"
    assert (op.input, op.mode.value, op.digits.value, op.exact) == (number, 3, 2, False)
    op = toy.RoundOp(number, "up", digits=5, exact=True)
    assert str(op) == "%2 = imp.round up %0 exact {digits = 5 : i64} : f32"
    assert op.exact is True


def test_variadic_and_optional_operands_have_segments(toy, number):
    op = toy.MakeOp(number.type, [number, number], fill=number)
    assert (list(op.sizes), op.fill) == ([number, number], number)
    assert op.verify()
    assert number.owner.opview.fill is None


def test_enumerations_take_keywords_numbers_and_members(toy, number):
    for mode in "or", 7, toy.Mode.or_:
        assert toy.RoundOp(number, mode).mode.value == 7
    for flags in "a|b", "b, a", 3, toy.Check.a | toy.Check.b:
        op = toy.round(number, "up", check_flags=flags).owner.opview
        assert str(op.checkFlags) == "#imp.flags<a|b>"
    for mode in "sideways", 1, "down,or":
        with pytest.raises(ValueError, match=r"one of:? up, down, or"):
            toy.round(number, mode)


def test_operations_whose_classes_have_one_name_stay_apart(toy):
    assert (toy.MakeOp.OPERATION_NAME, toy.MakeOp_.OPERATION_NAME) == ("imp.make", "imp.other.make")
    assert type(toy.other_make()) is toy.MakeOp_


def test_each_version_of_a_dialect_has_its_own_classes(tmp_path):
    def round_op(folder, operand):
        context = ir.Context()
        load_dialect_folder(context, write(tmp_path / folder, "imp", operand))
        text = '%x = "imp.make"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> f32'
        module = ir.Module.parse(f"{text} %y = imp.round up %x : f32", context)
        return module.body.operations[1]

    first, second, copy = round_op("a", "input"), round_op("a", "source"), round_op("b", "input")
    assert hasattr(second, "source") and not hasattr(second, "input")
    assert type(first) is type(copy) is not type(second)


def test_an_operation_that_was_unregistered_gets_its_class(context, tmp_path):
    assert type(ir.Operation.parse('"imp.other.make"() : () -> ()')) is ir.OpView
    load_dialect_folder(context, write(tmp_path, "imp"))
    assert type(ir.Operation.parse('"imp.other.make"() : () -> ()')).__name__ == "MakeOp_"


def test_a_registered_class_wins(context, tmp_path, unique):
    namespace = unique("imp")

    @register_dialect
    class Dialect(ir.Dialect):
        DIALECT_NAMESPACE = namespace

    @register_operation(Dialect)
    class Mine(ir.OpView):
        OPERATION_NAME = f"{namespace}.other.make"

    load_dialect_folder(context, write(tmp_path, namespace))
    assert type(context.dialects[namespace]) is Dialect
    assert type(ir.Operation.parse(f'"{Mine.OPERATION_NAME}"() : () -> ()')) is Mine


def test_racing_threads_get_one_class(context, tmp_path, unique, race):
    namespace = unique("imp")
    load_dialect_folder(context, write(tmp_path, namespace))
    assert len(set(race(lambda _: context.dialects[namespace].RoundOp))) == 1


def test_an_appended_folder_can_be_imported_from(tmp_path, fresh_python):
    folder = write(write(tmp_path / "dialects", "imp"), "arith")
    printed = fresh_python(f"""
        from dialect_registry import append_dialect_folder, dialects, ir

        append_dialect_folder({str(folder)!r})
        import dialect_registry.dialects.imp as directly
        from dialect_registry.dialects import arith, imp
        from dialect_registry.dialects.imp import Mode

        assert directly is imp and Mode.DOWN is Mode.Down is Mode.down and Mode.OR == 7
        assert not hasattr(Mode, "sideways")

        with ir.Context() as context, ir.Location.unknown():
            with ir.InsertionPoint(ir.Module.create().body):
                print(imp.round(arith.constant(ir.F32Type.get(), 1.0), imp.Mode.down).owner)
            assert ir.AttrBuilder.get("Toy_ModeAttr")("down", context).value == 3
            print(imp.RoundOp is context.dialects.imp.RoundOp, hasattr(dialects, "other"))
    """)
    assert printed == "%0 = imp.round down %cst : f32\nTrue False\n"


@pytest.mark.skipif("MLIR_DIALECTS" not in os.environ, reason="it needs MLIR's imported dialects")
def test_all_of_mlirs_dialects_have_classes(context):
    for namespace in load_dialect_folder(context, os.environ["MLIR_DIALECTS"]):
        dialect = context.dialects[namespace]
        views = [it for it in vars(type(dialect)).values() if hasattr(it, "OPERATION_NAME")]
        if namespace not in ir.Context().dialects:
            names = {it.OPERATION_NAME for it in views}
            # These two have no records, and exist only as hooks.
            rest = set(dialect.descriptor.operation_names) - names
            assert rest <= {"affine.dma_start", "affine.dma_wait"}

    tensor, math, vector = (context.dialects[name] for name in ("tensor", "math", "vector"))
    module, f32 = ir.Module.create(), ir.F32Type.get()
    with ir.InsertionPoint(module.body):
        empty = tensor.EmptyOp(ir.RankedTensorType.get([], f32), [])
        sine = math.sin(tensor.extract(empty, []), fastmath="nnan,ninf")
        lanes = vector.broadcast(ir.VectorType.get([4], f32), sine)
        vector.reduction(f32, vector.CombiningKind.minimumf, lanes)
    assert module.operation.verify()
    assert "fastmath<nnan,ninf> : f32" in str(module)
    assert "vector.reduction <minimumf>" in str(module)
