import operator
import random

import pytest

from dialect_registry import ir
from dialect_registry.ir import AffineExpr, AffineMap, IntegerSet

MEANINGS = {
    ir.AffineAddExpr: operator.add,
    ir.AffineMulExpr: operator.mul,
    ir.AffineModExpr: operator.mod,
    ir.AffineFloorDivExpr: operator.floordiv,
    ir.AffineCeilDivExpr: lambda a, b: -(-a // b),
}
DYNAMIC = ir.ShapedType.get_dynamic_size()

pytestmark = pytest.mark.usefixtures("context")


def evaluate(expr, dims, symbols):
    match expr:
        case ir.AffineConstantExpr(value=value):
            return value
        case ir.AffineDimExpr(position=position):
            return dims[position]
        case ir.AffineSymbolExpr(position=position):
            return symbols[position]
    return MEANINGS[type(expr)](
        evaluate(expr.lhs, dims, symbols), evaluate(expr.rhs, dims, symbols)
    )


def random_expr(rng, dims, symbols, depth=4):
    """An expression, and its value at these inputs. Symbols must be positive."""

    def leaf(make, values):
        position = rng.randrange(len(values))
        return make(position), values[position]

    def constant(least):
        value = rng.randrange(least, 9)
        return AffineExpr.get_constant(value), value

    if depth == 0:
        inputs = [leaf(AffineExpr.get_dim, dims), leaf(AffineExpr.get_symbol, symbols)]
        return rng.choice([*inputs, inputs[0], constant(-8)])
    kind = rng.choice([ir.AffineAddExpr, ir.AffineAddExpr, *MEANINGS])
    left = random_expr(rng, dims, symbols, depth - 1)
    if kind is ir.AffineAddExpr:
        right = random_expr(rng, dims, symbols, depth - 1)
    elif rng.random() < 0.2:
        right = leaf(AffineExpr.get_symbol, symbols)
    else:
        right = constant(-8 if kind is ir.AffineMulExpr else 1)
    return kind.get(left[0], right[0]), MEANINGS[kind](left[1], right[1])


def parse(text):
    return ir.Attribute.parse(f"affine_{'set' if ':' in text else 'map'}<{text}>").value


def test_rewriting_an_expression_keeps_its_meaning():
    rng = random.Random(1)
    for _ in range(300):
        dims, symbols = rng.choices(range(-30, 30), k=3), rng.choices(range(1, 9), k=2)
        expr, value = random_expr(rng, dims, symbols)
        assert evaluate(expr, dims, symbols) == value
        assert evaluate(AffineExpr.simplify_affine_expr(expr, 3, 2), dims, symbols) == value
        assert evaluate(expr.shift_dims(3, 2, 1), [dims[0], 0, 0, *dims[1:]], symbols) == value
        assert evaluate(expr.shift_symbols(2, 1), dims, [0, *symbols]) == value

        inner, values = zip(*(random_expr(rng, dims, symbols, 2) for _ in dims), strict=True)
        composed = expr.compose(AffineMap.get(3, 2, inner))
        assert evaluate(composed, dims, symbols) == evaluate(expr, values, symbols)


@pytest.mark.parametrize(
    ("text", "simple"),
    [
        ("j + s + i + j + 3 - s", "d0 + d1 * 2 + 3"),
        ("(i + j) * 3 + 2", "d0 * 3 + d1 * 3 + 2"),
        ("(i * 4 + j * 2 + 2) ceildiv 6", "(d0 * 2 + d1 + 1) ceildiv 3"),
        ("(i floordiv 4) * 4 + i mod 4", "d0"),
        ("i * s + j - i * s", "d1"),
        ("i floordiv 0", "d0 floordiv 0"),
        (f"(i * {2**62} + j) * 4", f"(d0 * {2**62} + d1) * 4"),
    ],
)
def test_simplifying_collects_like_terms(text, simple):
    (expr,) = parse(f"(i, j)[s] -> ({text})").results
    assert str(AffineExpr.simplify_affine_expr(expr, 2, 1)) == simple


def test_a_long_sum_is_rewritten_without_recursion():
    total = sum(map(AffineExpr.get_dim, range(20_000)))
    assert total.shift_dims(20_000, 1).rhs.position == 20_000
    assert AffineExpr.simplify_affine_expr(total, 20_000, 0) == total


def test_an_expression_has_the_class_of_what_it_simplifies_to():
    d0 = AffineExpr.get_dim(0)
    assert type(ir.AffineAddExpr.get(d0, 0)) is ir.AffineDimExpr
    assert type(AffineExpr(d0 % 2).maybe_downcast()) is ir.AffineModExpr
    assert [str(2 % d0), str(2 - d0), str(AffineExpr.get_ceil_div(2, d0))] == [
        "2 mod d0",
        "-d0 + 2",
        "2 ceildiv d0",
    ]
    with pytest.raises(ValueError, match="Cannot cast affine expression to AffineBinaryExpr"):
        ir.AffineBinaryExpr(d0)


def test_maps_are_derived_from_maps():
    whole = parse("(i, j)[s, t, u] -> (j, i + u, i + j + 1)")
    assert whole.get_submap([2, 0]) == parse("(i, j)[s, t, u] -> (i + j + 1, j)")
    assert whole.get_major_submap(1) == whole.get_submap([0])
    assert whole.get_minor_submap(2) == whole.get_submap([1, 2])
    assert whole.get_major_submap(3) == whole
    part = whole.results[2].lhs
    assert whole.replace(part, part.rhs * 2, 2, 3) == parse(
        "(i, j)[s, t, u] -> (j, i + u, j * 2 + 1)"
    )
    assert AffineMap.compress_unused_symbols([whole, parse("()[s] -> (s)")]) == [
        parse("(i, j)[s, u] -> (j, i + u, i + j + 1)"),
        parse("()[s, u] -> (s)"),
    ]


@pytest.mark.parametrize(
    ("text", "is_permutation", "is_projected"),
    [
        ("(i, j) -> (j, i)", True, True),
        ("(i, j) -> (j)", False, True),
        ("(i, j) -> (i, i)", False, False),
        ("(i, j) -> (i, 0)", False, False),
        ("(i)[s] -> (i)", False, False),
    ],
)
def test_permutations_are_recognized(text, is_permutation, is_projected):
    found = parse(text)
    assert (found.is_permutation, found.is_projected_permutation) == (is_permutation, is_projected)


def test_a_set_is_made_of_its_constraints():
    d0, s0 = AffineExpr.get_dim(0), AffineExpr.get_symbol(0)
    made = IntegerSet.get(1, 1, [d0 % 2, s0 - d0], [True, False])
    assert {made, parse("(i)[n] : (i mod 2 == 0, n - i >= 0)")} == {made}
    assert ir.IntegerSetAttr.get(made).value == made
    assert [(it.expr, it.is_eq) for it in made.constraints] == [(d0 % 2, True), (s0 - d0, False)]
    assert (made.n_inputs, made.n_equalities, made.n_inequalities) == (2, 1, 1)
    assert str(made.get_replaced([s0], [d0 + 1], 1, 1)) == (
        "(d0)[s0] : (s0 mod 2 == 0, d0 - s0 + 1 >= 0)"
    )
    assert IntegerSet.get_empty(2, 0).is_canonical_empty
    assert not made.is_canonical_empty
    for item in d0, made, parse("() -> ()"):
        assert type(item)._CAPICreate(item._CAPIPtr) == item


def test_misuse_raises():
    d0, identity, empty = AffineExpr.get_dim(0), parse("(i) -> (i)"), IntegerSet.get_empty(1, 0)
    other = ir.Context()
    foreign = AffineExpr.get_dim(0, other)
    for error, complaint, wrong in (
        (TypeError, "Invalid expression when", lambda: AffineMap.get(1, 0, [1])),
        (RuntimeError, "None", lambda: IntegerSet.get(1, 0, [None], [True])),
        (TypeError, "at least one operand", lambda: AffineExpr.get_add(1, 2)),
        (ValueError, "Invalid permutation", lambda: AffineMap.get_permutation([0, 0])),
        (ValueError, "only 0 dimensions", lambda: identity.replace(d0, d0, 0, 0)),
        (ValueError, "limited to", lambda: AffineMap.get(2**32 - 1, 0, [])),
        (ValueError, "out of bounds", lambda: identity.get_submap([-1])),
        (ValueError, "out of bounds", lambda: identity.get_minor_submap(2)),
        (ValueError, "cannot be shifted", lambda: d0.shift_dims(2, 2**32 - 1)),
        (ValueError, "equality flags", lambda: IntegerSet.get(1, 0, [d0], [])),
        (ValueError, "non-empty", lambda: IntegerSet.get(1, 0, [], [])),
        (ValueError, "number of dimension", lambda: empty.get_replaced([], [], 0, 0)),
        (ValueError, "another context", lambda: foreign.compose(identity)),
        (ValueError, "another context", lambda: identity.replace(d0, foreign, 1, 0)),
        (ValueError, "another context", lambda: empty.get_replaced([foreign], [], 1, 0)),
        (
            ValueError,
            "another context",
            lambda: identity.compress_unused_symbols([identity], other),
        ),
    ):
        with pytest.raises(error, match=complaint):
            wrong()


@pytest.mark.parametrize(
    ("text", "strides", "offset"),
    [
        ("f32", [], 0),
        ("2x?x3xf32", [DYNAMIC, 3, 1], 0),
        ("2x2xf32, strided<[?, -1], offset: 5>", [DYNAMIC, -1], 5),
        ("2x2xf32, affine_map<(i, j)[s] -> (i * s + (j + 1) * 3)>", [DYNAMIC, 3], 3),
        ("2x2xf32, affine_map<(i, j)[s] -> ((i + 1) * s)>", [DYNAMIC, 0], DYNAMIC),
    ],
)
def test_a_linear_layout_has_strides(text, strides, offset):
    assert ir.Type.parse(f"memref<{text}>").get_strides_and_offset() == (strides, offset)


def test_a_layout_is_a_map():
    strided = ir.Type.parse("memref<2x2xf32, strided<[?, 4], offset: ?>>")
    assert strided.affine_map == parse("(i, j)[o, s] -> (i * s + o + j * 4)")
    assert ir.Type.parse("memref<2xf32>").affine_map == AffineMap.get_identity(1)
    tiled = ir.Type.parse("memref<4xf32, affine_map<(i) -> (i mod 2)>>")
    assert tiled.affine_map == tiled.layout.value
    with pytest.raises(ValueError, match="is not strided"):
        tiled.get_strides_and_offset()
