import ctypes
import inspect
import sys

import pytest

from dialect_registry import append_dialect_search_prefix, register_dialect, register_operation
from dialect_registry.define import DialectDefinition
from dialect_registry.dialects import arith, cf, func, memref, scf
from dialect_registry.ir import (
    AttrBuilder,
    Attribute,
    Context,
    Dialect,
    DialectRegistry,
    IndexType,
    Location,
    Module,
    Operation,
    OpView,
)

WRAPPERS = """
    from dialect_registry import register_dialect, register_operation
    from dialect_registry.ir import *

    {before}

    @register_dialect
    class Wrapper(Dialect):
        DIALECT_NAMESPACE = "{name}"

    @register_operation(Wrapper)
    class AddOp(OpView):
        OPERATION_NAME = "{name}.add"

    @register_attribute_builder("{kind}")
    def build(value, context):
        return StringAttr.get("{name}", context)
"""


def wrappers(name, before="", kind="Kind"):
    return {name: WRAPPERS.format(name=name, before=before, kind=kind)}


def context_with(*namespaces):
    context = Context()
    for namespace in namespaces:
        definition = DialectDefinition(namespace)
        definition.operation("add")
        definition.add_to(context)
    return context


def test_dialects_load_when_they_are_first_needed():
    context = Context()
    assert context.loaded_dialects == ["builtin"]
    assert context.dialects.func.descriptor.namespace == "func"
    Module.parse("%0 = arith.constant 1 : i32", context)
    assert context.loaded_dialects == ["arith", "builtin", "func"]
    context.load_all_available_dialects()
    assert context.loaded_dialects == list(context.dialects)
    assert Context(load_on_create_dialects=["cf"]).loaded_dialects == ["arith", "builtin", "cf"]


def test_dialects_can_be_listed_tested_and_compared():
    context, other = Context(), Context()
    assert {"arith", "builtin", "scf"} <= set(context.dialects) == set(dir(context.dialects))
    assert len(context.dialects) == len(list(context.dialects))
    assert context.loaded_dialects == ["builtin"]
    assert "scf" in context.dialects and "nothing" not in context.dialects
    assert context.dialects.scf == context.d["scf"] != other.dialects.scf
    assert len({context.dialects.scf, context.dialects.scf, context.dialects.cf}) == 2
    assert context.get_dialect_descriptor("cf") == context.dialects.cf.descriptor
    assert repr(context.dialects.irdl) == "<Dialect irdl (class dialect_registry.ir.Dialect)>"


def test_a_misspelt_dialect_gets_a_suggestion():
    with pytest.raises(
        AttributeError, match=r"^Dialect 'airth' not found \(did you mean 'arith'\?\)$"
    ):
        _ = Context().dialects.airth


def test_a_fork_starts_the_same_and_goes_its_own_way():
    parent = context_with("shared")
    parent.allow_unregistered_dialects = True
    fork = parent.fork()
    DialectDefinition("later").add_to(fork)
    assert "later" not in parent.dialects
    assert IndexType.get(parent) != IndexType.get(fork)
    del parent
    assert fork.allow_unregistered_dialects and fork.is_registered_operation("shared.add")


@pytest.mark.parametrize("module", [arith, cf, func, memref, scf])
def test_every_standard_operation_has_a_view(module):
    dialect = Context().dialects[module.__name__.rpartition(".")[2]]
    views = [view for view in vars(type(dialect)).values() if isinstance(view, type)]
    assert sorted(view.OPERATION_NAME for view in views) == dialect.descriptor.operation_names
    assert all(getattr(module, view.__name__) is view for view in views)


def test_views_have_real_signatures():
    expected = "(lhs, rhs, *, overflowFlags=None, results=None, loc=None, ip=None)"
    assert str(inspect.signature(arith.AddIOp.__init__)) == expected.replace("(", "(self, ")
    assert str(inspect.signature(arith.addi)) == expected.replace("wF", "w_f")


def test_properties_of_views_read_and_write(context):
    one = arith.constant(IndexType.get(), 1)
    compare = arith.CmpIOp("slt", one, one)
    compare.predicate = arith.CmpIPredicate.uge
    assert "arith.cmpi uge" in str(compare)
    with pytest.raises(ValueError, match="must be one of eq, ne"):
        compare.predicate = "smaller"
    function = func.FuncOp("f", ([], []), visibility="private")
    function.no_inline = True
    assert function.no_inline is True
    del function.no_inline, function.sym_visibility
    assert (function.no_inline, function.sym_visibility) == (False, None)


