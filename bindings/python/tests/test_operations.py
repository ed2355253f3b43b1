"""What operations and values give, and what building them refuses."""

from collections.abc import Mapping, Sequence

import pytest

from dialect_registry import ir
from dialect_registry.dialects import arith, func, memref, scf

pytestmark = pytest.mark.usefixtures("context")

FUNCTION = """func.func @f(%a: i32, %m: memref<8x6xf32, 1>, %i: index) -> i32 {
  %c = arith.constant 1 : i32
  %s = arith.addi %a, %c : i32
  return %s : i32
}"""


@pytest.fixture
def function(context):
    """A function, in front of whose terminator new operations go."""
    function = ir.Module.parse(FUNCTION).body.operations[0]
    with ir.InsertionPoint.at_block_terminator(function.entry_block):
        yield function


def test_owners_are_views_and_the_rest_are_operations(function):
    constant, add, _ = function.entry_block
    owners = [add.rhs.owner, add.results.owner, next(add.rhs.uses).owner, add.block.owner]
    assert [*map(type, owners)] == [arith.ConstantOp, arith.AddIOp, arith.AddIOp, func.FuncOp]
    others = [add.parent, ir.Operation.create("func.func"), ir.InsertionPoint(add).ref_operation]
    constant.walk(others.append)
    assert {*map(type, others)} == {ir.Operation}
    assert [str(value).partition("(")[0] for value in (*add.operands, ir.Value(add.lhs))] == [
        "BlockArgument",
        "OpResult",
        "Value",
    ]


def test_match_takes_the_ir_apart(function):
    match function:
        case func.FuncOp(
            attributes={"sym_name": ir.StringAttr(value=name), **others},
            regions=[ir.Region(blocks=[ir.Block(arguments=[a, *_], operations=[_, add, _])])],
        ):
            assert (name, [*others]) == ("f", ["function_type"])
    match add:
        case ir.OpView(operands=[_]) | ir.OpView(attributes={"absent": _}):
            raise AssertionError
        case ir.OpView(operands=[left, ir.OpResult(owner=owner)], results=[_], successors=[]):
            pass
    assert (left, owner.literal_value, add.operands.index(owner.result)) == (a, 1, 1)
    assert isinstance(add.operands, Sequence) and isinstance(add.attributes, Mapping)


def test_none_and_lists_are_refused_where_one_value_is_due(function):
    class Grouped(ir.OpView):
        OPERATION_NAME = "t.grouped"
        _ODS_OPERAND_SEGMENTS = (1, 0, -1)

    a, before = function.arguments[0], str(function)
    for error, message, build in [
        (ValueError, 'Operand 1 of operation "arith.addi"', lambda: arith.addi(a, None)),
        (TypeError, "Operand 0 .* got list", lambda: arith.AddIOp([a, a], a)),
        (ValueError, "Result 0 .*was None", lambda: arith.ExtSIOp(None, a)),
        (ValueError, "Operand 1 .*was None", lambda: func.ReturnOp([a, None])),
        (TypeError, "iterable", lambda: func.ReturnOp(None)),
        (ValueError, "Operand 0 .*was None", lambda: Grouped.build_generic([], [None, a, []])),
        (ValueError, "Operand 2 .* a None item", lambda: Grouped.build_generic([], [a, a, [None]])),
        (ValueError, "requires 3 operand segments", lambda: Grouped.build_generic([], [a])),
    ]:
        with pytest.raises(error, match=message):
            build()
    assert str(function) == before
    assert list(Grouped.build_generic([], [a, None, [a, a]]).attributes[0].attr) == [1, 0, 2]


def test_results_that_cannot_be_inferred_are_an_error(function):
    class Unknown(ir.OpView):
        OPERATION_NAME = "t.unknown"

    a, m, _ = function.arguments
    for build in (
        lambda: Unknown.build_generic(operands=[a]),
        lambda: ir.Operation.create("t.unknown", infer_type=True),
        lambda: memref.DistinctObjectsOp.build_generic(operands=[m]),
    ):
        with pytest.raises(ir.MLIRError, match="cannot be inferred; pass them as 'results'"):
            build()
    assert arith.AddIOp.build_generic(operands=[a, a]).result.type == a.type


def test_replacing_uses_in_one_operation(function):
    constant, add, _ = function.entry_block
    a = add.lhs
    square = arith.MulIOp(a, a)
    square.replace_uses_of_with(a, constant.result)
    assert (list(square.operands), add.lhs) == ([constant.result] * 2, a)


