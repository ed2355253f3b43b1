#!/usr/bin/env python3
"""Compare the passes that know no operation by name with MLIR's: passes.py TOOL CORPUS [PASS...]

Each pass runs on the modules of CORPUS, and on random programs with calls. Of the modules that MLIR's pass changes,
90% of each set must come out with the same bytes. The tool must not fail on a module that MLIR accepts.
MLIR_OPT names the reference tool. If DIFFERENCES names a folder, the modules that differ are written there.
"""

import os
import pathlib
import random
import subprocess
import sys

REFERENCE = os.environ.get("MLIR_OPT", "mlir-opt-22")
MARKER = "// -----\n"
LEAST_SHARE = 0.9
PROGRAMS = 300
SECONDS_PER_RUN = 20
LOCATIONS = ["--mlir-print-debuginfo", "--mlir-print-local-scope"]
# Each pipeline, and how its result is printed.
PASSES = {
    "inline": [],
    "inline{default-pipeline=}": LOCATIONS,
    "inline{default-pipeline=cse inlining-threshold=100 max-iterations=2}": [],
    "symbol-dce": [],
    "sccp": LOCATIONS,
    "func.func(sccp)": [],
    "loop-invariant-code-motion": [],
    "strip-debuginfo": LOCATIONS,
}
BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"]
BUFFER = "memref<4xi32>"
SIGNATURE = "(i32, i32) -> i32"
CYCLE = """func.func private @{}(%a: i32, %b: i32) -> i32 {{
  %next = call @{}(%b, %a) : (i32, i32) -> i32
  return %next : i32
}}"""


