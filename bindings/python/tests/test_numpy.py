import gc
import sys

import pytest

from dialect_registry.ir import (
    AttrBuilder,
    Attribute,
    BF16Type,
    Context,
    DenseElementsAttr,
    DenseResourceElementsAttr,
    IntegerType,
    Type,
)

numpy = pytest.importorskip("numpy")


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", "int64", "float16", "float32", "float64", "complex64"]
)
def test_an_array_comes_back_as_it_went_in(context, dtype):
    array = numpy.arange(24).reshape(2, 3, 4).astype(dtype)[:, ::2].T
    attribute = DenseElementsAttr.get(array, signless=False)
    assert Attribute.parse(str(attribute)) == attribute
    numpy.testing.assert_array_equal(numpy.array(attribute), array, strict=True)


def test_a_splat_fills_its_shape(context):
    assert numpy.array(Attribute.parse("dense<7> : tensor<2x2xi32>")).tolist() == [[7, 7], [7, 7]]


def test_bits_can_be_given_a_type_that_numpy_lacks(context):
    attribute = DenseElementsAttr.get(numpy.array([0x3F80, 0x4000], "uint16"), type=BF16Type.get())
    assert list(attribute) == [1.0, 2.0]


def test_a_type_that_numpy_lacks_is_refused(context, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    with pytest.raises(TypeError, match="NumPy has no type for bf16; install ml_dtypes"):
        numpy.array(Attribute.parse("dense<1.0> : tensor<2xbf16>"))
    with pytest.raises(TypeError, match=r"NumPy has no type for i7$"):
        numpy.array(Attribute.parse("dense<1> : tensor<2xi7>"))


def test_another_byte_order_is_refused(context):
    with pytest.raises(ValueError, match="format"):
        DenseElementsAttr.get(numpy.array([1, 2], ">i4"))


def test_packed_bits_are_read_one_to_an_element(context):
    packed = numpy.packbits([1, 0, 1], bitorder="little")
    attribute = DenseElementsAttr.get(packed, type=IntegerType.get_signless(1), shape=[3])
    assert str(attribute) == "dense<[true, false, true]> : tensor<3xi1>"


def test_an_array_outlives_its_attribute_and_cannot_change_it():
    array = numpy.asarray(DenseElementsAttr.get(numpy.arange(100_000), context=Context()))
    gc.collect()
    assert array.sum() == 4_999_950_000
    with pytest.raises(ValueError, match="WRITEABLE"):
        array.flags.writeable = True


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 3)])
def test_an_attribute_is_a_copy_of_its_array(context, shape):
    array = numpy.arange(numpy.prod(shape, dtype=int)).reshape(shape)
    attribute, before = DenseElementsAttr.get(array), array.copy()
    array += 1
    numpy.testing.assert_array_equal(numpy.array(attribute), before, strict=True)


def test_any_byte_but_zero_is_true(context):
    assert list(DenseElementsAttr.get(numpy.array([2, 0, 1], "uint8").view(bool))) == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("items", "dtype", "element", "complaint"),
    [
        ([1, 2], "int32", "i64", "cannot be read as 'i64'; convert the array with astype"),
        ([1, 2], "int32", "f32", "cannot be read as 'f32'"),
        ([1, 2], "float32", "i32", "cannot be read as 'i32'"),
        ([1, 2], "float16", "bf16", "cannot be read as 'bf16'"),
        ([1, 2], "float64", "complex<f32>", "cannot be read as 'complex<f32>'"),
        ([1, 2, 3, 4], "uint8", "i32", "cannot be read as 'i32'"),
        ([1, 200], "uint8", "si8", "200 does not fit in 'si8'"),
        ([1, -1], "int64", "ui64", "-1 does not fit in 'ui64'"),
        ([7, -9], "int8", "i4", "-9 does not fit in 'i4'"),
        ([2, 0], "uint8", "i1", "2 does not fit in 'i1'"),
    ],
)
def test_items_are_never_read_as_other_numbers(context, items, dtype, element, complaint):
    with pytest.raises(ValueError, match=complaint):
        DenseElementsAttr.get(numpy.array(items, dtype), type=Type.parse(element))


@pytest.mark.parametrize(
    ("dtype", "element"), [("int8", "i4"), ("int64", "index"), ("int16", "si16")]
)
def test_items_may_be_given_another_type_that_holds_them(context, dtype, element):
    assert list(DenseElementsAttr.get(numpy.array([7, -8], dtype), type=Type.parse(element))) == [
        7,
        -8,
    ]


