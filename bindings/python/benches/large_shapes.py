"""Large inputs for `versus_mlir.py`.

A row is a generator of a `Side` and a size, which runs in that side's context. What comes before
its first `yield` prepares. The rest is timed, up to a second `yield` that keeps the result alive.
"""

import numpy

ROWS = {}


def row(name, size, *, peer=True):
    def register(steps):
        ROWS[name] = steps, size, peer
        return steps

    return register


def entry(side, name="f"):
    """A new function of an `i32`, and its block."""
    i32 = side.ir.IntegerType.get_signless(32)
    function = side.func.FuncOp(name, ([i32], [i32]))
    return function, function.add_entry_block()


def huge_function(side, count):
    _, block = entry(side)
    with side.ir.InsertionPoint(block):
        value = first = block.arguments[0]
        for index in range(count // 2):
            value = side.arith.addi(value, side.arith.constant(first.type, index % 1000))
        side.func.ReturnOp([value])


def blocks(side, count):
    _, block = entry(side)
    i32 = block.arguments[0].type
    for _ in range(count):
        block, previous = block.create_after(i32), block
        side.cf.BranchOp([previous.arguments[0]], block, ip=side.ir.InsertionPoint(previous))
    side.func.ReturnOp([block.arguments[0]], ip=side.ir.InsertionPoint(block))


def calls(side, count):
    callee, _ = entry(side, "leaf")
    side.func.ReturnOp([callee.arguments[0]], ip=side.ir.InsertionPoint(callee.entry_block))
    for index in range(count // 10):
        function, block = entry(side, f"f{index}")
        with side.ir.InsertionPoint(block):
            value = block.arguments[0]
            for _ in range(10):
                value = side.func.CallOp(callee, [value]).result
            side.func.ReturnOp([value])
        callee = function


def types_and_maps(side, count):
    ir = side.ir
    f32, dim = ir.F32Type.get(), ir.AffineDimExpr.get(0)
    for index in range(count):
        shift = ir.AffineMapAttr.get(ir.AffineMap.get(1, 0, [dim + index]))
        ir.Operation.create(
            "bench.op", [ir.RankedTensorType.get([index, 4], f32)], attributes={"map": shift}
        )


def deep_regions(side, count):
    for _ in range(count // 200):
        point = side.ir.InsertionPoint.current
        for _ in range(200):
            nest = side.ir.Operation.create("bench.nest", regions=1, ip=point)
            point = side.ir.InsertionPoint(nest.regions[0].blocks.append())


def built(side, shape, count):
    module = side.ir.Module.create()
    with side.ir.InsertionPoint(module.body):
        shape(side, count)
    return module


def add_shape(name, shape, size):
    texts = {}

    def text(side, count):
        if count not in texts:
            with side.ours.context(), side.ours.ir.Location.unknown():
                texts[count] = str(built(side.ours, shape, count))
        return texts[count]

    def parsed(side, count):
        return side.ir.Module.parse(text(side, count))

    @row(f"{name}: build", size)
    def build(side, count):
        yield
        yield built(side, shape, count)

    @row(f"{name}: parse", size)
    def parse(side, count):
        source = text(side, count)
        yield
        yield side.ir.Module.parse(source)

    actions = {
        "walk": walk,
        "print": lambda _, module: str(module),
        "verify": lambda _, module: module.operation.verify(),
        "clone": lambda _, module: module.operation.clone(),
        "cse": lambda side, module: side.PassManager.parse("builtin.module(cse)").run(
            module.operation
        ),
    }
    for verb, action in actions.items():

        @row(f"{name}: {verb}", size)
        def act(side, count, action=action):
            module = parsed(side, count)
            yield
            yield action(side, module)

    return parsed


def walk(side, module):
    advance = side.ir.WalkResult.ADVANCE
    module.operation.walk(lambda _: advance)


parsed_function = add_shape("huge function", huge_function, 200_000)
parsed_blocks = add_shape("blocks", blocks, 200_000)
parsed_calls = add_shape("calls", calls, 200_000)
add_shape("types and maps", types_and_maps, 200_000)
add_shape("deep regions", deep_regions, 20_000)


def edit(name, size=200_000):
    """Registers a row that gets the block of a huge function."""

    def register(steps):
        @row(f"huge function: {name}", size)
        def prepared(side, count):
            module = parsed_function(side, count)
            yield from steps(side, module.body.operations[0].entry_block)
            yield

    return register


@edit("replace uses")
def replace_uses(_, block):
    argument, results = block.arguments[0], [op.result for op in list(block)[:-1]]
    yield
    for result in results:
        result.replace_all_uses_with(argument)


@edit("erase")
def erase(_, block):
    ops = [op.operation for op in block]
    yield
    for op in reversed(ops):
        op.erase()


@edit("move")
def move(_, block):
    *ops, last = block
    yield
    for op in ops:
        op.move_before(last)


@edit("detach and insert")
def reinsert(side, block):
    *ops, last = block
    point = side.ir.InsertionPoint(last)
    yield
    for op in ops:
        point.insert(op.detach_from_parent())


@edit("clone each")
def clone_each(side, block):
    *ops, last = block
    point = side.ir.InsertionPoint(last)
    yield
    for op in ops:
        op.clone(point)


@edit("set an attribute")
def annotate(side, block):
    unit = side.ir.UnitAttr.get()
    yield
    for op in block:
        op.attributes["seen"] = unit


@edit("operations[i]", 10_000)
def index_operations(_, block):
    yield
    for index in range(len(block.operations)):
        block.operations[index]


@edit("name each value")
def name_values(side, block):
    results = [op.result for op in list(block)[:-1]]
    yield
    state = side.ir.AsmState(block.owner)
    for result in results:
        result.get_name(state)


@row("calls: replace a symbol's uses", 200_000)
def replace_symbol(side, count):
    module = parsed_calls(side, count)
    yield
    yield side.ir.SymbolTable.replace_all_symbol_uses("leaf", "other", module.operation)


@row("blocks: blocks[i]", 10_000)
def index_blocks(side, count):
    module = parsed_blocks(side, count)
    region = module.body.operations[0].regions[0]
    yield
    for index in range(len(region.blocks)):
        region.blocks[index]
    yield


@row("calls: a Python pass on each function", 200_000, peer=False)
def python_pass(side, count):
    module, manager = parsed_calls(side, count), side.PassManager("builtin.module")
    manager.add(
        lambda op, _: op.attributes.__setitem__("bench.seen", side.ir.UnitAttr.get()),
        op_name="func.func",
    )
    yield
    yield manager.run(module)


@row("deep regions: build from the inside", 20_000)
def wrap(side, count):
    yield
    for _ in range(count // 200):
        op = side.ir.Operation.create("bench.leaf")
        for _ in range(200):
            op, inner = side.ir.Operation.create("bench.nest", regions=1), op
            side.ir.InsertionPoint(op.regions[0].blocks.append()).insert(inner)
    yield op


@row("constants: from NumPy", 16_000_000)
def from_numpy(side, count):
    array = numpy.arange(count, dtype="float32")
    yield
    yield side.ir.DenseElementsAttr.get(array)


@row("constants: a resource from NumPy", 16_000_000)
def resource_from_numpy(side, count):
    array = numpy.arange(count, dtype="float32")
    ty = side.ir.RankedTensorType.get([count], side.ir.F32Type.get())
    yield
    yield side.ir.DenseResourceElementsAttr.get_from_buffer(array, "weights", ty)


@row("constants: to NumPy", 16_000_000)
def to_numpy(side, count):
    attribute = side.ir.DenseElementsAttr.get(numpy.arange(count, dtype="float32"))
    yield
    yield numpy.array(attribute)


@row("constants: to a list", 200_000)
def to_list(side, count):
    attribute = side.ir.DenseIntElementsAttr(side.ir.DenseElementsAttr.get(numpy.arange(count)))
    yield
    yield list(attribute)


@row("constants: array from a list and back", 200_000)
def dense_array(side, count):
    values = list(range(count))
    yield
    yield list(side.ir.DenseI64ArrayAttr.get(values))


TINY = "func.func @f(%a: i32) -> i32 {{ %0 = arith.constant {} : i32 %1 = arith.addi %a, %0 : i32 return %1 : i32 }}"


@row("tiny modules: build", 10_000)
def build_tiny(side, count):
    yield
    yield [built(side, huge_function, 2) for _ in range(count)]


@row("tiny modules: parse, cse, print", 10_000)
def compile_tiny(side, count):
    texts = [TINY.format(index) for index in range(count)]
    manager = side.PassManager.parse("builtin.module(func.func(cse))")
    yield
    for text in texts:
        manager.run((module := side.ir.Module.parse(text)).operation)
        str(module)


@row("tiny modules: merge into one", 10_000)
def merge_tiny(side, count):
    modules, whole = (
        [side.ir.Module.parse(TINY.format(index)) for index in range(count)],
        side.ir.Module.create(),
    )
    yield
    for module in modules:
        whole.body.append(module.body.operations[0])
    yield


@row("rewrite patterns in Python", 20_000)
def rewrite_patterns(side, count):
    """Half of the operations are rewritten, and the others are tried and do not match."""

    def add_to_multiply(op, rewriter):
        with rewriter.ip:
            product = side.arith.MulIOp(op.lhs, op.rhs)
        rewriter.replace_op(op, product)

    patterns = side.rewrite.RewritePatternSet()
    patterns.add(side.arith.AddIOp, add_to_multiply)
    patterns.add(side.arith.SubIOp, lambda op, _: op.lhs != op.rhs)
    module = side.ir.Module.create()
    with side.ir.InsertionPoint(module.body):
        _, block = entry(side)
    with side.ir.InsertionPoint(block):
        value = first = block.arguments[0]
        for _ in range(count // 2):
            value = side.arith.subi(first, side.arith.addi(value, value))
        side.func.ReturnOp([value])
    frozen = patterns.freeze()
    yield
    side.rewrite.apply_patterns_and_fold_greedily(module, frozen)
    yield


def extensions(destination, count):
    from dialect_registry.define import add_extension

    for index in range(count):
        add_extension(
            destination,
            ["arith"],
            lambda stage, index=index: stage.attach("arith.addi", f"I{index}", 1),
        )


@row("extensions: in a registry", 2000, peer=False)
def extend_registry(side, count):
    yield
    registry = side.ir.DialectRegistry()
    registry.add_standard_dialects()
    extensions(registry, count)
    yield side.ir.Context.bare(registry).dialects.arith


@row("extensions: one by one in a context", 2000, peer=False)
def extend_context(side, count):
    yield
    extensions(side.ir.Context.current, count)
