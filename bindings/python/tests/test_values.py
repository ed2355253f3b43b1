import hashlib
import math
from array import array

import pytest

from dialect_registry import ir
from dialect_registry.ir import (
    Attribute,
    DenseI8ArrayAttr,
    DenseI64ArrayAttr,
    FloatAttr,
    IntegerAttr,
    MLIRError,
    Operation,
    Type,
)


@pytest.mark.parametrize(
    "name", ["i8", "si8", "ui8", "i64", "si64", "ui64", "index", "si65", "ui65"]
)
def test_an_integer_fits_a_type_exactly_if_the_parser_says_so(context, name):
    edges = [
        sign * 2**bits + step
        for sign in (1, -1)
        for bits in (0, 7, 8, 63, 64, 65)
        for step in (-1, 0)
    ]
    for value in edges:
        try:
            parsed = Attribute.parse(f"{value} : {name}")
        except MLIRError:
            with pytest.raises(ValueError, match=f"{value} does not fit in '{name}'"):
                IntegerAttr.get(Type.parse(name), value)
        else:
            assert IntegerAttr.get(Type.parse(name), value) == parsed


@pytest.mark.parametrize(
    ("name", "value"),
    [("f4E2M1FN", math.nan), ("f6E2M3FN", math.inf), ("f8E8M0FNU", -2.0), ("f8E4M3FN", 1000.0)],
)
def test_a_float_that_its_type_cannot_hold_is_refused(context, name, value):
    with pytest.raises(ValueError, match=f"does not fit in '{name}'"):
        FloatAttr.get(Type.parse(name), value)


def test_a_dense_array_takes_what_the_parser_does(context):
    assert DenseI8ArrayAttr.get([-128, 255]) == Attribute.parse("array<i8: -128, 255>")
    assert list(DenseI64ArrayAttr.get([2**64 - 1])) == [-1]
    with pytest.raises(ValueError, match="256 does not fit in 'i8'"):
        DenseI8ArrayAttr.get([256])


def test_binary_text_keeps_bytes_that_are_not_utf_8(context):
    text = b'"t.a"() {raw = #t.bytes<"\xff">} : () -> ()\n'
    assert Operation.parse(text).get_asm(binary=True) == text


def test_an_integer_type_has_a_signedness(context):
    kinds = ir.IntegerType.SIGNLESS, ir.IntegerType.SIGNED, ir.IntegerType.Signedness.UNSIGNED
    made = [ir.IntegerType.get(8, kind) for kind in kinds]
    assert list(map(str, made)) == ["i8", "si8", "ui8"]
    assert tuple(it.signedness for it in made) == kinds


def test_get_unchecked_checks_too(context):
    f32, none = ir.F32Type.get(), ir.NoneType.get()
    for kind, make in (
        (ir.VectorType, lambda get, ty, **rest: get([2], ty, scalable=[True], **rest)),
        (ir.RankedTensorType, lambda get, ty, **rest: get([2], ty, ir.UnitAttr.get(), **rest)),
        (ir.UnrankedTensorType, lambda get, ty, **rest: get(ty, **rest)),
        (ir.MemRefType, lambda get, ty, **rest: get([2], ty, None, Attribute.parse("1"), **rest)),
        (ir.UnrankedMemRefType, lambda get, ty, **rest: get(ty, Attribute.parse("1"), **rest)),
        (FloatAttr, lambda get, ty, **rest: get(ty, 1.5, **rest)),
    ):
        assert make(kind.get_unchecked, f32, context=context) == make(kind.get, f32)
        with pytest.raises(MLIRError):
            make(kind.get_unchecked, none)
        with pytest.raises(ValueError, match="another context"):
            make(kind.get_unchecked, f32, context=ir.Context())


