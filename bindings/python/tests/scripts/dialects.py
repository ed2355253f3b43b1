import sys

from mlir.dialects import arith, func
from mlir.dialects._ods_common import _cext
from mlir.ir import (
    Context,
    Dialect,
    DialectRegistry,
    F32Type,
    InsertionPoint,
    Location,
    Module,
    OpView,
)


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


# MLIR looks for registered classes only in dialects that have a module.
sys.modules["wrappers"] = sys.modules["wrappers.custom"] = sys.modules[__name__]
_cext.globals.append_dialect_search_prefix("wrappers")

context = Context()
print(context.get_dialect_descriptor("func"), context.dialects.func.descriptor.namespace)
print(context.d["arith"].descriptor, context.dialects.arith.DIALECT_NAMESPACE)
print(
    isinstance(context.dialects.scf, Dialect),
    Dialect(context.get_dialect_descriptor("cf")).descriptor,
)
attempt(lambda: context.dialects.not_existing)
attempt(lambda: context.dialects["not_existing"])
attempt(lambda: context.get_dialect_descriptor("not_existing"))
print(
    [
        context.is_registered_operation(name)
        for name in ("cf.cond_br", "func.nothing", "nothing.at_all")
    ]
)
context.append_dialect_registry(DialectRegistry())
context.load_all_available_dialects()
print(
    Context._CAPICreate(context._CAPIPtr) is context,
    Context.current,
    context.allow_unregistered_dialects,
)


@_cext.register_dialect
class Custom(Dialect):
    DIALECT_NAMESPACE = "custom"


@_cext.register_operation(Custom)
class PairOp(OpView):
    OPERATION_NAME = "custom.pair"
    _ODS_OPERAND_SEGMENTS = (1, 0, -1)
    _ODS_REGIONS = (1, False)

    def __init__(self, first, rest):
        print("constructing")
        super().__init__(
            self.build_generic(results=[first.type], operands=[first, None, rest], regions=2)
        )

    @property
    def first(self):
        return self.operands[0]


attempt(lambda: _cext.register_dialect(Custom))
attempt(lambda: _cext.register_operation(Custom)(PairOp))
print(Custom.PairOp is PairOp)

with context, Location.unknown():
    context.allow_unregistered_dialects = True
    module = Module.create()
    with InsertionPoint(module.body):
        one = arith.ConstantOp(F32Type.get(), 1.0)
        total = context.dialects.arith.AddFOp(one, one.result)
        PairOp(total.result, [one.result, one.result])
        attempt(lambda: PairOp.build_generic(operands=[one.result, None, []], regions=0))
    print(module)
    print(
        [type(op).__name__ for op in module.body], module.body.operations[2].first == total.result
    )
    print(type(module.body.operations[0].operation.opview) is arith.ConstantOp)
    print(func.FuncOp.parse("func.func private @f(i32)").type)
    attempt(lambda: func.FuncOp.parse('"custom.other"() : () -> ()'))

    @_cext.register_operation(Custom, replace=True)
    class BetterPairOp(PairOp):
        pass

    print(type(module.body.operations[2]).__name__)
