import gc

import pytest

from dialect_registry.ir import Attribute, BF16Type, Context, DenseElementsAttr, IntegerType, Type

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
    with pytest.raises(TypeError, match="NumPy has no type for bf16"):
        numpy.array(attribute)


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