def test_dense_elements_are_made_from_attributes(context):
    get, ty = ir.DenseElementsAttr.get, Type.parse("vector<2xi8>")
    items = list(Attribute.parse("[1 : i8, 2 : i8]"))
    expected = Attribute.parse("dense<[1, 2]> : vector<2xi8>")
    assert get(items, ty) == get(tuple(items), type=ty) == get(items, ty, context) == expected
    assert DenseI8ArrayAttr.get(items) == Attribute.parse("array<i8: 1, 2>")
    for error, complaint, wrong in (
        (ValueError, "same type", lambda: get([*items, Attribute.parse("1")])),
        (ValueError, "static ShapedType", lambda: get(items, Type.parse("tensor<?xi8>"))),
        (ValueError, "must be equal", lambda: expected.get_splat(ty, Attribute.parse("1"))),
        (ValueError, "non-empty", lambda: get([], ty)),
        (TypeError, "Invalid attribute", lambda: get([1])),
        (RuntimeError, "Invalid attribute", lambda: ir.ArrayAttr.get([None])),
    ):
        with pytest.raises(error, match=complaint):
            wrong()


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("dense<[[1, -2, 3], [4, 5, 6]]> : tensor<2x3xi16>", [[1, -2, 3], [4, 5, 6]]),
        ("dense<7> : tensor<2x2xindex>", [[7, 7], [7, 7]]),
        ("dense<[true, false]> : vector<2xi1>", [True, False]),
        ("dense<0.5> : tensor<f32>", 0.5),
        ("dense<> : tensor<0xui8>", []),
    ],
)
def test_a_memoryview_shows_dense_elements(text, items):
    view = memoryview(Attribute.parse(text, ir.Context()))
    assert (view.tolist(), view.readonly) == (items, True)


def test_a_buffer_is_refused_if_it_would_mislead(context):
    plain = Attribute.parse("dense<[1, 2]> : tensor<2xi16>")
    assert hashlib.sha256(plain).digest() == hashlib.sha256(b"\1\0\2\0").digest()
    for read, text in (
        (hashlib.sha256, "dense<1> : tensor<9xi8>"),
        (memoryview, "dense<1.0> : tensor<2xbf16>"),
        (memoryview, f"dense<1> : tensor<{2**62}xi64>"),
    ):
        with pytest.raises(BufferError, match="is no buffer"):
            read(Attribute.parse(text))


def test_a_resource_is_printed_with_its_module(context):
    get, ty = ir.DenseResourceElementsAttr.get_from_buffer, Type.parse("tensor<2xi16>")
    module = ir.Module.create()
    module.operation.attributes["t.a"] = get(array("h", [1, 2]), "w", ty)
    module.operation.attributes["t.b"] = get(b"\3\0\4\0", "w", ty, alignment=64)
    text = str(module)
    assert '"0x0200000001000200"' in text
    assert '"0x4000000003000400"' in text
    assert str(ir.Module.parse(text)) == text
    for complaint, wrong in (
        ("needs 4 bytes", lambda: get(b"abc", "w", ty)),
        ("power of 2", lambda: get(b"abcd", "w", ty, 3)),
        ("ShapedType", lambda: get(b"abcd", "w", ty.element_type)),
        ("another context", lambda: get(b"abcd", "w", ty, context=ir.Context())),
    ):
        with pytest.raises(ValueError, match=complaint):
            wrong()


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        ("DenseI8ArrayAttr", [1], "array<i8: 1>"),
        ("DenseI16ArrayAttr", [1], "array<i16: 1>"),
        ("DictArrayAttr", [{}], "[{}]"),
        ("I64SmallVectorArrayAttr", [1, 2], "[1, 2]"),
        ("IndexListArrayAttr", [[1, 2], []], "[[1, 2], []]"),
        ("F64ElementsAttr", [1, 0.5], "dense<[1.0, 0.5]> : tensor<2xf64>"),
        ("I32ElementsAttr", [[1, 2], [3, 4]], "dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>"),
        ("I64ElementsAttr", [], "dense<> : tensor<0xi64>"),
        ("IndexElementsAttr", 3, "dense<3> : tensor<index>"),
    ],
)
def test_a_builder_converts_a_plain_value(kind, value, text):
    context = ir.Context()
    assert ir.AttrBuilder.get(kind)(value, context) == Attribute.parse(text, context)


def test_ragged_rows_are_refused(context):
    with pytest.raises(ValueError, match="same length"):
        ir.AttrBuilder.get("I32ElementsAttr")([[1], [2, 3], []], None)