@pytest.mark.parametrize(
    ("flags", "name"),
    [(arith.FastMathFlags, "arith.fastmath"), (arith.IntegerOverflowFlags, "arith.overflow")],
)
def test_flags_have_the_bits_that_rust_gives_them(context, flags, name):
    for keyword, flag in flags.__members__.items():
        assert AttrBuilder.get(name)(flag, context) == Attribute.parse(f"#{name}<{keyword}>")


def test_a_dialect_class_may_have_a_constructor(unique):
    name = unique("own")

    @register_dialect
    class Own(Dialect):
        DIALECT_NAMESPACE = name

        def __init__(self, descriptor):
            super().__init__(descriptor)
            self.greeting = f"hello {descriptor.namespace}"

    assert context_with(name).dialects[name].greeting == f"hello {name}"


def test_only_views_can_be_registered():
    with pytest.raises(TypeError, match="must derive from OpView"):
        register_operation(Dialect)(int)


def test_a_view_whose_constructor_builds_nothing_raises():
    class Forgetful(OpView):
        def __init__(self):
            pass

    with pytest.raises(RuntimeError, match="must call OpView"):
        _ = Forgetful().name


def test_a_miss_is_remembered_until_a_prefix_is_added(package, unique, monkeypatch):
    name, searched = unique("lazy"), []

    class Spy:
        @staticmethod
        def find_spec(module, path, target=None):
            searched.append(module)

    monkeypatch.setattr(sys, "meta_path", [Spy, *sys.meta_path])
    context = context_with(name)
    assert type(context.dialects[name]) is Dialect
    assert f"dialect_registry.dialects.{name}" in searched
    searched.clear()
    assert type(Operation.parse(f'"{name}.add"() : () -> ()', context=context)) is OpView
    assert not searched

    append_dialect_search_prefix(package(**wrappers(name)))
    assert type(context.dialects[name]).__name__ == "Wrapper"


def test_a_wrapper_module_may_use_its_own_dialect_as_it_is_imported(package, unique):
    name = unique("reentrant")
    append_dialect_search_prefix(
        package(**wrappers(name, before=f"Context.current.dialects.{name}"))
    )
    with context_with(name) as context:
        assert type(context.dialects[name]).__name__ == "Wrapper"


@pytest.mark.parametrize(
    ("line", "error"), [("1 / 0", ZeroDivisionError), ("import absent", ModuleNotFoundError)]
)
def test_an_error_in_a_wrapper_module_is_raised_each_time(package, unique, line, error):
    name = unique("broken")
    append_dialect_search_prefix(package(**wrappers(name, before=line)))
    context = context_with(name)
    for _ in range(2):
        with pytest.raises(error):
            context.dialects[name]


@pytest.mark.parametrize("order", ["forwards", "backwards", "together"])
def test_two_dialects_may_use_the_same_short_names(package, unique, race, order):
    names, kind = [unique("left"), unique("right")], unique("Kind")
    slow = "import time; time.sleep(0.02)"
    append_dialect_search_prefix(
        package(**wrappers(names[0], slow, kind), **wrappers(names[1], slow, kind))
    )
    context = context_with(*names)

    def use(index):
        name = names[index % 2]
        op = Operation.create(f"{name}.add", loc=Location.unknown(context)).opview
        assert type(op) is context.dialects[name].AddOp and f"{name}.add" == op.OPERATION_NAME
        assert AttrBuilder.get(f"{name}.{kind}")(None, context).value == name

    if order == "together":
        race(use)
    for index in [1, 0] if order == "backwards" else [0, 1]:
        use(index)
    with pytest.raises(KeyError, match=f"ask for '{names[0]}.{kind}' or '{names[1]}.{kind}'"):
        AttrBuilder.get(kind)


def test_capsules_round_trip_and_keep_their_object_alive():
    capsule = DialectRegistry()._CAPIPtr
    assert "dialect_registry.ir.DialectRegistry._CAPIPtr" in repr(capsule)
    assert DialectRegistry._CAPICreate(capsule).dialect_names == ["builtin"]
    with pytest.raises(ValueError, match="expected a capsule named"):
        Context._CAPICreate(capsule)


def test_a_capsule_with_mlirs_name_is_refused():
    signature = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )
    name, target = b"mlir.ir.Context._CAPIPtr", ctypes.c_int()
    capsule = signature(("PyCapsule_New", ctypes.pythonapi))(ctypes.addressof(target), name, None)
    with pytest.raises(ValueError, match="MLIR included"):
        Context._CAPICreate(capsule)