class Program:
    """Functions of one signature that mostly call earlier ones, in a shuffled order."""

    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.count = self.random.randint(2, 6)
        self.names = 0
        self.lines: list[str] = []

    def text(self) -> str:
        symbols = [self.function(number) for number in range(self.count)]
        symbols.append(f'memref.global "private" @memory : {BUFFER} = dense<0>')
        symbols.append(f"func.func private @external{SIGNATURE}")
        if any("@even" in symbol for symbol in symbols):
            symbols += [CYCLE.format("even", "odd"), CYCLE.format("odd", "even")]
        self.random.shuffle(symbols)
        return "\n".join(symbols) + "\n"

    def fresh(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def define(self, text: str) -> str:
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def pick(self, values: list[str]) -> str:
        return self.random.choice(values[-3:] if self.random.random() < 0.6 else values)

    def constant(self) -> str:
        return self.define(f"arith.constant {self.random.randint(0, 9)} : i32")

    def condition(self, values: list[str]) -> str:
        predicate = self.random.choice(["slt", "eq", "uge"])
        return self.define(f"arith.cmpi {predicate}, {self.pick(values)}, {self.constant()} : i32")

    def function(self, number: int) -> str:
        self.number = number
        visibility = "" if number == self.count - 1 or self.random.random() < 0.2 else "private "
        attributes = " attributes {no_inline}" if self.random.random() < 0.05 else ""
        self.lines = [f"func.func {visibility}@f{number}(%a: i32, %b: i32) -> i32{attributes} {{"]
        values = self.statements(["%a", "%b"], 0)
        if self.random.random() < 0.25:
            self.lines.append(
                f"cf.cond_br {self.condition(values)}, ^one, ^other({self.pick(values)} : i32)\n^one:"
            )
            last = self.statements(values, 1)[-1]
            self.lines.append(
                self.random.choice([f"return {last} : i32", f"cf.br ^other({last} : i32)"])
            )
            self.lines.append("^other(%merged: i32):")
            values = self.statements([*values, "%merged"], 1)
        return "\n".join([*self.lines, f"return {values[-1]} : i32", "}"])

    def statements(self, outer: list[str], depth: int) -> list[str]:
        values = list(outer)
        kinds = [self.arithmetic] * 4 + [self.call] * 3 + [self.memory]
        kinds += [self.conditional, self.loop] if depth < 2 else []
        for _ in range(self.random.randint(1, 5 - depth)):
            values.append(self.random.choice(kinds)(values, depth))
        return values

    def operand(self, values: list[str]) -> str:
        return self.constant() if self.random.random() < 0.4 else self.pick(values)

    def arithmetic(self, values: list[str], _depth: int) -> str:
        return self.define(
            f"arith.{self.random.choice(BINARY)} {self.operand(values)}, {self.operand(values)} : i32"
        )

    def call(self, values: list[str], _depth: int) -> str:
        callee = (
            f"@f{self.random.randrange(self.number)}"
            if self.number and self.random.random() < 0.9
            else "@external"
        )
        arguments = f"({self.operand(values)}, {self.operand(values)}) : {SIGNATURE}"
        if self.random.random() < 0.05:
            return self.define(
                f"func.call_indirect {self.define(f'func.constant {callee} : {SIGNATURE}')}{arguments}"
            )
        # MLIR's inliner unrolls other cycles, and its output then grows exponentially.
        if self.random.random() < 0.04:
            callee = self.random.choice([f"@f{self.number}", "@even"])
        return self.define(f"func.call {callee}{arguments}")

    def memory(self, values: list[str], _depth: int) -> str:
        buffer = self.define(f"memref.get_global @memory : {BUFFER}")
        place = f"{buffer}[{self.define(f'arith.constant {self.random.randrange(4)} : index')}] : {BUFFER}"
        old = self.define(f"memref.load {place}")
        self.lines.append(f"memref.store {self.pick(values)}, {place}")
        return old

    def body(self, values: list[str], depth: int, end: str) -> None:
        self.lines.append(f"scf.yield {self.statements(values, depth + 1)[-1]} : i32\n{end}")

    def conditional(self, values: list[str], depth: int) -> str:
        result = self.define(f"scf.if {self.condition(values)} -> i32 {{")
        self.body(values, depth, "} else {")
        self.body(values, depth, "}")
        return result

    def loop(self, values: list[str], depth: int) -> str:
        zero, one = self.define("arith.constant 0 : index"), self.define("arith.constant 1 : index")
        end = self.define(f"arith.index_cast {self.pick(values)} : i32 to index")
        carried, first = self.fresh(), self.operand(values)
        result = self.define(
            f"scf.for {self.fresh()} = {zero} to {end} step {one} iter_args({carried} = {first}) -> i32 {{"
        )
        self.body([*values, carried], depth, "}")
        return result


def run(tool: str, pipeline: str, flags: list[str], modules: list[str]) -> list[str]:
    """The output for each module, which is empty if it fails."""
    command = [
        tool,
        "--split-input-file",
        "--allow-unregistered-dialect",
        f"--pass-pipeline=builtin.module({pipeline})",
    ]
    done = subprocess.run(
        [*command, *flags],
        input=MARKER.join(modules),
        capture_output=True,
        text=True,
        timeout=SECONDS_PER_RUN,
    )
    outputs = [part.strip() for part in done.stdout.split(MARKER)]
    if len(outputs) == len(modules):
        return outputs
    if len(modules) == 1:
        return [""]
    # One of them crashes the tool.
    half = len(modules) // 2
    return run(tool, pipeline, flags, modules[:half]) + run(tool, pipeline, flags, modules[half:])


def compare(tool: str, pipeline: str, title: str, inputs: list[str]) -> bool:
    flags = PASSES.get(pipeline, [])
    # Locations that are written out do not depend on where a module is among the others.
    modules = [text + "\n" for text in run(REFERENCE, "", LOCATIONS, inputs) if text]
    before, wanted = run(REFERENCE, "", flags, modules), run(REFERENCE, pipeline, flags, modules)
    found = run(tool, pipeline, flags, modules)
    accepted = [index for index, text in enumerate(wanted) if text]
    changed = [index for index in accepted if wanted[index] != before[index]]
    exact = sum(found[index] == wanted[index] for index in changed)
    others = sum(wanted[index] == before[index] != found[index] for index in accepted)
    failed = sum(not found[index] for index in accepted)
    print(
        f"{pipeline} on {title}: {exact} of {len(changed)} exact, {others} more changed, {failed} failed"
    )
    if folder := os.environ.get("DIFFERENCES"):
        name = "".join(filter(str.isalnum, pipeline))
        for index in (index for index in accepted if found[index] != wanted[index]):
            for suffix, texts in [("mlir", modules), ("wanted", wanted), ("found", found)]:
                pathlib.Path(folder, f"{name}-{title}-{index}.{suffix}").write_text(
                    texts[index] + "\n"
                )
    return exact >= LEAST_SHARE * len(changed) and not failed


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    tool, folder, *pipelines = sys.argv[1:]
    corpus = [
        part
        for path in sorted(pathlib.Path(folder).glob("*.mlir"))
        for part in path.read_text().split(MARKER)
    ]
    if not corpus:
        sys.exit(f"there are no .mlir files in {folder}")
    sets = {"corpus": corpus, "programs": [Program(seed).text() for seed in range(PROGRAMS)]}
    verdicts = [
        compare(tool, pipeline, title, inputs)
        for pipeline in pipelines or PASSES
        for title, inputs in sets.items()
    ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
