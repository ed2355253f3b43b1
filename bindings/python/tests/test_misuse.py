"""Mistakes raise exceptions and leave the IR as it was."""

import contextlib
import os
import pickle
import random

import pytest

from dialect_registry import ir
from dialect_registry.passmanager import PassManager

TEXT = """
%0 = "t.outer"() ({
^entry(%a: i32):
  %1 = "t.inner"(%a) : (i32) -> i32
  "t.jump"(%1)[^exit] : (i32) -> ()
^exit:
  "t.end"() : () -> ()
}) : () -> i32
"t.use"(%0) : (i32) -> ()
"""


def test_everything_in_an_erased_operation_raises(context):
    outer, user = (module := ir.Module.parse(TEXT)).body
    region, result = outer.regions[0], outer.result
    block, operands = region.blocks[0], user.operands
    point = ir.InsertionPoint(block.operations[0])
    with pytest.raises(ValueError, match=r"t\.use"):
        outer.erase()
    user.erase()
    outer.erase()
    for use in (
        outer.erase,
        outer.verify,
        outer.clone,
        lambda: str(outer),
        lambda: outer.walk(print),
        lambda: len(region.blocks),
        lambda: block.arguments,
        lambda: result.type,
        lambda: operands[0],
        lambda: module.body.append(outer),
        lambda: ir.Operation.create("t.new", operands=[result]),
        lambda: ir.Operation.create("t.new", ip=point),
    ):
        with pytest.raises(RuntimeError, match="has been invalidated"):
            use()
    assert str(module) == "module {\n}\n"


def test_handles_of_another_context_are_refused(context):
    outer, user = (module := ir.Module.parse(TEXT)).body
    other = context.fork()
    foreign = ir.Module.parse(TEXT, other).body.operations[0]
    ty, attribute, location = foreign.result.type, ir.UnitAttr.get(other), foreign.location
    before = str(module)
    for mix in (
        lambda: ir.Operation.create("t.new", results=[ty]),
        lambda: ir.Operation.create("t.new", operands=[foreign]),
        lambda: ir.Operation.create("t.new", attributes={"a": attribute}),
        lambda: ir.Operation.create("t.new", loc=location, ip=ir.InsertionPoint(module.body)),
        lambda: outer.attributes.__setitem__("a", attribute),
        lambda: user.operands.__setitem__(0, foreign.result),
        lambda: setattr(outer, "location", location),
        lambda: outer.result.set_type(ty),
        lambda: outer.regions[0].blocks.append(ty),
        lambda: module.body.add_argument(outer.result.type, location),
        lambda: foreign.move_before(outer),
        lambda: ir.ArrayAttr.get([attribute]),
        lambda: ir.TypeAttr.get(ty, context),
        lambda: ir.FunctionType.get([ty], []),
        lambda: ir.RankedTensorType.get([1], outer.result.type, attribute),
        lambda: ir.MemRefType.get(
            [1], outer.result.type, memory_space=ir.StringAttr.get("a", other)
        ),
        lambda: ir.OpaqueAttr.get("a", "b", ty),
        lambda: ir.DenseElementsAttr.get_splat(
            ir.VectorType.get([2], outer.result.type), ir.IntegerAttr.get(ty, 1)
        ),
        lambda: ir.Location.name("a", location),
        lambda: ir.Location.callsite(location, [outer.location]),
        lambda: ir.Location.fused([outer.location], attribute),
        lambda: ir.AffineDimExpr.get(0) + ir.AffineDimExpr.get(0, other),
        lambda: PassManager().run(foreign),
    ):
        with pytest.raises((ValueError, ir.MLIRError), match=r"another context|expected|type"):
            mix()
    assert str(module) == before


def test_values_out_of_range_raise(context):
    i8 = ir.IntegerType.get_signless(8)
    assert [ir.IntegerAttr.get(i8, value).value for value in (-128, 127, 255)] == [-128, 127, -1]
    for value in (-(2**127), 2**127 - 1):
        assert ir.IntegerAttr.get(ir.IntegerType.get_signless(128), value).value == value
    for wrong in (
        lambda: ir.IntegerAttr.get(i8, 256),
        lambda: ir.IntegerAttr.get(i8, -129),
        lambda: ir.IntegerAttr.get(ir.IndexType.get(), 2**64),
        lambda: ir.IntegerAttr.get(ir.F32Type.get(), 1),
        lambda: ir.IntegerType.get_signless(2**30),
        lambda: ir.VectorType.get([-3], i8),
        lambda: ir.ComplexType.get(ir.IndexType.get()),
        lambda: ir.DenseElementsAttr.get(b"abc", shape=[2]),
        lambda: ir.Operation.create("t.new", regions=10**12),
        lambda: ir.Operation.create(""),
        lambda: ir.Operation.create("arith.nothing"),
    ):
        with pytest.raises((ValueError, ir.MLIRError)):
            wrong()


