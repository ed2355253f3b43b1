import os
import sys
import sysconfig
import threading
import time

import pytest

from dialect_registry import _waits
from dialect_registry.define import DialectDefinition, add_dialect, add_extension
from dialect_registry.ir import (
    Context,
    InsertionPoint,
    IntegerType,
    Location,
    MLIRError,
    Module,
    Operation,
    StringAttr,
)
from dialect_registry.passmanager import PassManager


def functions(count, body=""):
    return "".join(f"func.func @f{index}() {{ {body} return }}\n" for index in range(count))


@pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="the interpreter has a GIL"
)
def test_importing_leaves_the_gil_off():
    assert not sys._is_gil_enabled()


def test_threads_wait_for_a_python_initializer_without_the_interpreter(race):
    for _ in range(5):
        context, runs = Context(), []

        def initialize(dialect, runs=runs):
            runs.append("dialect")
            time.sleep(0.02)
            dialect.operation("op")

        def extend(stage, runs=runs):
            runs.append("extension")
            time.sleep(0.02)
            stage.attach("slow.op", "Cost", 3)

        add_dialect(context, "slow", initialize)
        add_extension(context, ["slow"], extend)
        ways = [
            lambda c: c.dialects.slow,
            lambda c: c.is_registered_operation("slow.op"),
            lambda c: Operation.create("slow.op", loc=Location.unknown(c)),
            lambda c: Module.parse('"slow.op"() : () -> ()', c),
            lambda c: c.load_all_available_dialects(),
        ]

        def use(index, context=context, ways=ways):
            ways[index % len(ways)](context)
            return context.get_operation_interface("slow.op", "Cost")

        assert race(use, 10) == [3] * 10
        assert runs == ["dialect", "extension"]


def test_initializers_that_wait_for_each_other_get_an_error(race):
    context, barrier = Context(), threading.Barrier(2)
    entered = set()

    def wanting(other):
        def initialize(dialect):
            if dialect.namespace not in entered:
                entered.add(dialect.namespace)
                barrier.wait()
            context.dialects[other]

        return initialize

    add_dialect(context, "a", wanting("b"))
    add_dialect(context, "b", wanting("a"))

    def load(index):
        with pytest.raises(RuntimeError, match="waiting for itself"):
            context.dialects["ab"[index]]

    race(load, 2)


def test_python_dialects_load_and_verify_on_workers():
    context, threads, count = Context(), set(), 6000

    def initialize(dialect):
        dialect.operation("op", verify=lambda op: threads.add(threading.get_ident()))

    add_dialect(context, "far", initialize)
    module = Module.parse(functions(count, '"far.op"() : () -> ()'), context)
    assert str(module).count("far.op") == count
    assert threads - {threading.get_ident()} or os.cpu_count() == 1


def test_a_context_without_a_pool_is_as_safe(race):
    context = Context()
    context.enable_multithreading(False)

    def work(index):
        names = list(context.dialects)
        for name in names[index:] + names[:index]:
            context.dialects[name]
        for _ in range(20):
            Module.parse(functions(3), context)
        return [
            (IntegerType.get_signless(n, context), StringAttr.get(str(n), context))
            for n in range(500)
        ]

    first, *others = race(work)
    assert all(other == first for other in others)


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_contexts_start_no_threads(fresh_python):
    program = """
        import os
        from dialect_registry.ir import Context
        contexts = [Context() for _ in range(3000)]
        for context in contexts:
            context.dialects.arith
        print(len(os.listdir("/proc/self/task")), Context._get_live_count())
    """
    assert fresh_python(program) == "1 3000\n"


@pytest.mark.parametrize("action", ["parse", "print", "passes"])
def test_long_calls_let_go_of_the_interpreter(action):
    context, text = Context(), functions(20_000)
    module, manager = (
        Module.parse(text, context),
        PassManager.parse("builtin.module(func.func(cse))", context),
    )
    call = {
        "parse": lambda: Module.parse(text, context),
        "print": module.__str__,
        "passes": lambda: manager.run(module),
    }
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    interval = sys.getswitchinterval()
    # The other thread now runs only if this one lets it.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any((call[action](), ran)[1] for _ in range(50))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_that_share_a_module_get_correct_results(race):
    context = Context()
    context.allow_unregistered_dialects = True
    module, manager = (
        Module.parse(functions(50), context),
        PassManager.parse("builtin.module(func.func(cse))", context),
    )

    def work(index):
        with Location.unknown(context):
            for _ in range(30):
                Operation.create(f"t.direct{index}", ip=InsertionPoint(module.body))
                module.body.append(Operation.parse('"t.merged"() : () -> ()'))
                manager.run(module)
                assert str(module).count("func.func") == 50

    race(work, 4)
    text = str(module)
    assert [text.count(name) for name in ("t.direct0", "t.direct3", "t.merged")] == [30, 30, 120]


