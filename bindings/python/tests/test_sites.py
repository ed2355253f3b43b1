import pytest

from dialect_registry import Site
from dialect_registry.ir import Context

LIBRARY = """
    from dialect_registry.define import add_dialect

    loads = []

    def register_dialects(registry):
        add_dialect(registry, "{name}", lambda dialect: loads.append(dialect.namespace))

    def context_init_hook(context):
        context.hooks = [*getattr(context, "hooks", []), "{name}"]
"""
SUBSET = """
    def register_dialects(registry):
        registry.add_standard_dialects(["func"])
"""


def test_libraries_have_separate_initializers(package):
    first = package(_site_initialize_0=LIBRARY.format(name="first"), _site_initialize_1=SUBSET)
    second = package(_site_initialize_0=LIBRARY.format(name="second"))
    one, both = Site(first).Context(), Site(first, second).Context()
    assert (list(one.dialects), one.hooks) == (["builtin", "first", "func"], ["first"])
    assert (list(both.dialects), both.hooks) == (
        ["builtin", "first", "func", "second"],
        ["first", "second"],
    )
    assert isinstance(one, Context)

    default = Context()
    assert (
        "arith" in default.dialects
        and "first" not in default.dialects
        and not hasattr(default, "hooks")
    )
    assert list(Context.bare().dialects) == ["builtin"]


def test_what_an_initializer_registers_loads_lazily(package):
    name = package(_site_initialize_0=LIBRARY.format(name="lazy"))
    context = Site(name).Context()
    loads = __import__(name)._site_initialize_0.loads
    assert loads == []
    assert "lazy" in context.dialects and loads == ["lazy"]


def test_initializers_run_until_a_number_is_missing(package):
    site = Site(
        package(_site_initialize_0=SUBSET, _site_initialize_2=LIBRARY.format(name="skipped"))
    )
    assert site.registry.dialect_names == ["builtin", "func"]


@pytest.mark.parametrize("source", ["import absent", "def register_dialects(registry): 1 / 0"])
def test_a_failing_initializer_is_named(package, source):
    name = package(_site_initialize_0=SUBSET, _site_initialize_1=source)
    with pytest.raises(ImportError, match=f"{name}._site_initialize_1 failed") as caught:
        Site(name)
    assert isinstance(caught.value.__cause__, ModuleNotFoundError | ZeroDivisionError)


def test_a_failing_hook_is_named(package):
    name = package(_site_initialize_0="def context_init_hook(context): 1 / 0")
    with pytest.raises(RuntimeError, match=f"{name}._site_initialize_0 failed: ZeroDivisionError"):
        Site(name).Context()


def test_the_standard_dialects_are_an_optional_initializer(fresh_python):
    program = """
        import sys
        sys.modules["dialect_registry._libs._register_everything"] = None
        from dialect_registry.ir import Context
        print(*Context().dialects)
    """
    assert fresh_python(program) == "builtin\n"


def test_an_unknown_standard_dialect_is_an_error():
    with pytest.raises(ValueError, match="'linalg' is not a standard dialect; they are arith, "):
        Site().registry.add_standard_dialects(["linalg"])
