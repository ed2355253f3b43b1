import pytest

from dialect_registry import ir
from dialect_registry.dialects import arith, builtin, scf
from dialect_registry.extras import types as T
from dialect_registry.extras.meta import region_op

pytestmark = pytest.mark.usefixtures("context")


def test_a_scalar_type_prints_as_its_name():
    names = [name for name in vars(T) if name[0] in "bfistu" and any(map(str.isdigit, name))]
    assert len(names) == 28
    assert [str(getattr(T, name)()) for name in names] == names
    assert [str(it) for it in (T.bool(), T.index(), T.none(), T.si(3))] == [
        "i1",
        "index",
        "none",
        "si3",
    ]


def test_composite_types_take_their_parts():
    f32, layout = T.f32(), ir.StridedLayoutAttr.get(1, [2])
    for made, text in (
        (T.vector(2, 3, f32, scalable_dims=[1]), "vector<2x[3]xf32>"),
        (T.vector(f32), "vector<f32>"),
        (T.tensor(2, element_type=f32, encoding="e"), 'tensor<2xf32, "e">'),
        (T.tensor(f32), "tensor<*xf32>"),
        (
            T.memref(2, f32, layout=layout, memory_space=1),
            "memref<2xf32, strided<[2], offset: 1>, 1>",
        ),
        (T.memref(element_type=f32, memory_space=2), "memref<*xf32, 2>"),
        (T.tuple(T.complex(f32), T.opaque("t", "x")), "tuple<complex<f32>, !t.x>"),
        (T.function(inputs=[f32], results=[]), "(f32) -> ()"),
    ):
        assert made == ir.Type.parse(text)
    for wrong in (
        lambda: T.tensor(),
        lambda: T.tensor(2),
        lambda: T.tensor(2, f32, element_type=f32),
        lambda: T.tensor(f32, encoding="e"),
        lambda: T.memref(f32, layout=layout),
    ):
        with pytest.raises(ValueError, match=r"element type|unranked"):
            wrong()


def test_a_function_becomes_the_body_of_an_operation():
    execute = region_op(scf.ExecuteRegionOp, terminator=scf.YieldOp)

    @region_op(builtin.ModuleOp)
    def module():
        @execute([T.i8()])
        def one():
            return arith.constant(T.i8(), 1)

        @execute([T.i8(), T.i8()])
        def two():
            return one, one

        assert isinstance(one, ir.OpResult)
        assert [value.result_number for value in two] == [0, 1]

    assert module.verify()
    assert "scf.yield %0, %0 : i8, i8" in str(module)


def test_annotations_are_the_types_of_the_arguments():
    make = region_op(lambda: ir.Operation.create("t.op", regions=1))

    @make
    def op(a: T.i8(), b: "T.f32()"):
        ir.Operation.create("t.use", operands=[b, a])

    assert '"t.use"(%arg1, %arg0) : (f32, i8)' in str(op)
    with pytest.raises(ValueError, match="'a' must be annotated"):
        make(lambda a: None)
