"""The garbage collector may run at any allocation, so it must never meet a half-built object."""

import gc

from dialect_registry import _native, define, ir, rewrite
from dialect_registry.passmanager import PassDisplayMode, PassManager

CLASSES = {item for item in vars(_native).values() if isinstance(item, type)}

ATTRIBUTES = """[
    "s", true, 1, 1.0, i1, unit, [], {}, @a, @a::@b, affine_map<(d0) -> (d0)>, strided<[1]>, #t.opaque, #gc.mark<1>,
    array<i1>, array<i8>, array<i16>, array<i32>, array<i64>, array<f32>, array<f64>,
    dense<1> : tensor<i8>, dense<1.0> : tensor<f32>, affine_set<() : ()>, dense_resource<r> : tensor<i8>
]"""

EXPRESSIONS = "affine_map<(i)[s] -> (i, s, 1, i + s, i * 2, i mod 2, i floordiv 2, i ceildiv 2)>"

TYPES = """tuple<
    f16, bf16, f32, f64, tf32, f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E3M4, f8E4M3, f8E4M3FN, f8E4M3FNUZ, f8E4M3B11FNUZ,
    f8E5M2, f8E5M2FNUZ, f8E8M0FNU, i1, index, none, complex<f32>, tuple<>, () -> (), vector<1xi1>, tensor<i1>,
    tensor<*xi1>, memref<i1>, memref<*xi1>, !t.opaque, !gc.box<1>
>"""


def samples(context):
    """Objects of every class, made by the calls that a program would use."""
    dialect = define.DialectDefinition("gc")
    dialect.type("box", content=define.anything())
    dialect.attribute("mark", content=define.anything())
    dialect.add_to(context)
    yield from (context, context.fork(), ir.Context.bare(), ir.DialectRegistry(), context.dialects)
    yield from (context.dialects.gc, context.dialects.func, context.get_dialect_descriptor("func"))
    yield from ir.Attribute.parse(ATTRIBUTES)
    types = ir.Type.parse(TYPES)
    yield from (types.get_type(index) for index in range(types.num_types))
    yield from (
        ir.AffineMap.get_identity(1),
        *ir.Attribute.parse(EXPRESSIONS).value.results,
        ir.IntegerSet.get_empty(0, 0),
        *ir.IntegerSet.get_empty(0, 0).constraints,
        ir.F32Type.static_typeid,
        ir.WalkOrder.PRE_ORDER,
        ir.WalkResult.SKIP,
    )

    module = ir.Module.parse('func.func @f(%a: i1) { %b = "t.use"(%a) : (i1) -> i1  return }')
    (function,) = module.body
    block = function.regions[0].blocks[0]
    op = block.operations[0]
    yield from (
        module,
        function,
        function.regions,
        function.body,
        function.body.blocks,
        function.attributes,
    )
    yield from (
        block,
        block.operations,
        iter(block.operations),
        block.arguments,
        block.arguments[0],
    )
    yield from (op, op.operation, op.operands, op.results, op.result, op.successors, op.location)
    yield from (
        function.attributes[0],
        *block.arguments[0].uses,
        ir.InsertionPoint(op),
        ir.SymbolTable(module.operation),
    )

    given, manager = [], PassManager()
    yield context.attach_diagnostic_handler(
        lambda diagnostic: given.extend([diagnostic, diagnostic.severity]) or True
    )
    manager.add(lambda op, pass_: (given.append(pass_), op.location.emit_error("seen")))
    manager.run(module)
    patterns = rewrite.RewritePatternSet()
    patterns.add("t.use", lambda op, rewriter: given.append(rewriter))
    rewrite.walk_and_apply_patterns(module, patterns.freeze())
    yield from (manager, PassDisplayMode.LIST, ir.AsmState(op), ir.ThreadPool(), *given)


def remade(sample):
    """More objects like `sample`, of its class and of one that Python derives, if it has a constructor."""
    kind, arguments = type(sample), [] if isinstance(sample, ir.Context) else [sample]
    if kind not in CLASSES or not issubclass(
        kind, ir.Context | ir.Type | ir.Attribute | ir.Value | ir.OpView
    ):
        return []
    # Enough to use up Python's spare dictionaries, whose reuse starts no collection.
    return [made(*arguments) for made in (kind, type("Derived", (kind,), {})) for _ in range(100)]


def classes_left_out():
    kept = []
    # Which allocation starts a collection depends on how many came before it.
    for threshold in (1, 2, 3, 4):
        gc.set_threshold(threshold)
        with ir.Context() as context, ir.Location.unknown():
            context.allow_unregistered_dialects = True
            for sample in samples(context):
                kept += sample, *remade(sample)
    return sorted(
        item.__name__ for item in CLASSES.difference(*{type(sample).__mro__ for sample in kept})
    )


def test_every_class_survives_a_collection_at_each_allocation(fresh_python):
    assert (
        fresh_python(f"import runpy; print(runpy.run_path({__file__!r})['classes_left_out']())")
        == "[]\n"
    )


def test_making_a_context_leaves_the_collector_as_it_was():
    gc.disable()
    try:
        ir.Context()
        assert not gc.isenabled()
    finally:
        gc.enable()
    ir.Context()
    assert gc.isenabled()
