"""Times these bindings and MLIR's in one run, on one interpreter that has both.

    python benches/versus_mlir.py [--mlir jaxlib.mlir] [--growth] [WORD...]

Words choose rows. Each figure is the best of several rounds, in which the two take turns.
`--growth` shows instead how our time and memory grow when a large input gets ten times larger.
"""

import argparse
import functools
import gc
import importlib
import math
import multiprocessing
import subprocess
import sys
import threading
import time
import timeit

import large_shapes

OURS = "dialect_registry"
ROUNDS = 7
# A slow row stops after this many seconds, once it has had two rounds.
ENOUGH = 1.5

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
    "match on operands": "match add.operands:\n case [x, y]: pass",
    "value.owner": "total.owner",
    "value.get_name(state)": "total.get_name(state)",
    "AffineMap.get": "AffineMap.get(1, 0, [AffineDimExpr.get(0) * 4 + 1])",
    "location.start_line": "place.start_line",
    "type.typeid": "i32.typeid",
    "get_asm, eliding": "function.get_asm(large_elements_limit=2)",
}


class Side:
    def __init__(self, package):
        self.package = package
        self.ir = importlib.import_module(f"{package}.ir")
        self.arith, self.cf, self.func = (
            importlib.import_module(f"{package}.dialects.{name}")
            for name in ("arith", "cf", "func")
        )
        self.PassManager = importlib.import_module(f"{package}.passmanager").PassManager
        # jaxlib has the native module of `mlir.rewrite`, and not the module around it.
        inner = "._mlir_libs._mlir" if package == "jaxlib.mlir" else ""
        self.rewrite = importlib.import_module(f"{package}{inner}.rewrite")
        self.ours = self if package == OURS else Side(OURS)

    def context(self, threaded=False):
        context = self.ir.Context()
        if self.package == "jaxlib.mlir":
            registry = self.ir.DialectRegistry()
            importlib.import_module("jaxlib.mlir._mlir_libs._jax_mlir_ext").register_dialects(
                registry
            )
            context.append_dialect_registry(registry)
        context.allow_unregistered_dialects = True
        context.enable_multithreading(threaded)
        self.ir.Module.parse(FUNCTION.format(0), context)
        context.get_dialect_descriptor("cf")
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
            names = {
                "context": context,
                "arith": self.arith,
                "function": function,
                "add": block.operations[1],
            }
            names |= {"a": block.arguments[0], "i32": block.arguments[0].type}
            names |= {"total": block.operations[1].result, "place": function.location}
            names |= {"state": ir.AsmState(function)}
            names |= {"ip": ir.InsertionPoint.at_block_terminator(block), **vars(ir)}
            timer, count = (
                timeit.Timer(statement, globals=names),
                1000 if statement == "Context()" else 20_000,
            )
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
        return timeit.timeit(lambda: action(self, module), number=2) / 2

    def large(self, steps, count):
        """Seconds for a row of `large_shapes`."""
        with self.context(), self.ir.Location.unknown():
            run = steps(self, count)
            next(run)
            gc.collect()
            start = time.perf_counter()
            next(run, None)
            return time.perf_counter() - start


def nanoseconds(seconds):
    return f"{seconds * 1e9:.0f} ns"


def milliseconds(seconds):
    return "-" if math.isnan(seconds) else f"{seconds * 1e3:.1f} ms"


def rate(seconds):
    return f"{len(TEXT) / seconds / 1e6:.0f} MB/s"


def rows():
    yield "import time", lambda side: side.imported()[0], milliseconds
    yield (
        "import memory, whole process",
        lambda side: side.imported()[1],
        lambda size: f"{size / 1024:.1f} MB",
    )
    for name, statement in CALLS.items():
        yield name, lambda side, statement=statement: side.call(statement), nanoseconds
    yield "Module.parse, no pool", lambda side: side.parse(), rate
    yield "Module.parse, no pool, two threads", lambda side: side.parse(threads=2), rate
    yield "Module.parse, with the pool", lambda side: side.parse(threaded=True), rate
    yield "str(module)", lambda side: side.whole_module(lambda _, module: str(module)), milliseconds
    yield "walk", lambda side: side.whole_module(large_shapes.walk), milliseconds
    for name, (steps, size, peer) in large_shapes.ROWS.items():

        def measure(side, steps=steps, size=size, peer=peer):
            return side.large(steps, size) if peer or side.package == OURS else math.nan

        yield f"{name} ({size:,})", measure, milliseconds


def best(measure, choices):
    """The least that `measure` gives for each choice."""
    start, rounds = time.perf_counter(), []
    while len(rounds) < (ROUNDS if time.perf_counter() - start < ENOUGH else 2):
        rounds.append([measure(choice) for choice in choices])
    return [min(column) for column in zip(*rounds, strict=True)]


def compare(package, is_chosen):
    sides, results = [Side(package), Side(OURS)], {}
    print(f"{'':50}{package:>14}{'ours':>14}{'ratio':>8}")
    for name, measure, show in rows():
        if is_chosen(name):
            theirs, ours = results[name] = best(measure, sides)
            ratio = "-" if math.isnan(theirs) else f"{theirs / ours:.1f}x"
            print(f"{name:50}{show(theirs):>14}{show(ours):>14}{ratio:>8}", flush=True)
    one, two = (
        results.get("Module.parse, no pool"),
        results.get("Module.parse, no pool, two threads"),
    )
    if one and two:
        print(
            f"{'gain from a second parsing thread':50}{one[0] / two[0]:>13.2f}x{one[1] / two[1]:>13.2f}x"
        )


def peak_memory():
    with open("/proc/self/status") as status:
        return int(status.read().split("VmHWM:")[1].split()[0])


def memory_of(name, count):
    """The kilobytes that a row, with its preparation, adds to the peak of this process."""
    side = Side(OURS)
    before = peak_memory()
    side.large(large_shapes.ROWS[name][0], count)
    return peak_memory() - before


def growth(is_chosen):
    side = Side(OURS)
    print(f"{'ten times the input':50}{'time':>8}{'memory':>8}")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh_process:
        for name, (steps, size, _) in large_shapes.ROWS.items():
            if is_chosen(name):
                counts = size // 10, size
                times = best(functools.partial(side.large, steps), counts)
                sizes = [fresh_process.apply(memory_of, (name, count)) for count in counts]
                print(
                    f"{name:50}{times[1] / times[0]:>7.1f}x{sizes[1] / sizes[0]:>7.1f}x", flush=True
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mlir", default="jaxlib.mlir", help="the package of MLIR's bindings")
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()

    def is_chosen(name):
        return not arguments.words or any(word in name for word in arguments.words)

    if arguments.growth:
        growth(is_chosen)
    else:
        compare(arguments.mlir, is_chosen)


if __name__ == "__main__":
    main()
