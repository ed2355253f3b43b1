#!/usr/bin/env python3
"""Damage valid modules at random, and check that a tool accepts and refuses them as mlir-opt does.

Fails if the tool ever crashes, or agrees on less than 99%. A module that both accept must also print
the same bytes. MLIR_OPT names the reference tool.
"""

import argparse
import collections
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

REFERENCE = os.environ.get("MLIR_OPT", "mlir-opt-22")
MARKER = b"// -----\n"
BATCH = 250
REQUIRED = 0.99

SCALAR = re.compile(rb"(?:(?<![\w%@.^#!])|(?<=[\d?*]x))(?:[su]?i\d+|b?f\d+|index)\b")
SHAPED = re.compile(rb"\b(?:memref|tensor|vector)<(?:->|[^<>]|<(?:->|[^<>])*>)*>")
NUMBER = re.compile(rb"(?<![%^#!\w.])-?\d+(?![\w.])|(?<=[<x])\d+(?=x)|\?")
VALUE = re.compile(rb"%[\w.$]+(?:#\d+)?(?![\w.$#]|:| =)")
ITEM = re.compile(rb", [%\w?#]+|[%\w?#]+, |(?<=[<x])[\d?]+x")
OPERATION = re.compile(rb"\b(?:arith|cf|func|memref|scf)\.[a-z_.]+")

SCALARS = [b"i1", b"i8", b"i32", b"i64", b"si32", b"ui8", b"index", b"f16", b"f32", b"f64"]
OTHER_TYPES = [
    b"memref<f32>",
    b"memref<?xi8>",
    b"memref<*xf32>",
    b"tensor<4xi32>",
    b"vector<4xf32>",
    b"none",
]
SUFFIXES = [b", 1>", b", strided<[1]>>", b", strided<[?], offset: ?>>", b", strided<[?, 1]>>"]
NUMBERS = [b"0", b"1", b"1", b"2", b"3", b"4", b"8", b"-1", b"?", b"9223372036854775807"]

Mutation = Callable[[bytes, random.Random], bytes]


def replace(
    text: bytes, rng: random.Random, pattern: re.Pattern[bytes], change: Callable[[bytes], bytes]
) -> bytes:
    """Change one match, or every match with the same text, which gets more modules past the parser."""
    matches = list(pattern.finditer(text))
    if not matches:
        return text
    chosen = rng.choice(matches)
    new = change(chosen[0])
    if pattern in (SCALAR, SHAPED) and rng.random() < 0.6:
        return pattern.sub(lambda match: new if match[0] == chosen[0] else match[0], text)
    return text[: chosen.start()] + new + text[chosen.end() :]


def change_scalar(text: bytes, rng: random.Random) -> bytes:
    return replace(
        text, rng, SCALAR, lambda _: rng.choice(SCALARS if rng.random() < 0.8 else OTHER_TYPES)
    )


def change_shaped(text: bytes, rng: random.Random) -> bytes:
    def change(old: bytes) -> bytes:
        return rng.choice(
            [
                rng.choice(SHAPED.findall(text)),
                rng.choice(OTHER_TYPES),
                old[:-1] + rng.choice(SUFFIXES),
                change_scalar(old, rng),
                change_number(old, rng),
                change_number(old, rng),
                change_list(old, rng),
            ]
        )

    return replace(text, rng, SHAPED, change)


def drop_line(text: bytes, rng: random.Random) -> bytes:
    lines = text.splitlines(keepends=True)
    code = [
        index
        for index, line in enumerate(lines)
        if line.strip() and not line.lstrip().startswith(b"//")
    ]
    if code:
        del lines[rng.choice(code)]
    return b"".join(lines)


def change_number(text: bytes, rng: random.Random) -> bytes:
    return replace(text, rng, NUMBER, lambda _: rng.choice(NUMBERS))


def change_list(text: bytes, rng: random.Random) -> bytes:
    return replace(text, rng, ITEM, lambda old: old * rng.choice([0, 2]))


def change_value(text: bytes, rng: random.Random) -> bytes:
    return replace(text, rng, VALUE, lambda _: rng.choice(VALUE.findall(text)))