def test_an_exception_in_a_walk_is_the_cause_of_its_error(function):
    with pytest.raises(RuntimeError, match="Exception raised in callback") as caught:
        function.walk(lambda _: 1 / 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert (ir.WalkResult.SKIP.name, ir.DiagnosticSeverity.NOTE.value) == ("SKIP", 2)


def test_symbol_uses_are_replaced_within_one_table():
    text = """module attributes {t.own = @a} {
        "t.use"() {all = [@NAME, {deep = @NAME::@a}, @b::@a]} : () -> ()
        func.func @f() { call @NAME() : () -> ()  return }
        func.func private @a()
        module @b attributes {t.outer = @NAME} { "t.use"() {inner = @a} : () -> () } }"""
    module = ir.Module.parse(text.replace("NAME", "a"))
    ir.SymbolTable.replace_all_symbol_uses("a", "z", module.operation)
    ir.SymbolTable.set_symbol_name(module.body.operations[2], "z")
    expected = text.replace("NAME", "z").replace("private @a", "private @z")
    assert str(module) == str(ir.Module.parse(expected))

    module = ir.Module.parse('"t.a"() {x = @a} : () -> ()  "t.b"() {x = #t.in<@a>} : () -> ()')
    with pytest.raises(ValueError, match="cannot be rewritten"):
        ir.SymbolTable.replace_all_symbol_uses("a", "z", module.operation)
    assert "@z" not in str(module)


def test_walking_symbol_tables_says_which_are_hidden():
    module = ir.Module.parse("""module @top { module @a {
        module @b attributes {sym_visibility = "private"} { module @c {} } } module @d {} }""")
    seen = []

    def note(table, sees_all_uses):
        seen.append((table.attributes["sym_name"].value, sees_all_uses))
        if len(seen) == 1:
            module.body.operations[1].erase()

    ir.SymbolTable.walk_symbol_tables(module.operation, False, note)
    assert seen == [("c", True), ("b", True), ("a", False), ("top", False)]


def test_value_casters_apply_wherever_a_value_is_given_out(fresh_python):
    program = f"""
        from dialect_registry import ir
        from dialect_registry.dialects import arith

        @ir.register_value_caster(ir.IntegerType.static_typeid)
        class Number(ir.Value):
            def __init__(self, value, tag="plain"):
                super().__init__(value)
                self.tag = tag

            def __add__(self, other):
                return arith.addi(self, other)

        with ir.Context(), ir.Location.unknown():
            function = ir.Module.parse({FUNCTION!r}).body.operations[0]
            a, m, _ = function.arguments
            add = (a + a).owner
            values = [a, m, add.lhs, add.result, *add.results, ir.Value(a).maybe_downcast()]
            print(*(type(value).__name__ for value in values), Number(a, tag="x").tag)
            ir.register_value_caster(ir.IntegerType.static_typeid, replace=True)(lambda _: 7)
            print(add.result, len(arith.MulIOp(add, add).operands))
    """
    assert fresh_python(program) == "Number BlockArgument Number Number Number Number x\n7 2\n"


@pytest.mark.parametrize(
    ("arguments", "layout"),
    [
        ("[0, 0], [4, 6], [1, 1]", "4x6xf32"),
        ("[1, 2], [3, 2], [2, 1]", "3x2xf32, strided<[12, 1], offset: 8>"),
        ("[two, 0], [two, 3], [1, two]", "2x3xf32, strided<[6, 2], offset: 12>"),
        ("[i, 0], [2, i], [i, 1]", "2x?xf32, strided<[?, 1], offset: ?>"),
        ("[0, 0], [2, i], [1, 1]", "2x?xf32, strided<[6, 1]>"),
    ],
)
def test_a_subview_infers_its_type(function, arguments, layout):
    _, m, i = function.arguments
    view = memref.subview(m, *eval(arguments, {"i": i, "two": arith.constant(i.type, 2)}))
    assert str(view.type) == f"memref<{layout}, 1>" and function.verify()


def test_conveniences_take_the_generated_arguments_too(function):
    _, m, i = function.arguments
    parts = memref.extract_strided_metadata(m)
    assert [str(ty) for ty in parts.types] == ["memref<f32, 1>", *["index"] * 5]
    base, index = parts[0].type, i.type
    assert len(memref.extract_strided_metadata(base, index, [index] * 2, [index] * 2, m)) == 6
    assert memref.distinct_objects([m]).type == memref.distinct_objects([m.type], [m]).type
    assert memref.subview(m.type, m, [], [], [], [0, 0], [8, 6], [1, 1]).type == m.type
    assert function.verify()
    assert len(scf.IndexSwitchOp([], i, [4], 1).regions) == 2
    assert not scf.ForallOp([], [], [], [], [0], [4], [1], []).regions[0].blocks
    with pytest.raises(ValueError, match="takes 2 offsets"):
        memref.subview(m, [0], [1], [1])


def test_forall_and_switch_build_their_blocks(function):
    a, _, i = function.arguments
    loop = scf.ForallOp([0, i], [4, 8], [1, 2])
    assert (
        loop.terminator() == loop.terminator() and len(loop.induction_variables) == loop.rank == 2
    )
    scf.index_switch(
        [a.type],
        i,
        (value for value in (2, 5)),
        lambda _, index, value: scf.yield_([arith.constant(a.type, 10 * index + value)]),
        lambda _: scf.yield_([a]),
    )
    text = " ".join(str(function).split())
    assert "= (0, %arg2) to (4, 8) step (1, 2)" in text
    assert "case 5 { %c15_i32" in text and "default { scf.yield %arg0" in text


def test_argument_attributes_start_empty(function):
    assert str(function.arg_attrs) == "[{}, {}, {}]"
    function.arg_attrs = [ir.DictAttr.get({"t.x": ir.UnitAttr.get()}), *[*function.arg_attrs][1:]]
    assert "%arg0: i32 {t.x}" in str(function)
    assert str(arith.FastMathFlags.nnan | arith.FastMathFlags.ninf) == "nnan,ninf"


def test_an_error_quotes_its_operation():
    with pytest.raises(ir.MLIRError) as caught:
        ir.Operation.create("arith.addi").verify()
    (note,) = caught.value.error_diagnostics[0].notes
    assert note.message.startswith('see current operation: "arith.addi"()')
