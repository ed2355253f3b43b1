#!/usr/bin/env python3
"""Compare the custom forms of imported dialects with MLIR's: custom_forms.py [--typed] CHECK-CORPUS TOOL FOLDER

The verdicts are those of `check-corpus custom`, on modules in generic form. None may be changed. Of those that use
only dialects that are bundled or have hooks, 97% must be read and 92% must print MLIR's bytes.
With --typed they are those of `check-corpus typed`, and all must be exact.
"""

import os
import pathlib
import re
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

BUNDLED = {"arith", "builtin", "cf", "func", "memref", "scf"}
WITH_HOOKS = {
    "affine",
    "bufferization",
    "complex",
    "index",
    "linalg",
    "math",
    "tensor",
    "transform",
    "ub",
    "vector",
}
NAMESPACE = re.compile(r'(?m)^\s*(?:%\S+ = )?"(\w+)\.')
LEAST_READ, LEAST_EXACT = 0.97, 0.92


class Result(NamedTuple):
    place: str
    verdict: str
    is_covered: bool


def judge(checker: dict, mode: str, tool: str, path: pathlib.Path) -> list[Result]:
    text = path.read_bytes()
    verdicts, modules = checker["CHECKS"][mode](tool, text, []), checker["modules"](text)
    namespaces = [set(NAMESPACE.findall(module.decode(errors="replace"))) for module in modules]
    return [
        Result(f"{path.name}, module {number}", verdict, used <= BUNDLED | WITH_HOOKS)
        for number, (verdict, used) in enumerate(zip(verdicts, namespaces, strict=True), 1)
    ]


def report(results: list[Result], allowed: set[str]) -> bool:
    """Names the modules whose verdict is not allowed, and says whether all is well."""
    faulty = [result for result in results if result.verdict not in allowed]
    for result in faulty:
        print(f"{result.place}: {result.verdict}")
    print(f"{len(results)} modules, {len(faulty)} at fault")
    return bool(results) and not faulty


def covers_enough(results: list[Result]) -> bool:
    verdicts = [result.verdict for result in results if result.is_covered]
    read = 1 - verdicts.count("refused") / len(verdicts)
    exact = verdicts.count("exact") / len(verdicts)
    print(
        f"{len(verdicts)} use only dialects that are bundled or have hooks: "
        f"{read:.1%} read (at least {LEAST_READ:.0%}), {exact:.1%} exact (at least {LEAST_EXACT:.0%})"
    )
    return read >= LEAST_READ and exact >= LEAST_EXACT


def main() -> int:
    arguments = [word for word in sys.argv[1:] if word != "--typed"]
    if len(arguments) != 3:
        sys.exit(__doc__)
    mode = "typed" if "--typed" in sys.argv else "custom"
    checker, tool, folder = runpy.run_path(arguments[0]), arguments[1], pathlib.Path(arguments[2])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        files = pool.map(
            lambda path: judge(checker, mode, tool, path), sorted(folder.glob("*.mlir"))
        )
        results = [result for file in files for result in file]
    if mode == "typed":
        return int(not report(results, {"exact"}))
    is_whole = report(results, {"exact", "whole", "refused"})
    return int(not (covers_enough(results) and is_whole))


if __name__ == "__main__":
    sys.exit(main())
