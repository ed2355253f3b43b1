import math

import pytest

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