def test_threads_may_merge_modules_in_opposite_directions(race, context):
    for _ in range(30):
        modules = [Module.parse('"t.a"() : () -> ()') for _ in range(8)]
        ops = [module.body.operations[0] for module in modules]
        race(lambda index, modules=modules, ops=ops: modules[7 - index].body.append(ops[index]))
        assert [module.body.operations[0] for module in modules] == ops[::-1]


def test_threads_that_detach_lose_only_what_they_drop(race, context):
    module = Module.parse('"t.source"() : () -> i32')
    source, location = module.body.operations[0].result, Location.unknown()

    def detached():
        op = Operation.create(
            "t.user", [source.type], [source], loc=location, ip=InsertionPoint(module.body)
        )
        return op.detach_from_parent().result

    kept = race(
        lambda _: [result for index in range(1000) if (result := detached()) and index % 10 == 0], 4
    )
    detached()
    left, held = (
        {use.owner.result for use in source.uses},
        {result for results in kept for result in results},
    )
    # A few may share their count with a handle that another test has left alive.
    assert held <= left and len(left) < len(held) + 20


def is_refused(module):
    """Whether printing `module` would have closed a cycle of waits."""
    try:
        str(module)
    except RuntimeError as error:
        assert "waiting for this thread" in str(error)
        return True
    return False


@pytest.mark.skipif(
    bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
    reason="such waits are seen only under the GIL",
)
@pytest.mark.parametrize("op_name", ["", "func.func"])
def test_a_thread_that_a_pass_waits_for_raises_and_does_not_hang(context, race, op_name):
    module, manager, refusals = Module.parse(functions(3)), PassManager("builtin.module"), []

    def join(op, _):
        thread = threading.Thread(target=lambda: refusals.append(is_refused(module)))
        thread.start()
        thread.join()

    manager.add(join, op_name=op_name)
    manager.add(
        lambda op, _: refusals.extend(race(lambda _: is_refused(module), 2)), op_name=op_name
    )
    manager.run(module)
    assert refusals == [True] * (9 if op_name else 3)


@pytest.mark.parametrize("op_name", ["", "func.func"])
def test_a_pass_that_wants_its_own_module_raises(context, op_name):
    module, manager, refusals = Module.parse(functions(3)), PassManager("builtin.module"), []
    manager.add(lambda op, _: refusals.append(is_refused(module)), op_name=op_name)
    manager.run(module)
    assert refusals == [True] * (3 if op_name else 1)


def test_of_passes_that_want_each_others_modules_one_raises(context, race):
    modules, barrier, refusals = [Module.create() for _ in range(3)], threading.Barrier(3), []

    def run(index):
        manager = PassManager(context=context)
        manager.add(lambda op, _: (barrier.wait(), refusals.append(is_refused(modules[index - 1]))))
        manager.run(modules[index])

    race(run, 3)
    assert sorted(refusals) == [False, False, True]


@pytest.mark.parametrize("is_on_same_thread", [True, False])
def test_an_initializer_that_wants_the_module_which_needs_it_raises(
    context, race, is_on_same_thread
):
    # Setting an attribute asks for the definition of the operation, while it holds the module.
    module, started, refusals = Module.parse('"late.op"() : () -> ()'), threading.Event(), []
    (op,), name = module.body, StringAttr.get("")

    def initialize(dialect):
        started.set()
        while not refusals:
            refusals.extend(filter(None, [is_refused(module)]))
        dialect.operation("op")

    def edit():
        op.attributes["t.name"] = name

    add_dialect(context, "late", initialize)
    if is_on_same_thread:
        edit()
    else:
        race(lambda index: started.wait() and edit() if index else context.dialects.late, 2)
    assert refusals == [True] and "t.name" in op.attributes


def test_passes_on_workers_wait_for_a_module_that_another_run_has(context, race):
    template, module = Module.parse(functions(40)), Module.parse(functions(40))
    busy, reading = PassManager("builtin.module"), PassManager("builtin.module")
    busy.add(lambda op, _: None, op_name="func.func")
    reading.add(lambda op, _: str(template), op_name="func.func")
    runs = [lambda: busy.run(template), lambda: reading.run(module)]
    assert race(lambda index: [runs[index]() for _ in range(10)], 2) == [[None] * 10] * 2