def test_bytes_are_read_as_any_type(context):
    assert list(DenseElementsAttr.get(b"\1\0\2\0", type=Type.parse("tensor<2xi16>"))) == [1, 2]


@pytest.mark.parametrize(
    ("name", "element", "width"),
    [
        ("bfloat16", "bf16", 16),
        ("float8_e3m4", "f8E3M4", 8),
        ("float8_e4m3", "f8E4M3", 8),
        ("float8_e4m3fn", "f8E4M3FN", 8),
        ("float8_e4m3fnuz", "f8E4M3FNUZ", 8),
        ("float8_e4m3b11fnuz", "f8E4M3B11FNUZ", 8),
        ("float8_e5m2", "f8E5M2", 8),
        ("float8_e5m2fnuz", "f8E5M2FNUZ", 8),
        ("float8_e8m0fnu", "f8E8M0FNU", 8),
        ("float6_e2m3fn", "f6E2M3FN", 6),
        ("float6_e3m2fn", "f6E3M2FN", 6),
        ("float4_e2m1fn", "f4E2M1FN", 4),
        ("int4", "si4", 4),
        ("uint4", "ui4", 4),
        ("int2", "si2", 2),
        ("uint2", "ui2", 2),
    ],
)
def test_every_number_of_an_extension_type_keeps_its_value(context, name, element, width):
    dtype = numpy.dtype(getattr(pytest.importorskip("ml_dtypes"), name))
    array = numpy.arange(2**width, dtype=f"u{dtype.itemsize}").view(dtype).reshape(2, -1).T
    attribute = DenseElementsAttr.get(array, signless=False)
    assert attribute.type == Type.parse(f"tensor<{len(array)}x2x{element}>")
    assert DenseElementsAttr.get(array, type=Type.parse(element)) == attribute
    with numpy.errstate(invalid="ignore"):
        numpy.testing.assert_array_equal(list(attribute), array.astype("float64").ravel())
    back = numpy.array(attribute)
    assert (back.dtype, back.shape, back.tobytes()) == (dtype, array.shape, array.tobytes())


def test_an_extension_type_is_never_read_as_another(context):
    ml_dtypes = pytest.importorskip("ml_dtypes")
    assert str(DenseElementsAttr.get(ml_dtypes.bfloat16(2))) == "dense<2.000000e+00> : tensor<bf16>"
    assert list(DenseElementsAttr.get(numpy.array([-8, 7], ml_dtypes.int4))) == [-8, 7]
    for name, element in ("bfloat16", "f16"), ("float8_e4m3", "f8E5M2"), ("int4", "ui4"):
        with pytest.raises(ValueError, match=f"'{name}' .* cannot be read as '{element}'"):
            DenseElementsAttr.get(numpy.ones(2, getattr(ml_dtypes, name)), type=Type.parse(element))


def test_dates_need_a_type_of_their_size(context):
    dates, i64 = numpy.array([[1, -2]], "datetime64[s]"), IntegerType.get(64)
    assert str(DenseElementsAttr.get(dates, type=i64)) == "dense<[[1, -2]]> : tensor<1x2xi64>"
    assert str(DenseElementsAttr.get(dates[0, 1], type=i64)) == "dense<-2> : tensor<i64>"
    for array, element in (
        (dates, None),
        (dates, IntegerType.get(32)),
        (dates.astype(">M8[s]"), i64),
        (dates.astype(object), i64),
    ):
        with pytest.raises(ValueError, match="format"):
            DenseElementsAttr.get(array, type=element)


def test_a_resource_is_a_copy_of_its_array(context):
    array = numpy.arange(6, dtype="float32").reshape(2, 3).T
    attribute = DenseResourceElementsAttr.get_from_buffer(array, "w", Type.parse("tensor<3x2xf32>"))
    before = array.copy()
    array += 1
    numpy.testing.assert_array_equal(numpy.array(attribute), before, strict=True)
    with pytest.raises(ValueError, match="does not hold the elements"):
        numpy.array(Attribute.parse("dense_resource<absent> : tensor<2xf32>"))


def test_an_elements_builder_converts_an_array(context):
    built = AttrBuilder.get("I32ElementsAttr")(numpy.arange(4).reshape(2, 2).T, None)
    assert str(built) == "dense<[[0, 2], [1, 3]]> : tensor<2x2xi32>"
