import gc
import sys
import weakref

import pytest

from dialect_registry.define import DialectDefinition, add_dialect, add_extension
from dialect_registry.ir import (
    Context,
    DialectRegistry,
    InsertionPoint,
    Location,
    MLIRError,
    Module,
    Operation,
)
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


@pytest.mark.parametrize("destination", ["context", "registry"])
def test_what_callbacks_attach_does_not_leak_the_context_that_it_refers_to(live, destination):
    def initialize(dialect):
        dialect.operation("op", verify=lambda _, context=Context.current: None)

    def extend(stage):
        stage.attach("lazy.op", "Owner", Context.current)
        stage.verify("lazy.op", lambda _, context=Context.current: None)

    registry = DialectRegistry()
    with Context.bare() as context:
        target = context if destination == "context" else registry
        add_dialect(target, "lazy", initialize)
        add_extension(target, ["lazy"], extend)
        context.append_dialect_registry(registry)
        assert context.get_operation_interface("lazy.op", "Owner") is context
    fork = context.fork()
    del context, target
    gc.collect()
    assert fork.get_operation_interface("lazy.op", "Owner").is_registered_operation("lazy.op")
    Module.parse('"lazy.op"() : () -> ()', fork)
    del fork
    gc.collect()
    assert live() == 0


def test_what_is_attached_during_construction_belongs_to_the_new_context(live):
    registry, made = DialectRegistry(), []
    add_extension(registry, ["builtin"], lambda stage: stage.attach("builtin.module", "Notes", []))
    outer = Context()
    add_dialect(outer, "maker", lambda _: made.extend(Context.bare(registry) for _ in range(2)))
    assert "maker" in outer.dialects
    del outer, made[0]
    made[0].get_operation_interface("builtin.module", "Notes").append(made.pop())
    assert live() == 1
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


def test_a_dropped_operation_waits_for_the_handles_on_what_moved_into_it(context):
    argument = block_of(Module.parse(TEXT)).arguments[0]
    guest = Operation.create("t.guest")
    Operation.create("t.host", operands=[argument], regions=1).regions[0].blocks.append().append(
        guest
    )
    assert guest.parent.name == "t.host" and len(list(argument.uses)) == 3
    del guest
    assert len(list(argument.uses)) == 2


def user_of_argument(module):
    """An operation in the function, which holds one that uses the function's argument."""
    block = block_of(module)
    op = Operation.create(
        "t.outer", [block.arguments[0].type], regions=1, ip=InsertionPoint.at_block_begin(block)
    )
    inside = op.regions[0].blocks.append(op.result.type)
    Operation.create("t.inner", operands=[block.arguments[0]], ip=InsertionPoint(inside))
    return op


def count_uses(module):
    return len(list(block_of(module).arguments[0].uses))


@pytest.mark.parametrize(
    "hold",
    [
        lambda op: op,
        lambda op: op.block.operations[0],
        lambda op: op.result,
        lambda op: op.regions[0],
        lambda op: op.regions[0].blocks[0],
        lambda op: op.regions[0].blocks[0].arguments[0],
        lambda op: op.regions[0].blocks[0].operations[0],
    ],
)
def test_a_detached_operation_goes_with_the_last_handle_into_it(context, hold):
    module = Module.parse(TEXT)
    held = hold(user_of_argument(module))
    block_of(module).operations[0].operation.detach_from_parent()
    assert count_uses(module) == 3 and "t." not in str(module) and str(held)
    del held
    assert count_uses(module) == 2


def test_a_detached_operation_that_is_inserted_again_stays_until_it_is_detached_again(context):
    module = Module.parse(TEXT)
    InsertionPoint.at_block_begin(block_of(module)).insert(
        user_of_argument(module).detach_from_parent()
    )
    assert count_uses(module) == 3
    block_of(module).operations[0].detach_from_parent()
    assert count_uses(module) == 2


