import gc
import weakref

import pytest

from dialect_registry.define import DialectDefinition, add_dialect, add_extension
from dialect_registry.ir import Context, DialectRegistry, InsertionPoint, Location, MLIRError, Module, Operation
from dialect_registry.passmanager import PassManager

TEXT = "func.func @f(%x: i32) -> i32 { %0 = arith.addi %x, %x : i32 return %0 : i32 }"


@pytest.fixture
def live():
    """Counts the contexts made during a test, with the collector off."""
    gc.collect()
    gc.disable()
    before = Context._get_live_count()
    yield lambda: Context._get_live_count() - before
    gc.enable()


def block_of(module):
    return module.body.operations[0].entry_block


HOLDERS = {
    "module": lambda module: module,
    "operation": lambda module: module.operation,
    "view": lambda module: module.body.operations[0],
    "block": block_of,
    "value": lambda module: block_of(module).arguments[0],
    "results": lambda module: block_of(module).operations[0].results,
    "iterator": lambda module: iter(module.body),
    "point": lambda module: InsertionPoint(block_of(module).operations[0]),
    "type": lambda module: block_of(module).arguments[0].type,
    "attribute": lambda module: module.body.operations[0].attributes["sym_name"],
    "location": lambda module: module.operation.location,
    "dialect": lambda module: module.context.dialects.arith,
    "manager": lambda module: PassManager(context=module.context),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_an_object_keeps_its_context_until_it_goes(live, hold):
    held = hold(Module.parse(TEXT, Context()))
    assert live() == 1 and str(held)
    del held
    assert live() == 0


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_a_cycle_through_a_handler_is_collected(live, hold):
    def tie():
        held = hold(module := Module.parse(TEXT, Context()))
        module.context.attach_diagnostic_handler(lambda _: held)

    tie()
    assert live() == 1
    gc.collect()
    assert live() == 0


def test_cycles_through_dialects_extensions_and_passes_are_collected(live):
    def tie():
        context, dialect = Context(), DialectDefinition("eager")
        dialect.operation("op", verify=lambda _: context and None)
        dialect.add_to(context)
        add_dialect(context, "lazy", lambda _: context)
        add_extension(context, ["lazy"], lambda _: context)
        manager = PassManager(context=context)
        manager.add(lambda op, _: manager)
        gc.collect()
        manager.run(Module.parse('"eager.op"() : () -> ()', context))
        context.load_all_available_dialects()

    tie()
    gc.collect()
    assert live() == 0


def test_a_function_lives_as_long_as_anything_may_call_it():
    def initialize(dialect):
        dialect.operation("op")

    registry, context, reference = DialectRegistry(), Context(), weakref.ref(initialize)
    add_dialect(registry, "late", initialize)
    context.append_dialect_registry(registry)
    fork = context.fork()
    del initialize, registry, context
    gc.collect()
    assert fork.is_registered_operation("late.op")
    del fork
    assert reference() is None


def test_a_caught_error_does_not_keep_its_context(live):
    def fail():
        context = Context()
        add_dialect(context, "broken", lambda _: context.nothing)
        with pytest.raises(MLIRError):
            Module.parse('"broken.op"() : () -> ()', context)

    fail()
    gc.collect()
    assert live() == 0


def test_live_modules_are_counted(context):
    module = Module.create()
    assert context._get_live_module_count() == 1
    del module
    assert context._get_live_module_count() == 0


def test_a_dropped_detached_operation_stops_using_its_operands(context):
    argument = block_of(Module.parse(TEXT)).arguments[0]
    inner = Operation.create("t.loose", operands=[argument], regions=1).regions[0]
    assert len(list(argument.uses)) == 3
    del inner
    assert len(list(argument.uses)) == 2


def test_a_moved_operation_outlives_the_handles_on_both_modules(context):
    large, small = Module.parse('"t.a"() : () -> ()\n' * 1000), Module.create()
    op = large.body.operations[5]
    small.body.append(op)
    del large, small
    assert str(op.parent) == 'module {\n  "t.a"() : () -> ()\n}\n'


def test_the_interpreter_exits_with_work_in_flight(fresh_python):
    program = """
        import threading
        from dialect_registry.ir import *
        from dialect_registry.passmanager import PassManager

        context, started = Context(), threading.Event()
        context.__enter__()
        context.attach_diagnostic_handler(lambda _: context)
        text = "".join(f"func.func private @f{index}()\\n" for index in range(200))

        def work():
            manager = PassManager("builtin.module", context)
            manager.add(lambda op, _: (started.set(), str(op)), op_name="func.func")
            while True:
                try:
                    manager.run(Module.parse(text, context))
                except MLIRError:
                    return

        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
        print("done")
    """
    for _ in range(5):
        assert fresh_python(program) == "done\n"


def test_a_finalizer_may_use_the_bindings():
    seen = []

    class Owner:
        def __del__(self):
            seen.append(str(self.module))

    owner = Owner()
    owner.module, owner.cycle = Module.create(Location.unknown(Context())), owner
    del owner
    gc.collect()
    assert seen == ["module {\n}\n"]
