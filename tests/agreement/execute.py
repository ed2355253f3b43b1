#!/usr/bin/env python3
"""Run seeded random programs under lli, and check that canonicalizing them changes no result.

    execute.py TOOL [PROGRAMS [FIRST_SEED]]

Each program prints every value that it computes. It is translated as it is, after TOOL's passes,
and by MLIR's own tools, and all three must print the same. Operands are guarded within the program,
so nothing is undefined or poison. What LLVM leaves open is hidden: the bits of a NaN, and the sign
of the zero that maxnum and minnum give.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTHS = {"i1": 1, "i7": 7, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "i100": 100, "index": 64}
# The width of each, and the bits of its exponent.
FLOATS = {"f16": (16, 5), "bf16": (16, 8), "f32": (32, 8), "f64": (64, 11)}
INTEGERS = [ty for ty in WIDTHS if ty != "index"]
TYPES = [*WIDTHS, *FLOATS]

TOTAL = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"]
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = ["false", "true", "ord", "uno"] + [
    a + b for a in "ou" for b in ["eq", "ne", "lt", "le", "gt", "ge"]
]

FUNCTIONS, STEPS = 8, 60
SUPPORT = """
@format = private constant [7 x i8] c"%d %lx\\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
define void @print(i32 %number, i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i64 %bits)
  call i32 @putchar(i32 10)
  ret void
}