@pytest.mark.parametrize("end", ["erase", "detach_from_parent"])
def test_a_detached_operation_that_is_used_goes_with_its_user(context, end):
    module = Module.parse(TEXT)
    user = Operation.create(
        "t.user", operands=[user_of_argument(module)], ip=InsertionPoint(module.body)
    )
    user.operands[0].owner.detach_from_parent()
    assert count_uses(module) == 3
    getattr(user, end)()
    del user
    assert count_uses(module) == 2


def test_an_operation_that_is_dropped_while_its_module_is_busy_goes_later(context):
    module, manager = Module.parse(TEXT), PassManager()
    held = [user_of_argument(module).detach_from_parent()]
    manager.add(lambda op, _: held.clear())
    manager.enable_verifier(False)
    manager.run(module)
    user_of_argument(module).detach_from_parent()
    assert count_uses(module) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_is_flat_in_a_loop_that_inserts_and_detaches(fresh_python):
    program = """
        from dialect_registry.ir import *

        def pages_after(rounds):
            for _ in range(rounds):
                point.insert(op := Operation.create("t.op", results))
                op.detach_from_parent()
            return int(open("/proc/self/statm").read().split()[1])

        with Context() as context, Location.unknown():
            context.allow_unregistered_dialects = True
            point, results = InsertionPoint(Module.create().body), [IndexType.get()] * 100
            print(-pages_after(1000) + pages_after(20_000))
    """
    # The operations would take 8,000 pages.
    assert int(fresh_python(program)) < 800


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


@pytest.mark.parametrize("event", ["", "atexit._clear()", "atexit._run_exitfuncs()"])
def test_passes_run_for_as_long_as_the_interpreter_does(fresh_python, event):
    program = f"""
        import atexit

        def work():
            context, seen = Context(), []
            manager = PassManager("builtin.module", context)
            manager.add(lambda op, _: seen.append(str(op)), op_name="func.func")
            text = "".join(f"func.func private @f{{index}}()\\n" for index in range(200))
            manager.run(Module.parse(text, context))
            print(len(seen))

        # Registered before the import, so it runs after the package's own function.
        atexit.register(work)
        from dialect_registry.ir import Context, Module
        from dialect_registry.passmanager import PassManager

        {event}
        work()
    """
    assert fresh_python(program) == "200\n" * (1 if "clear" in event else 2)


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


def test_a_cycle_through_an_attribute_of_the_context_or_a_view_is_collected(live):
    module = Module.parse(TEXT, Context())
    module.context.function = function = module.body.operations[0]
    function.itself = function
    del module, function
    gc.collect()
    assert live() == 0


def test_a_fork_keeps_the_handlers_of_a_parent_that_it_outlives(live):
    parent, seen = Context(), []
    parent.emit_error_diagnostics = True
    parent.attach_diagnostic_handler(
        lambda it: seen.append((it.message, it.location.context)) or True
    )
    with parent.attach_diagnostic_handler(lambda it: seen.append("detached") or True):
        fork = parent.fork()
    del parent
    gc.collect()
    Location.unknown(fork).emit_error("late")
    assert seen == [("late", fork)] and fork.emit_error_diagnostics
    seen.clear()
    del fork
    gc.collect()
    assert live() == 0


def test_what_an_extension_attaches_in_a_fork_serves_the_parent_after_the_fork_is_gone():
    class Model:
        pass

    made = []

    def attach(stage):
        model = Model()
        made.append(weakref.ref(model))
        stage.attach("toy.op", "cost", model)

    registry, dialect = DialectRegistry(), DialectDefinition("toy")
    dialect.operation("op")
    dialect.add_to(registry)
    add_extension(registry, ["toy"], attach)
    parent = Context.bare(registry)
    assert parent.fork().is_registered_operation("toy.op")
    gc.collect()
    assert (
        parent.get_operation_interface("toy.op", "cost") is made[0]() is not None and len(made) == 1
    )

    # What a fork adds for itself goes with it.
    fork = parent.fork()
    add_extension(
        fork,
        ["toy"],
        lambda stage: made.append(weakref.ref(it := Model())) or stage.attach("toy.op", "own", it),
    )
    assert made[1]() is not None
    del fork
    gc.collect()
    assert made[1]() is None
    del parent
    gc.collect()
    assert made[0]() is None