def test_a_pass_that_keeps_every_worker_stalls_no_other_call(context, race):
    module, manager = Module.parse(functions(4 * os.cpu_count())), PassManager("builtin.module")
    started, done = threading.Event(), threading.Event()
    manager.add(lambda op, _: (started.set(), done.wait()), op_name="func.func")

    def parse():
        started.wait()
        count = str(Module.parse(functions(6000), context)).count("func.func")
        done.set()
        return count

    assert race(lambda index: parse() if index else manager.run(module), 2) == [None, 6000]


@pytest.mark.parametrize("op_name", ["", "func.func"])
def test_an_error_has_the_cause_that_its_own_call_met(race, op_name):
    def work(index):
        context = Context()
        module, manager = (
            Module.parse(functions(2), context),
            PassManager("builtin.module", context),
        )

        def fail(op, _):
            error = ValueError("the same words in every thread")
            error.index = index
            raise error

        manager.add(fail, op_name=op_name)
        for _ in range(200):
            with pytest.raises(MLIRError) as caught:
                manager.run(module)
            assert caught.value.__cause__.index == index

    race(work, 4)


@pytest.mark.parametrize("op_name", ["", "func.func"])
def test_a_thread_waits_for_a_module_that_is_in_a_python_pass(context, race, op_name):
    module, manager, started = (
        Module.parse(functions(3)),
        PassManager("builtin.module"),
        threading.Event(),
    )

    def mark(op, _):
        started.set()
        time.sleep(0.05)
        op.attributes["t.marked"] = StringAttr.get("")

    manager.add(mark, op_name=op_name)
    _, text = race(
        lambda index: started.wait() and str(module) if index else manager.run(module), 2
    )
    assert text.count("t.marked") == (3 if op_name else 1)


def test_a_waiter_outlasts_any_number_of_looks_at_a_healthy_pass(context, race, monkeypatch):
    module, manager = Module.parse(functions(3)), PassManager("builtin.module")
    started, looks = threading.Event(), threading.Semaphore(0)
    monkeypatch.setattr(_waits, "joins", lambda joins=_waits.joins: looks.release() or joins())
    manager.add(lambda op, _: (started.set(), [looks.acquire() for _ in range(5)]))
    assert (
        race(
            lambda index: started.wait() and is_refused(module) if index else manager.run(module), 2
        )[1]
        is False
    )


def test_a_verifier_reads_its_module_while_a_writer_waits(context, race):
    dialect, armed, started, seen = DialectDefinition("nosy"), [], threading.Event(), []

    def verify(_):
        if armed:
            started.set()
            time.sleep(0.05)
            seen.append(len(module.body.operations))

    dialect.operation("op", verify=verify)
    dialect.add_to(context)
    module = Module.parse('"nosy.op"() : () -> ()')
    (op,) = module.body
    armed.append(True)
    race(lambda index: started.wait() and op.erase() if index else module.operation.verify(), 2)
    assert seen == [1] and not module.body.operations


def test_callbacks_on_workers_may_hold_a_lock_while_they_use_the_bindings():
    context, lock, dialect = Context(), threading.Lock(), DialectDefinition("locked")

    def verify(_):
        with lock:
            Module.parse(functions(20), context)

    dialect.operation("op", verify=verify)
    dialect.add_to(context)
    assert Module.parse(functions(300, '"locked.op"() : () -> ()'), context).operation.verify()


def test_with_blocks_belong_to_their_thread(context, race):
    assert race(lambda _: Context.current, 2) == [None, None]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_does_not_wait_for_its_parents_workers(fresh_python):
    program = """
        import os, signal
        from dialect_registry.ir import *
        text = "".join(f"func.func @f{index}() {{ return }}\\n" for index in range(20_000))
        module = Module.parse(text, Context())
        if os.fork() == 0:
            signal.alarm(30)
            os._exit(str(module) != str(Module.parse(text, Context())))
        print(os.wait()[1])
    """
    assert fresh_python(program) == "0\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_does_not_wait_for_a_module_that_a_lost_thread_holds(fresh_python):
    program = """
        import os, threading
        from dialect_registry.ir import *
        from dialect_registry.passmanager import PassManager
        context, started, done = Context(), threading.Event(), threading.Event()
        module, manager = Module.parse("", context), PassManager(context=context)
        manager.add(lambda op, _: (started.set(), done.wait()))
        threading.Thread(target=manager.run, args=[module]).start()
        started.wait()
        if os.fork() == 0:
            try:
                str(module)
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
        done.set()
    """
    assert "when the process forked" in fresh_python(program)
