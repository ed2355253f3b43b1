"""Times these bindings and MLIR's in one run, on one interpreter that has both.

    python benches/versus_mlir.py [--mlir jaxlib.mlir] [WORD...]

Words choose rows. Each figure is the best of several rounds, in which the two take turns.
"""

import argparse
import importlib
import subprocess
import sys
import threading
import time
import timeit

ROUNDS = 7

IMPORT = """
import time
start = time.perf_counter()
import {}.ir
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""

FUNCTION = """func.func @f{0}(%a: i32, %b: i32) -> i32 {{
  %c = arith.constant {0} : i32
  %0 = arith.addi %a, %b : i32
  %1 = arith.muli %0, %c : i32
  %2 = arith.cmpi slt, %1, %a : i32
  %3 = arith.select %2, %1, %b : i32
  %4 = arith.subi %3, %c : i32
  return %4 : i32
}}
"""
TEXT = "".join(FUNCTION.format(index) for index in range(2000))

# Each runs inside `with context, location:`, beside the names that `Side` sets up.
CALLS = {
    "Context()": "Context()",
    "ctx.dialects.x": "context.dialects.arith",
    "is_registered_operation": "context.is_registered_operation('arith.addi')",
    "IntegerType.get_signless": "IntegerType.get_signless(32)",
    "StringAttr.get": "StringAttr.get('name')",
    "IntegerAttr.get": "IntegerAttr.get(i32, 7)",
    "Operation.create, detached": "Operation.create('bench.op', results=[i32])",
    "Operation.create, in a block": "Operation.create('bench.op', results=[i32], operands=[a, a], ip=ip)",
    "Operation.create, then insert": "ip.insert(Operation.create('bench.op', results=[i32]))",
    "arith.AddIOp": "arith.AddIOp(a, a, ip=ip)",
    "arith.constant": "arith.constant(i32, 7, ip=ip)",
    "op.operands[0].type": "add.operands[0].type",
    "op.attributes[name]": "function.attributes['sym_name']",
    "iterate over 7 operations": "for op in function.entry_block: pass",
}


class Side:
    def __init__(self, package):
        self.package = package
        self.ir = importlib.import_module(f"{package}.ir")
        self.arith = importlib.import_module(f"{package}.dialects.arith")

    def context(self, threaded=False):
        context = self.ir.Context()
        if self.package == "jaxlib.mlir":
            registry = self.ir.DialectRegistry()
            importlib.import_module("jaxlib.mlir._mlir_libs._jax_mlir_ext").register_dialects(registry)
            context.append_dialect_registry(registry)
        context.allow_unregistered_dialects = True
        context.enable_multithreading(threaded)
        self.ir.Module.parse(FUNCTION.format(0), context)
        return context

    def imported(self):
        """Seconds, and the peak size of the whole process in kilobytes."""
        output = subprocess.check_output([sys.executable, "-c", IMPORT.format(self.package)])
        return [float(word) for word in output.split()]

    def call(self, statement):
        ir = self.ir
        with self.context() as context, ir.Location.unknown():
            module = ir.Module.parse(FUNCTION.format(0))
            function = module.body.operations[0]
            block = function.entry_block
            names = {"context": context, "arith": self.arith, "function": function, "add": block.operations[1]}
            names |= {"a": block.arguments[0], "i32": block.arguments[0].type}
            names |= {"ip": ir.InsertionPoint.at_block_terminator(block), **vars(ir)}
            timer, count = timeit.Timer(statement, globals=names), 1000 if statement == "Context()" else 20_000
            timer.timeit(10)
            return timer.timeit(count) / count

    def parse(self, threads=1, threaded=False):
        """Seconds for each module, when `threads` threads parse in one context."""
        context, each, kept = self.context(threaded), 16, []

        def work():
            kept.extend(self.ir.Module.parse(TEXT, context) for _ in range(each))

        workers = [threading.Thread(target=work) for _ in range(threads)]
        start = time.perf_counter()
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        return (time.perf_counter() - start) / len(kept)

    def whole_module(self, action):
        module = self.ir.Module.parse(TEXT, self.context())
        return timeit.timeit(lambda: action(self.ir, module), number=2) / 2


def walk(ir, module):
    advance = ir.WalkResult.ADVANCE
    module.operation.walk(lambda _: advance)


def nanoseconds(seconds):
    return f"{seconds * 1e9:.0f} ns"


def milliseconds(seconds):
    return f"{seconds * 1e3:.1f} ms"


def rate(seconds):
    return f"{len(TEXT) / seconds / 1e6:.0f} MB/s"


def rows():
    yield "import time", lambda side: side.imported()[0], milliseconds
    yield "import memory, whole process", lambda side: side.imported()[1], lambda size: f"{size / 1024:.1f} MB"
    for name, statement in CALLS.items():
        yield name, lambda side, statement=statement: side.call(statement), nanoseconds
    yield "Module.parse, no pool", lambda side: side.parse(), rate
    yield "Module.parse, no pool, two threads", lambda side: side.parse(threads=2), rate
    yield "Module.parse, with the pool", lambda side: side.parse(threaded=True), rate
    yield "str(module)", lambda side: side.whole_module(lambda _, module: str(module)), milliseconds
    yield "walk", lambda side: side.whole_module(walk), milliseconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mlir", default="jaxlib.mlir", help="the package of MLIR's bindings")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    sides, results = [Side(arguments.mlir), Side("dialect_registry")], {}
    print(f"{'':36}{arguments.mlir:>14}{'ours':>14}{'ratio':>8}")
    for name, measure, show in rows():
        if not arguments.words or any(word in name for word in arguments.words):
            rounds = [[measure(side) for side in sides] for _ in range(ROUNDS)]
            theirs, ours = results[name] = [min(column) for column in zip(*rounds, strict=True)]
            print(f"{name:36}{show(theirs):>14}{show(ours):>14}{theirs / ours:>7.1f}x")
    one, two = results.get("Module.parse, no pool"), results.get("Module.parse, no pool, two threads")
    if one and two:
        print(f"{'gain from a second parsing thread':36}{one[0] / two[0]:>13.2f}x{one[1] / two[1]:>13.2f}x")


if __name__ == "__main__":
    main()
