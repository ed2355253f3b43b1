import io

from mlir import ir


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


attempt(lambda: ir.InsertionPoint.current)
context = ir.Context()
context.allow_unregistered_dialects = True
TEXT = """
%0:2 = "t.outer"() ({
^entry(%a: i32, %b: f32):
  %sum = "t.add"(%a, %a) {weight = 3, tag = "x"} : (i32, i32) -> i32
  "t.jump"(%sum)[^exit] : (i32) -> ()
^exit:
  "t.end"() : () -> ()
}, {}) : () -> (i32, f32)
"t.use"(%0#0, %0#1) : (i32, f32) -> ()
module @named {}
"""

with context, ir.Location.file("source.py", 3, 4) as here:
    print(ir.Context.current is context, ir.Location.current == here)
    i32 = ir.IntegerType.get_signless(32)
    module = ir.Module.parse(TEXT)
    outer, user, named = module.body.operations
    entry, last = outer.regions[0].blocks
    add = entry.operations[0]
    print(
        len(outer.regions),
        len(outer.regions[1].blocks),
        len(entry.operations),
        entry.operations[1].name,
    )
    print(
        outer.results.types,
        entry.arguments.types,
        [str(value.type) for value in user.operands[::-1]],
    )
    print(
        ir.Value(entry.arguments[1]),
        entry.arguments[1].arg_number,
        outer.results[1].result_number,
        ir.Value(add.result),
        sep="\n",
    )
    print(
        add.result.get_name(),
        outer.results[1].get_name(),
        add.location,
        add.parent == outer.operation,
    )
    print(
        ir.OpResult.isinstance(user.operands[0]), ir.BlockArgument(add.operands[0]).owner == entry
    )
    print(
        add.result.owner == add,
        entry.owner == outer,
        entry.region == outer.regions[0],
    )
    print(sorted((use.owner.name, use.operand_number) for use in entry.arguments[0].uses))
    print(
        [(one.name, str(one.attr)) for one in add.attributes],
        add.attributes[0],
        "tag" in add.attributes,
    )
    print(
        entry, len(outer.results + outer.results), {add.result: 1}[entry.operations[1].operands[0]]
    )
    for wrong in (
        lambda: outer.result,
        lambda: outer.results[2],
        lambda: entry.operations[2],
        lambda: outer.regions[0].blocks[2],
        lambda: add.attributes["none"],
        lambda: add.attributes[2],
        lambda: ir.InsertionPoint(last).insert(add),
        lambda: ir.InsertionPoint.at_block_terminator(module.body),
        lambda: ir.Operation.create("t.x", regions=-1),
        lambda: ir.Operation.create("t.x", results=[None]),
        lambda: ir.Operation.create("t.x").detach_from_parent(),
    ):
        attempt(wrong)

    for order in (ir.WalkOrder.PRE_ORDER, ir.WalkOrder.POST_ORDER):
        for stop in (ir.WalkResult.ADVANCE, ir.WalkResult.SKIP, ir.WalkResult.INTERRUPT):
            seen = []

            def visit(op, seen=seen, stop=stop):
                seen.append(op.name)
                return stop if op.name == "t.outer" else ir.WalkResult.ADVANCE

            module.operation.walk(visit, order)
            print(seen)

    with ir.InsertionPoint(add):
        made = ir.Operation.create(
            "t.make", results=[i32], attributes={"n": ir.IntegerAttr.get(i32, -7)}
        )
    add.operands[1] = made.result
    add.attributes["weight"] = ir.StringAttr.get("heavy")
    del add.attributes["tag"]
    loose = ir.Operation.create("t.loose", [i32], [made.result], regions=1)
    block = loose.regions[0].blocks.append(i32)
    ir.InsertionPoint(block).insert(ir.Operation.create("t.inner", operands=[block.arguments[0]]))
    ir.InsertionPoint(add).insert(loose)
    entry.arguments[0].replace_all_uses_with(loose.result)
    copy = loose.clone(ir.InsertionPoint.at_block_begin(last))
    user.move_after(named)
    other = ir.Module.parse('"t.guest"() : () -> ()')
    module.body.append(other.body.operations[0])
    print(module, other, sep="")
    copy.erase()
    attempt(lambda: copy.name)

    symbols = ir.SymbolTable(module.operation)
    twin = ir.Operation.parse("module @named {}")
    module.body.append(twin)
    print(
        "named" in symbols,
        "other" in symbols,
        symbols.insert(twin),
        ir.SymbolTable.get_symbol_name(twin),
    )
    del symbols["named"]
    attempt(lambda: symbols["named"])

    print(module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True))
    file = io.StringIO()
    add.print(file=file, use_local_scope=True)
    print(file.getvalue(), add.get_asm(binary=True))

    try:
        ir.Module.parse('%a = "t.a"() : () -> i32\n%a = "t.b"() : () -> i32')
    except ir.MLIRError as error:
        (first,) = error.error_diagnostics
        print(
            error,
            error.message,
            first.severity,
            first.location,
            first.message,
            first.notes[0].message,
            sep="\n",
        )

    def handle(diagnostic):
        print(diagnostic.severity == ir.DiagnosticSeverity.ERROR, diagnostic.location, diagnostic)
        return True

    with context.attach_diagnostic_handler(handle) as handler:
        here.emit_error("something is wrong")
        ir.Location.name("step", here).emit_error("and here")
        print(handler.attached, handler.had_error)
    print(handler.attached)
