from array import array

from mlir import ir


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


with ir.Context() as context, ir.Location.unknown() as nowhere:
    context.allow_unregistered_dialects = True
    i8, i32, f32 = ir.IntegerType.get_signless(8), ir.IntegerType.get_signless(32), ir.F32Type.get()
    dynamic = ir.ShapedType.get_dynamic_size()
    tensor = ir.RankedTensorType.get([2, dynamic], f32)
    vector = ir.VectorType.get([2, 4], i32, scalable=[False, True])
    strided = ir.MemRefType.get(
        [4, 4], f32, ir.StridedLayoutAttr.get(2, [8, 1]), ir.IntegerAttr.get(i32, 1)
    )
    function = ir.FunctionType.get(inputs=[i32, tensor], results=[ir.IndexType.get()])
    pair = ir.TupleType.get_tuple([i32, ir.NoneType.get()])
    print(
        [
            ir.IntegerType.get_signed(7),
            ir.IntegerType.get_unsigned(64),
            ir.BF16Type.get(),
            ir.F16Type.get(),
        ]
    )
    print(
        [ir.F64Type.get(), ir.Float8E5M2Type.get(), ir.FloatTF32Type.get(), ir.ComplexType.get(f32)]
    )
    print(
        [
            tensor,
            vector,
            strided,
            function,
            pair,
            ir.UnrankedTensorType.get(i8),
            ir.OpaqueType.get("a", "b"),
        ]
    )
    print(i8.width, i8.is_signless, i8.is_signed, f32.width, pair.num_types, repr(pair.get_type(1)))
    print(
        tensor.shape,
        tensor.rank,
        tensor.has_static_shape,
        tensor.is_dynamic_dim(1),
        tensor.encoding,
    )
    print(
        vector.scalable,
        vector.scalable_dims,
        function.inputs,
        function.results,
        repr(tensor.element_type),
    )
    print(
        strided.layout,
        strided.memory_space,
        ir.MemRefType.get([2], f32).layout,
        ir.ShapedType(vector).rank,
    )
    print(
        ir.Type.parse("i32") == i32,
        i32 == f32,
        i32 == "i32",
        len({i32, ir.Type(i32), f32}),
        repr(ir.Type(i32)),
    )
    print(
        ir.IntegerType.isinstance(i32), ir.ShapedType.isinstance(i32), isinstance(f32, ir.FloatType)
    )
    attempt(lambda: ir.F32Type(i32))
    attempt(lambda: ir.UnrankedTensorType.get(f32).rank)
    attempt(lambda: ir.Type(tensor).maybe_downcast())

    number, text = ir.IntegerAttr.get(i8, 255), ir.StringAttr.get('a "b"\né')
    elements = ir.ArrayAttr.get([number, text]) + [ir.UnitAttr.get()]  # noqa: RUF005
    dictionary = ir.DictAttr.get({"z": number, "a": ir.BoolAttr.get(True)})
    print([number, text, elements, dictionary, ir.TypeAttr.get(tensor), ir.FloatAttr.get(f32, 0.1)])
    print(
        number.value,
        int(number),
        repr(number.type),
        ascii(text.value),
        text.value_bytes,
        repr(text.type),
    )
    print(list(elements), len(dictionary), dictionary["a"].value, dictionary[1], "z" in dictionary)
    print(
        ir.FloatAttr.get_f32(0.1).value,
        float(ir.FloatAttr.get_f64(2.5)),
        bool(ir.BoolAttr.get(False)),
    )
    print(
        repr(ir.FlatSymbolRefAttr.get("f")),
        ir.SymbolRefAttr.get(["a", "b"]).value,
        number.get_named("n"),
    )
    sizes = ir.DenseI64ArrayAttr.get([1, -2]) + [3]  # noqa: RUF005
    print(
        repr(sizes),
        list(sizes),
        list(ir.DenseBoolArrayAttr.get([True])),
        ir.DenseF32ArrayAttr.get([0.5])[0],
    )
    for source in (
        "true",
        "1",
        "1.0 : f16",
        "@a::@b",
        "#a.b",
        "dense<[1, 2]> : tensor<2xi8>",
        "strided<[?]>",
    ):
        attempt(lambda source=source: ir.Attribute.parse(source))
    dense = ir.DenseElementsAttr.get(array("i", [1, 2, 3, 4]), shape=[2, 2])
    splat = ir.DenseElementsAttr.get_splat(
        ir.RankedTensorType.get([3], f32), ir.FloatAttr.get(f32, 1.5)
    )
    print(
        dense,
        len(dense),
        dense.is_splat,
        ir.DenseIntElementsAttr(dense)[3],
        splat,
        splat.get_splat_value(),
    )
    print(
        ir.DenseElementsAttr.get(array("H", [7, 8]), signless=False),
        ir.DenseElementsAttr.get(array("d", [1, 2])),
    )
    for bits, count in ([0b101], 3), ([1], 2), ([0xFF], 20), ([0x0F, 1], 9):
        print(
            ir.DenseElementsAttr.get(
                array("B", bits), type=ir.IntegerType.get_signless(1), shape=[count]
            )
        )
    for kind, value in (
        ("SI32Attr", -1),
        ("UI8Attr", 200),
        ("F32ArrayAttr", [0.5]),
        ("TypeArrayAttr", [f32]),
    ):
        print(ir.AttrBuilder.get(kind)(value, context=context))
    attempt(lambda: ir.IntegerAttr(text))
    attempt(lambda: elements[3])
    attempt(lambda: dictionary["none"])
    attempt(dense.get_splat_value)
    attempt(lambda: ir.AttrBuilder.get("I64ArrayAttr")([1, 2], context))

    d0, s0 = ir.AffineDimExpr.get(0), ir.AffineSymbolExpr.get(0)
    mapping = ir.AffineMap.get(1, 1, [d0 * 2 + s0 - 1, ir.AffineExpr.get_floor_div(d0, 4), d0 % 3])
    print(
        repr(mapping),
        mapping.n_dims,
        mapping.results[1],
        ir.AffineMapAttr.get(ir.AffineMap.get_identity(2)),
    )
    print(ir.AffineMap.get_permutation([1, 0]), mapping.n_inputs)
    print(
        ir.AffineMap.get_empty(),
        ir.AffineMap.get_constant(2),
        ir.AffineMap.get_minor_identity(3, 2),
    )

    file = ir.Location.file("a.py", 1, 2)
    named = ir.Location.name("x", file)
    print(
        [
            nowhere,
            file,
            named,
            ir.Location.callsite(named, [file, nowhere]),
            ir.Location.fused([file, named], text),
        ]
    )
    print(ir.Location.from_attr(file.attr) == file, file.context is context)
    attempt(lambda: ir.Location.callsite(file, []))
