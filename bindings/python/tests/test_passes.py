import pytest

from dialect_registry.dialects import arith
from dialect_registry.ir import Context, InsertionPoint, MLIRError, Module, Operation, UnitAttr
from dialect_registry.passmanager import PassManager, register_pass

FUNCTIONS = "".join(
    f"func.func @f{index}(%x: i32) -> i32 {{ return %x : i32 }}\n" for index in range(32)
)


def run(module, function, op_name="func.func"):
    manager = PassManager("builtin.module", module.context)
    manager.add(function, op_name=op_name)
    manager.run(module)


def double(function, _):
    end = function.opview.entry_block.operations[-1]
    with InsertionPoint(end):
        end.operands[0] = arith.muli(end.operands[0], arith.constant(end.operands[0].type, 2))


def test_a_pass_gives_the_same_on_workers_as_on_one_thread(unique):
    register_pass(name := unique("double"), op_name="func.func")(double)
    texts = set()
    for threading in (False, True):
        context = Context()
        context.enable_multithreading(threading)
        module = Module.parse(FUNCTIONS, context)
        PassManager.parse(f"builtin.module(func.func({name},{name},cse))", context).run(module)
        texts.add(str(module))
    (text,) = texts
    assert (text.count("arith.muli"), text.count("arith.constant")) == (64, 32)


def test_handles_from_before_a_pass_still_work_and_erased_ones_raise(context):
    module = Module.parse("func.func @f() { %0 = arith.constant 1 : i32 return }")
    function = module.body.operations[0]
    unused, end = function.entry_block
    PassManager.parse("builtin.module(func.func(cse))").run(module)
    assert list(function.entry_block) == [end]
    with pytest.raises(RuntimeError, match="has been invalidated"):
        str(unused)


def test_a_pass_sees_none_of_the_callers_defaults(context):
    module, scratch = Module.parse(FUNCTIONS), Module.create()
    with InsertionPoint(scratch.body):
        run(module, lambda function, _: Operation.create("t.loose"))
        assert InsertionPoint.current.block == scratch.body
    assert len(scratch.body.operations) == 0


def test_an_exception_in_a_pass_is_the_cause(context):
    with pytest.raises(MLIRError, match="the pass '<lambda>' raised ZeroDivisionError") as caught:
        run(Module.parse(FUNCTIONS), lambda op, _: 1 / 0, "")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_errors_of_a_failed_pass_come_in_source_order(context):
    def reject(function, pass_):
        function.emit_error(function.opview.name.value)
        pass_.signal_pass_failure()

    with pytest.raises(MLIRError) as caught:
        run(Module.parse(FUNCTIONS), reject)
    messages = [
        error.message
        for error in caught.value.error_diagnostics
        if error.message.startswith("'func")
    ]
    assert messages == [f"'func.func' op f{index}" for index in range(32)]


def test_a_pass_that_reaches_around_its_operation_raises(context):
    module = Module.parse(FUNCTIONS)
    with pytest.raises(MLIRError, match="the module is in use"):
        run(module, lambda op, _: len(module.body.operations), "")
    with pytest.raises(MLIRError, match="cannot erase the operation that it runs on"):
        run(module, lambda function, _: function.erase())
    assert len(module.body.operations) == 32


def test_handles_do_not_outlive_their_pass(context):
    module, kept = Module.parse(FUNCTIONS), []
    run(module, lambda function, _: kept.append(function.regions[0].blocks[0]))
    with pytest.raises(RuntimeError, match="has returned"):
        _ = kept[0].arguments


def test_a_pass_may_copy_from_a_template_and_run_a_pipeline(context):
    module, template = Module.parse(FUNCTIONS), Module.parse("%0 = arith.constant 7 : i32")
    cleanup = PassManager.parse("func.func(cse)")

    def fill(function, _):
        end = function.opview.entry_block.operations[0]
        copies = [template.body.operations[0].clone(InsertionPoint(end)) for _ in range(2)]
        end.operands[0] = arith.addi(*copies, ip=InsertionPoint(end))
        cleanup.run(function)

    run(module, fill)
    assert str(module).count("arith.constant 7") == 32 and len(template.body.operations) == 1


@pytest.mark.parametrize("op_name", ["", "func.func"])
def test_a_module_that_a_pass_moves_operations_out_of_keeps_the_rest(context, op_name):
    context.enable_multithreading(False)
    module, manager = (
        Module.parse("func.func @a() { return } func.func @b() { return }"),
        PassManager("builtin.module"),
    )
    stock = Module.parse('"t.first"() : () -> ()  "t.second"() : () -> ()  "t.third"() : () -> ()')
    last = stock.body.operations[2]
    manager.add(
        lambda op, _: stock.body.operations[0].move_before(op.regions[0].blocks[0].operations[0]),
        op_name=op_name,
    )
    manager.run(module)
    moved = 2 if op_name else 1
    assert (str(module).count('"t.'), str(stock).count('"t.')) == (moved, 3 - moved)
    module.body.append(last)
    assert "t.third" in str(module)


def test_the_verifier_after_a_pass_can_be_turned_off(context):
    def spoil(function, _):
        function.attributes["function_type"] = UnitAttr.get()

    manager = PassManager("builtin.module")
    manager.add(spoil, op_name="func.func")
    with pytest.raises(MLIRError, match="function_type"):
        manager.run(Module.parse(FUNCTIONS))
    manager.enable_verifier(False)
    manager.run(Module.parse(FUNCTIONS))


def test_ir_printing_goes_to_standard_error(context, capfd):
    manager = PassManager.parse("any(cse)")
    manager.enable_ir_printing()
    manager.run(Module.parse(FUNCTIONS))
    assert "IR Dump After" in capfd.readouterr().err


def test_a_bad_pipeline_is_a_value_error_and_adds_nothing(context):
    manager = PassManager.parse("any(cse)")
    with pytest.raises(ValueError, match="'nothing' does not refer to a registered pass"):
        manager.add("cse,nothing")
    with pytest.raises(ValueError):
        PassManager.parse("x(")
    assert str(manager) == "any(cse)"


@pytest.mark.parametrize("op_name", ["", "func.func"])
def test_a_handler_that_a_pass_attaches_gets_what_the_pass_emits(context, op_name):
    module, manager = (
        Module.parse("func.func private @a() func.func private @b()"),
        PassManager("builtin.module"),
    )
    caught, outside = [], []

    def run(op, _):
        inside = []
        with context.attach_diagnostic_handler(
            lambda it: inside.append(it.message) or it.message == "taken"
        ):
            op.location.emit_error("taken")
            op.location.emit_error("passed on")
        caught.append(inside)

    manager.add(run, op_name=op_name)
    with context.attach_diagnostic_handler(lambda it: outside.append(it.message) or True):
        manager.run(module)
    count = 2 if op_name else 1
    assert (caught, outside) == ([["taken", "passed on"]] * count, ["passed on"] * count)


def test_a_manager_for_any_operation_nests_a_pass_where_it_must(context):
    module, manager, seen = (
        Module.parse("func.func private @a() func.func private @b()"),
        PassManager(),
        [],
    )
    manager.add(lambda op, _: seen.append(op.attributes["sym_name"].value), op_name="func.func")
    manager.run(module)
    manager.run(module.body.operations[0])
    assert sorted(seen) == ["a", "a", "b"]