; Older C runtimes lack this rounding, which all bf16 arithmetic ends in.
define bfloat @__truncsfbf2(float %value) {
  %bits = bitcast float %value to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %rounded = lshr i32 %sum, 16
  %short = trunc i32 %rounded to i16
  %is_nan = fcmp uno float %value, %value
  %chosen = select i1 %is_nan, i16 32704, i16 %short
  %result = bitcast i16 %chosen to bfloat
  ret bfloat %result
}
"""


class Function:
    """The lines of one function, and the values that are in scope at its end."""

    def __init__(self, rng, numbers):
        self.rng, self.numbers = rng, numbers
        self.lines = []
        self.pool = {ty: [] for ty in TYPES}

    def name(self, sigil="%"):
        return f"{sigil}v{next(self.numbers)}"

    def emit(self, text):
        name = self.name()
        self.lines.append(f"{name} = arith.{text}")
        return name

    def constant(self, ty, bits):
        if ty in FLOATS:
            return self.emit(f"constant 0x{bits:X} : {ty}")
        width = WIDTHS[ty]
        return self.emit(
            f"constant {(bits + (1 << width - 1)) % (1 << width) - (1 << width - 1)} : {ty}"
        )

    def float_bits(self, ty, exponent, fraction=0):
        """A positive float with an unbiased exponent, or with None an infinity or NaN."""
        width, size = FLOATS[ty]
        biased = (1 << size) - 1 if exponent is None else exponent + (1 << size - 1) - 1
        return biased << width - size - 1 | fraction

    def quiet_nan(self, ty):
        width, size = FLOATS[ty]
        return self.float_bits(ty, None, 1 << width - size - 2)

    def random_constant(self, ty):
        rng = self.rng
        if ty in WIDTHS:
            top = 1 << WIDTHS[ty] - 1
            return self.constant(
                ty,
                rng.choice([0, 1, -1, 2, top, top - 1, rng.randint(-9, 9), rng.getrandbits(128)]),
            )
        width, size = FLOATS[ty]
        infinity, fraction = self.float_bits(ty, None), rng.getrandbits(width - size - 1)
        ordinary = [self.float_bits(ty, rng.randint(-3, 14), fraction), rng.randrange(infinity)]
        special = [0, 1, self.float_bits(ty, 0), infinity, infinity - 1, self.quiet_nan(ty)]
        return self.constant(
            ty, rng.choice(special + 3 * ordinary) | rng.getrandbits(1) << width - 1
        )

    def pick(self, ty):
        if self.pool[ty] and self.rng.random() < 0.55:
            return self.rng.choice(self.pool[ty][-3:])
        return self.random_constant(ty)

    def select(self, condition, yes, no, ty):
        return self.emit(f"select {condition}, {yes}, {no} : {ty}")

    def equals(self, value, bits, ty):
        return self.emit(f"cmpi eq, {value}, {self.constant(ty, bits)} : {ty}")

    def one_nan(self, value, ty):
        is_nan = self.emit(f"cmpf uno, {value}, {value} : {ty}")
        return self.select(is_nan, self.constant(ty, self.quiet_nan(ty)), value, ty)

    def keep(self, value, ty):
        """Print a value under its number, and offer it as an operand."""
        self.pool[ty].append(value)
        number = self.constant("i32", int(value[2:]))
        if ty in FLOATS:
            bits = f"i{FLOATS[ty][0]}"
            value, ty = self.emit(f"bitcast {self.one_nan(value, ty)} : {ty} to {bits}"), bits
        parts = [value]
        if WIDTHS[ty] > 64:
            parts.append(self.emit(f"shrui {value}, {self.constant(ty, 64)} : {ty}"))
        for part in parts:
            cast = "index_cast" if ty == "index" else "trunci" if WIDTHS[ty] > 64 else "extui"
            word = part if ty == "i64" else self.emit(f"{cast} {part} : {ty} to i64")
            self.lines.append(f"func.call @print({number}, {word}) : (i32, i64) -> ()")

    def binary(self, names, types):
        name, ty = self.rng.choice(names), self.rng.choice(list(types))
        return name, self.pick(ty), self.pick(ty), ty

    def total(self):
        name, a, b, ty = self.binary(TOTAL, WIDTHS)
        self.keep(self.emit(f"{name} {a}, {b} : {ty}"), ty)

    def division(self):
        # The only divisor of an i1 is -1, which overflows.
        name, a, b, ty = self.binary(DIVISIONS, list(WIDTHS)[1:])
        if name == "floordivsi" and WIDTHS[ty] > 64:
            # MLIR 22's own expansion is off by 2^64 there.
            name = "ceildivsi"
        unsafe = self.equals(b, 0, ty)
        if name.endswith("si"):
            overflows = self.emit(
                f"andi {self.equals(a, 1 << WIDTHS[ty] - 1, ty)}, {self.equals(b, -1, ty)} : i1"
            )
            unsafe = self.emit(f"ori {unsafe}, {overflows} : i1")
        self.keep(
            self.emit(f"{name} {a}, {self.select(unsafe, self.constant(ty, 1), b, ty)} : {ty}"), ty
        )

    def shift(self):
        name, a, b, ty = self.binary(["shli", "shrsi", "shrui"], WIDTHS)
        amount = self.emit(f"remui {b}, {self.constant(ty, WIDTHS[ty])} : {ty}")
        self.keep(self.emit(f"{name} {a}, {amount} : {ty}"), ty)

    def extended(self):
        name, a, b, ty = self.binary(["addui", "mulsi", "mului"], INTEGERS)
        low, high, is_sum = self.name(), self.name(), name == "addui"
        self.lines.append(f"{low}, {high} = arith.{name}_extended {a}, {b} : {ty}{', i1' * is_sum}")
        self.keep(low, ty)
        self.keep(high, "i1" if is_sum else ty)

    def floating(self):
        name, a, b, ty = self.binary([*FLOAT_OPS, "negf"], FLOATS)
        value = self.emit(f"{name} {a} : {ty}" if name == "negf" else f"{name} {a}, {b} : {ty}")
        if "numf" in name:
            value = self.emit(f"addf {value}, {self.constant(ty, 0)} : {ty}")
        self.keep(value, ty)

    def comparison(self):
        name, predicates, types = self.rng.choice(
            [("cmpi", INTEGER_PREDICATES, WIDTHS), ("cmpf", FLOAT_PREDICATES, FLOATS)]
        )
        predicate, a, b, ty = self.binary(predicates, types)
        self.keep(self.emit(f"{name} {predicate}, {a}, {b} : {ty}"), "i1")

    def choice(self):
        ty = self.rng.choice(TYPES)
        self.keep(self.select(self.pick("i1"), self.pick(ty), self.pick(ty), ty), ty)

    def cast(self, source, target):
        rng, value = self.rng, self.pick(source)
        old, new = (WIDTHS.get(ty) or FLOATS[ty][0] for ty in (source, target))
        kinds = (source in FLOATS, target in FLOATS)
        if "index" in (source, target):
            names = [] if any(kinds) else ["index_cast", "index_castui"]
        elif kinds == (False, False):
            names = ["extsi", "extui"] if old < new else ["trunci"]
        elif kinds == (True, True):
            # The C runtime may have no rounding from f64 to bf16.
            names = ["extf"] * (old < new) + ["truncf"] * (
                old > new and (source, target) != ("f64", "bf16")
            )
        else:
            # LLVM's x86 code reaches the 16-bit floats through f32, and so rounds wide integers twice.
            from_integer = ["sitofp", "uitofp"] * (new > 16 or old <= 16)
            names = (["fptosi", "fptoui"] if kinds[0] else from_integer) + ["bitcast"] * (
                old == new
            )
        if not names:
            return
        name = rng.choice(names)
        if name == "bitcast" and kinds[0]:
            value = self.one_nan(value, source)
        if name.startswith("fpto"):
            exponent = min(new - (name == "fptosi"), (1 << FLOATS[source][1] - 1) - 1)
            limit, zero = (
                self.constant(source, self.float_bits(source, exponent)),
                self.constant(source, 0),
            )
            floor = self.emit(f"negf {limit} : {source}") if name == "fptosi" else zero
            for predicate, bound in [("olt", limit), ("oge", floor)]:
                value = self.select(
                    self.emit(f"cmpf {predicate}, {value}, {bound} : {source}"), value, zero, source
                )
        value = self.emit(f"{name} {value} : {source} to {target}")
        self.keep(self.one_nan(value, target) if name == "bitcast" and kinds[1] else value, target)

    def casts(self):
        """Two in a row, which may fold into one or none."""
        first, second = self.rng.sample(TYPES, 2)
        self.cast(first, second)
        self.cast(
            second, self.rng.choice([first, self.rng.choice([ty for ty in TYPES if ty != second])])
        )

    def branch(self):
        ty = self.rng.choice(TYPES)
        side, join, result = self.name("^"), self.name("^"), self.name()
        a, b = (f"{join}({self.pick(ty)} : {ty})" for _ in range(2))
        if self.rng.random() < 0.5:
            self.lines.append(f"cf.cond_br {self.pick('i1')}, {a}, {side}")
        else:
            self.lines.append(
                f"cf.switch {self.pick('i8')} : i8, [default: {side}, 0: {a}, -1: {b}]"
            )
        self.lines.append(f"{side}:")
        outer = {ty: list(values) for ty, values in self.pool.items()}
        self.step()
        self.lines += [f"cf.br {join}({self.pick(ty)} : {ty})", f"{join}({result}: {ty}):"]
        self.pool = outer
        self.keep(result, ty)

    def loop(self):
        head, end, counter = self.name("^"), self.name("^"), self.name()
        self.lines += [f"cf.br {head}({self.constant('i8', 0)} : i8)", f"{head}({counter}: i8):"]
        self.keep(counter, "i8")
        self.total()
        following = self.emit(f"addi {counter}, {self.constant('i8', 1)} : i8")
        self.lines += [
            f"cf.cond_br {self.equals(following, 3, 'i8')}, {end}, {head}({following} : i8)",
            f"{end}:",
        ]

    def step(self):
        common = [
            self.total,
            self.division,
            self.floating,
            self.floating,
            self.comparison,
            self.casts,
        ]
        self.rng.choice(
            [*common, *common, self.shift, self.extended, self.choice, self.branch, self.loop]
        )()


def program(seed):
    """Arguments are opaque to the passes, so identities such as x + 0 are tried as well as constants."""
    rng, numbers = random.Random(seed), iter(range(1 << 30))
    lines, main = ["func.func private @print(i32, i64)"], Function(rng, numbers)
    for index in range(FUNCTIONS):
        function, name = Function(rng, numbers), f'@"f \\22{index}\\0A"'
        parameters = {ty: function.name() for ty in TYPES}
        function.pool = {ty: [value] for ty, value in parameters.items()}
        for _ in range(STEPS):
            function.step()
        function.lines.append(f"return {function.pick('i16')}, {function.pick('f64')} : i16, f64")
        signature = ", ".join(f"{value}: {ty}" for ty, value in parameters.items())
        lines += [f"func.func {name}({signature}) -> (i16, f64) {{", *function.lines, "}"]

        ty = f"({', '.join(TYPES)}) -> (i16, f64)"
        callee, first, second = main.name(), main.name(), main.name()
        call = rng.choice([f"call {name}", f"call_indirect {callee}"])
        arguments = ", ".join(main.random_constant(ty) for ty in TYPES)
        main.lines += [
            f"{callee} = constant {name} : {ty}",
            f"{first}, {second} = {call}({arguments}) : {ty}",
        ]
        main.keep(first, "i16")
        main.keep(second, "f64")
    main.lines.append(f"return {main.constant('i32', 0)} : i32")
    return "\n".join([*lines, "func.func @main() -> i32 {", *main.lines, "}", ""])


def run(command, text):
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, text=True, check=True, timeout=120
    ).stdout


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    tool, *numbers = sys.argv[1:]
    count, first = [*map(int, numbers), *[10, 0][len(numbers) :]]
    values = before = after = wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        support = Path(folder, "support.ll")
        support.write_text(SUPPORT)
        # The x86 instructions that round to bf16 flush denormals to zero.
        lli = ["lli-22", "-O0", "-mattr=-avx512bf16,-avxneconvert", f"--extra-module={support}"]
        for seed in range(first, first + count):
            text = program(seed)
            folded = run(
                [tool, "--pass-pipeline=builtin.module(func.func(canonicalize,cse))"], text
            )
            # Not --arith-expand, whose maximumf and minimumf do not order the two zeros.
            lowered = run(["mlir-opt-22", "--convert-to-llvm"], text)
            expected = run(lli, run([tool, "--mlir-to-llvmir"], text)).splitlines()
            for label, translated in [
                ("after canonicalize", run([tool, "--mlir-to-llvmir"], folded)),
                ("through MLIR", run(["mlir-translate-22", "--mlir-to-llvmir"], lowered)),
            ]:
                found = run(lli, translated).splitlines()
                if found != expected:
                    wrong += 1
                    difference = next(
                        (pair for pair in zip(expected, found, strict=False) if pair[0] != pair[1]),
                        None,
                    )
                    print(
                        f"seed {seed}, {label}: (number, bits) as written and there: {difference}"
                    )
            values += len(expected)
            before += text.count("arith.") - text.count("arith.constant")
            after += folded.count("arith.") - folded.count("arith.constant")
    print(
        f"{count} programs, {values} values printed, {before} operations folded to {after}, {wrong} wrong"
    )
    return int(wrong > 0 or values == 0 or after > 0.8 * before)


if __name__ == "__main__":
    sys.exit(main())
