#!/usr/bin/env python3
"""Run seeded random programs under lli, and check that no pass changes what they print.

Each program must print the same as written, after each pass, after the pipeline, through MLIR's own
lowering, and with half of it translated by each tool. TOOL's text must be the same at any number of
threads, and whether or not its dialects have loaded before.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from programs import Program

PASSES = [
    "canonicalize",
    "convert-scf-to-cf",
    "cse",
    "inline",
    "loop-invariant-code-motion",
    "reconcile-unrealized-casts",
    "sccp",
    "strip-debuginfo",
    "symbol-dce",
]
# The programs give these nothing to do. Any other pass must change at least one.
IDLE_PASSES = ["reconcile-unrealized-casts", "strip-debuginfo"]
PIPELINE = "inline,func.func(sccp,canonicalize,loop-invariant-code-motion,cse,convert-scf-to-cf),symbol-dce"

THREADS = [1, 2, 16]
# An input that loads every dialect of the programs.
LOADER = """func.func @load(%c: i1) {
  %m = memref.alloca() : memref<i1>
  %x = arith.xori %c, %c : i1
  scf.if %x {}
  cf.assert %x, ""
  return
}
"""
TO_LLVM = ["--convert-scf-to-cf", "--mlir-to-llvmir"]
# Not --arith-expand, whose maximumf and minimumf do not order the two zeros.
MLIR_LOWERING = [
    "--expand-realloc",
    "--convert-scf-to-cf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
# The x86 instructions that round to bf16 flush denormals to zero.
LLI = ["lli-22", "-O0", "-mattr=-avx512bf16,-avxneconvert"]
SUPPORT = Path(__file__).with_name("support.ll")


class Failure(Exception):
    pass


def run(command, text, threads=None):
    environment = os.environ | ({"RAYON_NUM_THREADS": str(threads)} if threads else {})
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=60, env=environment
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} did not end") from None
    if done.returncode != 0:
        raise Failure(f"{command[0]} ended with {done.returncode}: {done.stderr[:600]}")
    return done.stdout


def through_mlir(text):
    lowered = run(["mlir-opt-22", *MLIR_LOWERING], text)
    # MLIR 22 claims that addresses never wrap, and its code then crashes on a negative stride.
    return run(["mlir-translate-22", "--mlir-to-llvmir"], lowered).replace(" nuw", "")


def mlir_runtime():
    """The flag for the library that MLIR's code copies with. Ours must run without it."""
    prefix = Path(shutil.which(LLI[0])).resolve().parents[1]
    return f"--dlopen={prefix / 'lib' / 'libmlir_c_runner_utils.so'}"


class Trial:
    """All the runs of one program."""

    def __init__(self, tool, seed, folder):
        self.tool, self.seed, self.folder = tool, seed, folder
        self.program = Program(seed)
        self.text = self.program.text()
        self.expected, self.failures, self.changed_by = [], [], []
        # Most of the time goes here, and a pass often leaves the translation as it is.
        self.execute = cache(self.execute)

    def execute(self, translation, *flags):
        return run([*LLI, f"--extra-module={SUPPORT}", *flags], translation).splitlines()

    def compile(self, flags, text):
        """TOOL's output, which must be the same however it is run."""
        first, *others = (run([self.tool, *flags], text, threads) for threads in THREADS)
        # On one thread, the inputs are handled in order on one context.
        both = run([self.tool, *flags, str(self.folder / "loader.mlir"), "-"], text, threads=1)
        labels = [*(f"on {threads} threads" for threads in THREADS[1:]), "with dialects preloaded"]
        for label, other in zip(labels, [*others, both.partition("// -----\n")[2]], strict=True):
            if other != first:
                raise Failure(f"the text differs {label}")
        return first

    def as_written(self):
        self.expected = self.execute(self.compile(TO_LLVM, self.text))
        self.printed = run([self.tool], self.text)
        return self.expected

    def after(self, pipeline):
        text = self.compile([f"--pass-pipeline=builtin.module({pipeline})"], self.text)
        self.changed_by += [pipeline] * (text != self.printed)
        return self.execute(run([self.tool, *TO_LLVM], text))

    def lowered_by_mlir(self):
        return self.execute(through_mlir(self.text), mlir_runtime())

    def linked_with_mlir(self):
        ours, theirs = self.program.halves()[:: 1 if self.seed % 2 else -1]
        other = self.folder / f"{self.seed}.ll"
        other.write_text(through_mlir(theirs))
        translation = run([self.tool, *TO_LLVM], ours)
        return self.execute(translation, f"--extra-module={other}", mlir_runtime())

    def check(self, label, outcome, *arguments):
        try:
            found = outcome(*arguments)
        except Failure as failure:
            self.failures.append(f"seed {self.seed}, {label}: {failure}")
            return
        if found != self.expected:
            pairs = zip([*self.expected, "the end"], [*found, "the end"], strict=False)
            wanted, got = next(pair for pair in pairs if pair[0] != pair[1])
            self.failures.append(
                f"seed {self.seed}, {label}: printed '{got}' and not '{wanted}' (number, bits)"
            )

    def check_all(self):
        self.check("as written", self.as_written)
        if not self.failures:
            for pipeline in [*PASSES, PIPELINE]:
                self.check(f"after {pipeline}", self.after, pipeline)
            self.check("through MLIR", self.lowered_by_mlir)
            self.check("linked with MLIR", self.linked_with_mlir)
        return len(self.expected), self.changed_by, self.failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", metavar="TOOL")
    parser.add_argument("programs", nargs="?", type=int, default=10)
    parser.add_argument("first_seed", nargs="?", type=int, default=0)
    parser.add_argument(
        "--write", type=Path, metavar="FOLDER", help="write the programs there, and run nothing"
    )
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.programs)
    if options.write:
        options.write.mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            (options.write / f"program-{seed}.mlir").write_text(Program(seed).text())
        return 0

    values, wrong, changes = 0, 0, Counter()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(name)
        (folder / "loader.mlir").write_text(LOADER)
        outcomes = pool.map(lambda seed: Trial(options.tool, seed, folder).check_all(), seeds)
        for printed, changed_by, failures in outcomes:
            values, wrong = values + printed, wrong + len(failures)
            changes.update(changed_by)
            for failure in failures:
                print(failure, flush=True)
    untried = [name for name in PASSES if not changes[name] and name not in IDLE_PASSES]
    for name in untried:
        print(f"{name} changed no program")
    print(f"{len(seeds)} programs, {values} values printed, {wrong} wrong")
    return int(wrong > 0 or values == 0 or bool(untried))


if __name__ == "__main__":
    sys.exit(main())