def change_operation(text: bytes, rng: random.Random) -> bytes:
    return replace(text, rng, OPERATION, lambda _: rng.choice(OPERATION.findall(text)))


USUAL: list[Mutation] = [change_scalar, change_shaped, drop_line]
WIDER: list[Mutation] = [
    *USUAL,
    change_shaped,
    change_number,
    change_list,
    change_value,
    change_operation,
]


def run(command: list[str], modules: list[bytes]) -> list[bytes | None]:
    """What the command prints for each module: nothing if it refuses it, and None if it crashes."""
    try:
        done = subprocess.run(
            command, input=MARKER.join(modules), capture_output=True, timeout=60, check=False
        )
        printed: list[bytes | None] = [part.strip() for part in done.stdout.split(MARKER)]
        if (
            done.returncode in (0, 1)
            and b"panicked" not in done.stderr
            and len(printed) == len(modules)
        ):
            return printed
    except subprocess.TimeoutExpired:
        pass
    half = len(modules) // 2
    return run(command, modules[:half]) + run(command, modules[half:]) if half else [None]


def verdict(expected: bytes | None, printed: bytes | None) -> str:
    if printed is None:
        return "crashed"
    if expected is None:
        return "reference crashed"
    if expected == printed:
        return "both accept" if expected else "both refuse"
    if expected and printed:
        return "printed otherwise"
    return "wrongly accepted" if printed else "wrongly refused"


def read_modules(paths: list[Path], skipped: set[str]) -> list[bytes]:
    files = [
        file
        for path in paths
        for file in (sorted(path.glob("*.mlir")) if path.is_dir() else [path])
    ]
    return [
        module.rstrip() + b"\n"
        for file in files
        for number, module in enumerate(file.read_bytes().split(MARKER), 1)
        if module.strip() and f"{file.name}, module {number}" not in skipped
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="a tool that takes mlir-opt's flags")
    parser.add_argument(
        "paths", nargs="+", type=Path, help="files of valid modules, or folders of them"
    )
    parser.add_argument("--count", type=int, default=10000, help="how many damaged modules to try")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--wider", action="store_true", help="also change numbers, lists, values and operations"
    )
    parser.add_argument("--generic", action="store_true", help="damage the generic form")
    parser.add_argument("--pipeline", help="a pass pipeline for both tools")
    parser.add_argument(
        "--skip", type=Path, default=Path(os.devnull), help="a list of modules known to differ"
    )
    parser.add_argument(
        "--keep", type=Path, help="a folder for the modules that the tools disagree on"
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    flags = ["--split-input-file", "--allow-unregistered-dialect"]
    skipped = {line.split("#")[0].strip() for line in arguments.skip.read_text().splitlines()}
    originals = read_modules(arguments.paths, skipped)
    if arguments.generic:
        originals = [
            text + b"\n"
            for text in run([REFERENCE, *flags, "--mlir-print-op-generic"], originals)
            if text
        ]
    if arguments.pipeline:
        flags.append(f"--pass-pipeline={arguments.pipeline}")

    rng = random.Random(arguments.seed)
    modules: list[bytes] = []
    while len(modules) < arguments.count:
        original = rng.choice(originals)
        damaged = rng.choice(WIDER if arguments.wider else USUAL)(original, rng)
        if damaged != original:
            modules.append(damaged)

    counts: collections.Counter[str] = collections.Counter()
    for start in range(0, len(modules), BATCH):
        batch = modules[start : start + BATCH]
        outcomes = map(
            verdict, run([REFERENCE, *flags], batch), run([arguments.tool, *flags], batch)
        )
        for number, outcome in enumerate(outcomes, start):
            counts[outcome] += 1
            if arguments.keep and not outcome.startswith("both"):
                arguments.keep.mkdir(parents=True, exist_ok=True)
                (arguments.keep / f"{outcome.replace(' ', '-')}-{number}.mlir").write_bytes(
                    modules[number]
                )

    judged = max(len(modules) - counts["reference crashed"], 1)
    agreement = (counts["both accept"] + counts["both refuse"]) / judged
    details = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    print(f"{len(modules)} modules, {agreement:.2%} agree: {details}")
    return int(counts["crashed"] > 0 or agreement < REQUIRED)


if __name__ == "__main__":
    sys.exit(main())
