from mlir import ir
from mlir.dialects import arith, builtin, cf, func, memref, scf
from mlir.passmanager import PassManager

with ir.Context(), ir.Location.unknown():
    i1, i32, i64 = (ir.IntegerType.get_signless(width) for width in (1, 32, 64))
    f32, index = ir.F32Type.get(), ir.IndexType.get()
    buffer = ir.MemRefType.get([16], f32)
    module = ir.Module.create()
    with ir.InsertionPoint(module.body):
        external = func.FuncOp("scale", ([f32], [f32]), visibility="private")
        print(external.is_external, external.name, external.visibility, external.type)

        total = func.FuncOp(name="total", type=ir.FunctionType.get([buffer], [f32]))
        total.attributes["llvm.emit_c_interface"] = ir.UnitAttr.get()
        with ir.InsertionPoint(total.add_entry_block()):
            zero, one, size = (arith.ConstantOp.create_index(value) for value in (0, 1, 16))
            start = arith.ConstantOp(f32, 0.5)
            print(start.literal_value, size.literal_value, start.value, start.type)
            loop = scf.ForOp(zero, size, one, [start])
            with ir.InsertionPoint(loop.body):
                item = memref.LoadOp(total.arguments[0], [loop.induction_variable])
                scaled = func.CallOp(external, [item.result])
                memref.store(scaled, total.arguments[0], [loop.induction_variable])
                flags = arith.FastMathFlags.nnan | arith.FastMathFlags.ninf
                added = arith.AddFOp(loop.inner_iter_args[0], scaled, fastmath=flags)
                scf.YieldOp([added])
            func.ReturnOp(loop.results)
        print(
            added.fastmath,
            added.lhs == loop.inner_iter_args[0],
            len(loop.initArgs),
            len(item.indices),
        )
        print(scaled.callee, loop.step == one.result)

        @func.FuncOp.from_py_func(i32, i32)
        def larger(a, b):
            test = arith.cmpi(arith.CmpIPredicate.sgt, a, b)
            choice = scf.IfOp(test, [i32], hasElse=True)
            with ir.InsertionPoint(choice.then_block):
                scf.yield_([arith.addi(a, b, overflow_flags=arith.IntegerOverflowFlags.nsw)])
            with ir.InsertionPoint(choice.else_block):
                scf.yield_([arith.addi(b, arith.constant(i32, 0))])
            return choice.result

        @func.func(i32, name="widened")
        def caller(value):
            for position in scf.for_(4):
                scratch = memref.alloca(buffer, [], [], alignment=16)
                memref.store(arith.sitofp(f32, value), scratch, [position])
                scf.yield_([])
            return arith.extsi(i64, larger(value, value)), value

        branching = func.FuncOp("branching", ([i1, i32], [i32]))
        entry = branching.add_entry_block()
        left = entry.create_after(i32)
        right = left.create_after()
        with ir.InsertionPoint(entry):
            cf.AssertOp(entry.arguments[0], "must hold")
            jump = cf.CondBranchOp(entry.arguments[0], [entry.arguments[1]], [], left, right)
        with ir.InsertionPoint(left):
            func.return_(left.arguments)
        with ir.InsertionPoint(right):
            cf.br([entry.arguments[1]], left)
        print(len(jump.trueDestOperands), len(jump.falseDestOperands), jump.successors[1] == right)

        inner = builtin.ModuleOp()
        with ir.InsertionPoint(inner.body):
            builtin.unrealized_conversion_cast([index], [])

    print(module.operation.verify(), module, sep="\n")
    print(arith.CmpFPredicate.OLT, int(arith.CmpIPredicate.uge), arith.CmpFPredicate.AlwaysTrue)

    passes = PassManager.parse("builtin.module(func.func(cse))")
    print(passes)
    passes.add("cse")
    print(passes)
    text = """
    func.func @twice(%x: i32) -> i32 {
      %0 = arith.constant 2 : i32
      %1 = arith.constant 3 : i32
      %2 = arith.muli %0, %1 : i32
      %3 = arith.muli %x, %2 : i32
      %4 = arith.muli %x, %2 : i32
      %5 = arith.xori %3, %x : i32
      %6 = arith.ori %4, %5 : i32
      return %6 : i32
    }"""
    module = ir.Module.parse(text)
    passes.run(module.operation)
    print(module)
    PassManager.parse("any(canonicalize)").run(module.operation)
    print(module)
