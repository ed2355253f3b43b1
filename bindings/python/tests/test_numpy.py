import gc

import pytest

from dialect_registry.ir import Attribute, BF16Type, Context, DenseElementsAttr, IntegerType

numpy = pytest.importorskip("numpy")


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "float32", "float64", "complex64"])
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
