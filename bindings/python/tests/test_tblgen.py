"""The classes that MLIR's generator writes for a dialect work as they are."""

import importlib
import shutil
import subprocess

import pytest

from dialect_registry.ir import IntegerType, MLIRError, Operation

DIALECT = """
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
def Toy : Dialect { let name = "generated"; }
def SegmentsOp : Op<Toy, "segments", [AttrSizedOperandSegments]> {
  let arguments = (ins I32:$one, Variadic<I32>:$many, Optional<I32>:$maybe, SI32Attr:$number);
  let results = (outs AnyType:$out);
}
def TwiceOp : Op<Toy, "twice", [DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins AnyType:$x);
  let results = (outs AnyType:$y);
}
def HalvesOp : Op<Toy, "halves", [SameVariadicOperandSize]> {
  let arguments = (ins I32:$one, Variadic<I32>:$left, Variadic<I32>:$right);
}
"""


@pytest.mark.skipif(not shutil.which("mlir-tblgen-22"), reason="it needs MLIR 22")
def test_generated_classes_build_and_read_operations(context, package):
    include = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
    command = [
        "mlir-tblgen-22",
        "-gen-python-op-bindings",
        "-bind-dialect=generated",
        "-I",
        include,
    ]
    source = subprocess.check_output(command, input=DIALECT, text=True)
    name = package(
        generated=source, _ods_common="from dialect_registry.dialects._ods_common import *"
    )
    generated, i32 = importlib.import_module(f"{name}.generated"), IntegerType.get_signless(32)
    a, b, c = Operation.create("test.values", [i32] * 3).results

    op = generated.SegmentsOp(i32, a, [b, c], -3)
    assert (op.one, list(op.many), op.maybe, str(op.number), op.out.type) == (
        a,
        [b, c],
        None,
        "-3 : si32",
        i32,
    )
    op = generated.halves(a, [b, c], [c, a])
    assert (op.one, list(op.left), list(op.right)) == (a, [b, c], [c, a])

    with pytest.raises(MLIRError, match="cannot be inferred"):
        generated.TwiceOp(a)
    assert generated.twice(a, results=[i32]).type == i32