def test_an_operation_cannot_move_into_itself(context):
    outer = ir.Module.parse(TEXT).body.operations[0]
    with pytest.raises(ValueError, match="into itself"):
        outer.regions[0].blocks[0].append(outer)


def test_deep_nesting_can_be_built_walked_and_dropped_but_not_printed(context):
    op = ir.Operation.create("t.leaf")
    for _ in range(5000):
        outer = ir.Operation.create("t.nest", regions=1)
        outer.regions[0].blocks.append().append(op)
        op = outer
    seen = []
    op.walk(seen.append)
    assert len(seen) == 5001
    with pytest.raises(ValueError, match="256"):
        str(op)


def test_a_walk_skips_what_its_callback_erases(context):
    module, seen = ir.Module.parse(TEXT), []

    def visit(op):
        seen.append(op.name)
        if op.name == "t.outer":
            module.body.operations[1].erase()
            op.erase()

    module.operation.walk(visit, ir.WalkOrder.PRE_ORDER)
    assert seen == ["builtin.module", "t.outer"]


def test_unbalanced_with_blocks_raise(context):
    with pytest.raises(RuntimeError, match="Unbalanced Context"):
        context.__exit__(None, None, None)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_handler_that_raises_passes_the_diagnostic_on(context):
    seen = []
    context.attach_diagnostic_handler(lambda diagnostic: seen.append(diagnostic) or True)
    broken = context.attach_diagnostic_handler(lambda _: 1 / 0)
    context.emit_error_diagnostics = True
    with pytest.raises(ir.MLIRError) as caught:
        ir.Module.parse("}")
    assert broken.had_error and len(seen) == 1 and caught.value.error_diagnostics == []


def test_errors_survive_pickling_as_text(context):
    with pytest.raises(ir.MLIRError) as caught:
        ir.Module.parse("}")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_file_is_read_as_saved_and_named_in_errors(context, tmp_path):
    path = tmp_path / "saved.mlir"
    with pytest.raises(FileNotFoundError, match=r"saved\.mlir"):
        ir.Module.parseFile(path)
    path.write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert str(ir.Module.parseFile(str(path))) == str(ir.Module.parse(TEXT))
    os.truncate(path, 1 << 40)
    with pytest.raises(OSError, match=r"larger than 4 GiB.*saved\.mlir"):
        ir.Module.parseFile(path)
    path.unlink()


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_across_modules_raise_or_keep_use_lists_right(context, seed):
    chance, i32, ops = random.Random(seed), ir.IntegerType.get_signless(32), []
    for _ in range(3):
        ir.Module.parse(TEXT).operation.walk(ops.append)

    def op():
        return chance.choice(ops)

    def block():
        return op().regions[0].blocks[-1]

    edits = [
        lambda: ops.append(
            ir.Operation.create("t.new", [i32], [op()] * chance.randrange(2), regions=1)
        ),
        lambda: ops.append(ir.Operation.create("t.new", [i32], ip=ir.InsertionPoint(op()))),
        lambda: ops.append(op().clone()),
        lambda: ops.append(ir.Operation.parse(str(op()))),
        lambda: ops.pop(chance.randrange(len(ops))),
        lambda: op().erase(),
        lambda: op().detach_from_parent(),
        lambda: op().move_after(op()),
        lambda: op().regions[0].blocks.append(i32),
        lambda: op().result.replace_all_uses_with(op().result),
        lambda: op().operands.__setitem__(0, block().arguments[0]),
        lambda: op().successors.__setitem__(0, block()),
        lambda: block().append(op()),
        lambda: block().append_to(op().regions[0]),
        lambda: block().erase_argument(0),
        lambda: (str(block()), str(op().result), op().result.get_name()),
        lambda: PassManager.parse("any(cse,canonicalize)").run(op()),
    ]
    for _ in range(400):
        with contextlib.suppress(ValueError, IndexError, RuntimeError, ir.MLIRError):
            chance.choice(edits)()
    for user in ops:
        try:
            operands = list(user.operands)
        except RuntimeError:
            continue
        for index, value in enumerate(operands):
            assert (user, index) in [(use.owner, use.operand_number) for use in value.uses]
