import pytest

from dialect_registry import ir
from dialect_registry.dialects import arith
from dialect_registry.ir import Location, loc_tracebacks
from dialect_registry.passmanager import PassManager


def test_a_location_comes_apart(context):
    file, note = Location.file("a.py", 1, 2, 3, 4), ir.StringAttr.get("note")
    name = Location.name("x", file)
    call, fused = Location.callsite(name, [file]), Location.fused([file, name], note)
    tests = Location.is_a_file, Location.is_a_name, Location.is_a_callsite, Location.is_a_fused
    for location, own in zip([file, name, call, fused], tests, strict=True):
        assert [test for test in tests if test(location)] == [own]
    assert (name.name_str, name.child_loc, call.callee, call.caller) == ("x", file, name, file)
    assert (fused.locations, fused.metadata) == ([file, name], note)
    assert (file.locations, file.metadata) == ([], None)
    for part in "filename", "name_str", "child_loc", "callee", "caller":
        with pytest.raises(AttributeError, match="is not a"):
            getattr(fused, part)


def test_there_may_be_no_current_location():
    with ir.Context():
        assert Location.current is None


def frames(location):
    return [location.callee, *frames(location.caller)] if location.is_a_callsite() else [location]


def inner():
    return arith.constant(ir.IndexType.get(), 1).owner.location


def test_a_traceback_has_the_callers_but_not_this_package(context):
    with loc_tracebacks(max_depth=2):
        callee, caller = frames(inner())
    assert callee.name_str == "inner"
    assert caller.name_str == "test_a_traceback_has_the_callers_but_not_this_package"
    place, line = callee.child_loc, inner.__code__.co_firstlineno + 1
    assert (place.filename, place.start_line, place.end_line) == (__file__, line, line)
    assert place.end_col - place.start_col == len("arith.constant(ir.IndexType.get(), 1)")
    assert inner() == Location.unknown()


def test_a_traceback_has_what_a_program_compiles_but_no_generated_builder(context):
    value = arith.constant(ir.IndexType.get(), 1)
    scope = {"arith": arith}
    exec("def double(x): return arith.addi(x, x)", scope)
    with loc_tracebacks(max_depth=1):
        assert scope["double"](value).owner.location.name_str == "double"


def test_blocks_nest_and_a_given_location_wins(context):
    given = Location.name("given")
    with loc_tracebacks(max_depth=3):
        with pytest.raises(KeyError), loc_tracebacks(max_depth=0):
            assert inner() == Location.unknown()
            raise KeyError
        with loc_tracebacks():
            assert len(frames(inner())) == 3
        assert ir.Module.create(given).operation.location == given


def test_a_block_affects_neither_other_threads_nor_passes(context, race):
    def build(index):
        with Location.unknown(context), loc_tracebacks(max_depth=index % 3):
            return {len(frames(inner())) for _ in range(50)}

    assert race(build, 6) == [{1}, {1}, {2}] * 2
    seen, manager, module = [], PassManager(), ir.Module.create()
    manager.add(lambda op, _: seen.append(inner()))
    with loc_tracebacks():
        manager.run(module)
        assert inner().is_a_callsite()
    assert seen == [Location.unknown()]


def test_the_process_has_settings_and_rules_for_files(fresh_python):
    source = """
        from dialect_registry import _native, ir

        exec(compile("def build(): return ir.Module.create()", "lib/a.py", "exec"))
        _native.set_loc_tracebacks_enabled(True)
        _native.set_loc_tracebacks_frame_limit(1)
        with ir.Context():
            for rule in _native.register_traceback_file_exclusion, _native.register_traceback_file_inclusion:
                rule("lib/")
                print(build().operation.location.name_str)
    """
    assert fresh_python(source).split() == ["<module>", "build"]
