"""The options of printing, and the reports of a pass manager."""

import io

import pytest

from dialect_registry import ir
from dialect_registry.passmanager import PassDisplayMode, PassManager

pytestmark = pytest.mark.usefixtures("context")

TEXT = """func.func @f() -> (tensor<3xi8>, tensor<3xi8>) {
  %0 = "t.a"() {x = dense<[1, 2, 3]> : tensor<3xi8>} : () -> tensor<3xi8> loc("apple"("a.py":4:2))
  %1 = "t.b"() {x = dense_resource<blob> : tensor<3xi8>} : () -> tensor<3xi8>
  return %0, %1 : tensor<3xi8>, tensor<3xi8>
}
{-# dialect_resources: { builtin: { blob: "0x01000000010203" } } #-}"""


@pytest.mark.parametrize(
    ("options", "has", "lacks"),
    [
        ({"large_elements_limit": 3}, "[1, 2, 3]", "__elided__"),
        ({"large_elements_limit": 2}, "0x0100", "[1, 2, 3]"),
        ({"large_resource_limit": 4}, "[1, 2, 3]", "0x0100"),
        ({"use_name_loc_as_prefix": True}, "%apple = ", "%1"),
        ({"enable_debug_info": True, "pretty_debug_info": True}, "a.py:4:2", "loc("),
    ],
)
def test_an_option_has_its_effect(options, has, lacks):
    op, file = ir.Module.parse(TEXT).operation, io.StringIO()
    op.print(file=file, **options)
    assert has in file.getvalue() == op.get_asm(**options) and lacks not in file.getvalue()


def test_a_state_keeps_the_names_that_it_was_made_with():
    function = ir.Module.parse(TEXT).body.operations[0]
    first, second, _ = function.entry_block
    states, file = [ir.AsmState(function), ir.AsmState(first.result, True)], io.BytesIO()
    second.move_before(first)
    assert [first.result.get_name(state) for state in states] == ["%0", "%0"]
    assert (first.result.get_name(), second.result.get_name(state=states[0])) == ("%1", "%1")
    assert first.result.get_name(use_name_loc_as_prefix=True) == "%apple"
    second.print(states[0], file, True)
    assert file.getvalue().startswith(b'%1 = "t.b"')
    for mixed in (
        lambda: first.print(states[0], use_local_scope=True),
        lambda: first.result.get_name(True, state=states[0]),
    ):
        with pytest.raises(TypeError, match="either a state or options"):
            mixed()


def test_a_manager_reports_to_standard_error(capfd):
    manager = PassManager.parse("builtin.module(func.func(cse))")
    manager.enable_ir_printing(print_module_scope=True, large_elements_limit=2)
    manager.enable_statistics()
    manager.enable_timing()
    manager.run(ir.Module.parse(TEXT))
    report = capfd.readouterr().err
    for part in ("operation: @f", "module {", "__elided__", "(S) 0 num-cse'd", "%)  CSE"):
        assert part in report
    assert "0x0100" not in report
    with pytest.raises(ValueError, match="by pipeline only"):
        manager.enable_statistics(PassDisplayMode.LIST)


def test_a_thread_pool_stands_for_the_shared_one():
    pool = ir.ThreadPool()
    context = ir.Context(thread_pool=pool)
    assert context.get_num_threads() == pool.get_max_concurrency() > 0
    context.enable_multithreading(False)
    assert context.get_num_threads() == 1
