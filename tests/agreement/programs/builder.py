"""The lines of one function, and the values that are in scope at its end."""

from contextlib import contextmanager
from dataclasses import dataclass, field, replace

WIDTHS = {"i1": 1, "i7": 7, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "i100": 100, "index": 64}
# The width of each, and the bits of its exponent.
FLOATS = {"f16": (16, 5), "bf16": (16, 8), "f32": (32, 8), "f64": (64, 11)}
INTEGERS = [ty for ty in WIDTHS if ty != "index"]
TYPES = [*WIDTHS, *FLOATS]


def commas(items):
    return ", ".join(map(str, items))


def typed(values, types):
    """The operands of a terminator."""
    return f"{commas(values)} : {commas(types)}" if values else ""


def float_bits(ty, exponent, fraction=0):
    """A positive float with an unbiased exponent, or with None an infinity or NaN."""
    width, size = FLOATS[ty]
    biased = (1 << size) - 1 if exponent is None else exponent + (1 << size - 1) - 1
    return biased << width - size - 1 | fraction


def quiet_nan(ty):
    width, size = FLOATS[ty]
    return float_bits(ty, None, 1 << width - size - 2)


def random_bits(rng, ty):
    if ty in WIDTHS:
        top = 1 << WIDTHS[ty] - 1
        return rng.choice([0, 1, -1, 2, top, top - 1, rng.randint(-9, 9), rng.getrandbits(128)])
    width, size = FLOATS[ty]
    infinity, fraction = float_bits(ty, None), rng.getrandbits(width - size - 1)
    ordinary = [float_bits(ty, rng.randint(-3, 14), fraction), rng.randrange(infinity)]
    special = [0, 1, float_bits(ty, 0), infinity, infinity - 1, quiet_nan(ty)]
    return rng.choice(special + 3 * ordinary) | rng.getrandbits(1) << width - 1


def literal(ty, bits):
    if ty in FLOATS:
        return f"0x{bits:X}"
    half = 1 << WIDTHS[ty] - 1
    return str((bits + half) % (2 * half) - half)


@dataclass
class Scope:
    """What may be used and done at one place in a function."""

    values: dict = field(default_factory=lambda: {ty: [] for ty in TYPES})
    buffers: list = field(default_factory=list)
    # The lines that free what this scope has allocated.
    cleanup: list = field(default_factory=list)
    # Code that prints nothing can be moved, merged or erased.
    prints: bool = True
    # The kinds of step that may not come here: "cf", "scf", "memref" or "call".
    banned: frozenset = frozenset()
    depth: int = 0
    # How often it may run in one call.
    runs: int = 1


class Builder:
    def __init__(self, program):
        self.program, self.rng = program, program.rng
        self.lines, self.scope = [], Scope()
        # At most how many lines one call runs.
        self.cost = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def allows(self, kind):
        return kind not in self.scope.banned and kind not in self.program.banned

    def name(self, sigil="%"):
        return f"{sigil}v{next(self.program.numbers)}"

    def line(self, text):
        self.cost += self.scope.runs
        self.lines.append(text)

    def results(self, count, text):
        names = [self.name() for _ in range(count)]
        self.line(f"{commas(names)} = {text}" if names else text)
        return names

    def result(self, text):
        return self.results(1, text)[0]

    def arith(self, text):
        return self.result(f"arith.{text}")

    @contextmanager
    def nested(self, runs=1, quiet=False, ban=(), lift=()):
        """A scope whose values end with it. Whoever ends its block calls `clean_up` first."""
        outer = self.scope
        self.scope = replace(
            outer,
            values={ty: list(values) for ty, values in outer.values.items()},
            buffers=list(outer.buffers),
            cleanup=[],
            prints=outer.prints and not quiet,
            banned=outer.banned.difference(lift).union(ban),
            depth=outer.depth + 1,
            runs=outer.runs * max(runs, 1),
        )
        yield
        self.scope = outer

    def clean_up(self):
        while self.scope.cleanup:
            self.line(self.scope.cleanup.pop())

    def steps(self, least, most):
        for _ in range(self.rng.randint(least, most)):
            self.program.choose_step(self)(self)

    def random_types(self, least, most):
        return self.rng.choices(TYPES, k=self.rng.randint(least, most))

    def constant(self, ty, bits):
        return self.arith(f"constant {literal(ty, bits)} : {ty}")

    def random_constant(self, ty):
        return self.constant(ty, random_bits(self.rng, ty))

    def number(self, number, ty="index"):
        """A value that is `number`, which the passes may or may not be able to see."""
        if self.chance(0.55):
            return self.constant(ty, number)
        value = self.result(f"func.call @opaque({self.constant('i64', number)}) : (i64) -> i64")
        cast = "index_cast" if ty == "index" else "trunci"
        return value if ty == "i64" else self.arith(f"{cast} {value} : i64 to {ty}")

    def below(self, limit, ty="index"):
        """Some value from 0 up to `limit`."""
        if self.chance(0.4):
            return self.constant(ty, self.rng.randrange(limit))
        return self.arith(f"remui {self.pick(ty)}, {self.constant(ty, limit)} : {ty}")

    def pick(self, ty, reuse=0.6):
        values = self.scope.values[ty]
        if values and self.chance(reuse):
            return self.rng.choice(values[-3:])
        return self.random_constant(ty)

    def picks(self, types):
        return [self.pick(ty, reuse=0.85) for ty in types]

    def select(self, condition, yes, no, ty):
        return self.arith(f"select {condition}, {yes}, {no} : {ty}")

    def compare(self, predicate, value, bits, ty):
        return self.arith(f"cmpi {predicate}, {value}, {self.constant(ty, bits)} : {ty}")

    def one_nan(self, value, ty):
        is_nan = self.arith(f"cmpf uno, {value}, {value} : {ty}")
        return self.select(is_nan, self.constant(ty, quiet_nan(ty)), value, ty)

    def offer(self, values, types):
        for value, ty in zip(values, types, strict=True):
            self.scope.values[ty].append(value)

    def keep_most(self, values, types):
        """Leave some unused, as passes like to find them."""
        for value, ty in zip(values, types, strict=True):
            if self.chance(0.85):
                self.keep(value, ty)

    def keep(self, value, ty):
        """Offer a value as an operand, and print it under its number if this scope prints."""
        self.offer([value], [ty])
        if not self.scope.prints:
            return
        number = self.constant("i32", int(value[2:]))
        if ty in FLOATS:
            bits = f"i{FLOATS[ty][0]}"
            value, ty = self.arith(f"bitcast {self.one_nan(value, ty)} : {ty} to {bits}"), bits
        parts = [value]
        if WIDTHS[ty] > 64:
            parts.append(self.arith(f"shrui {value}, {self.constant(ty, 64)} : {ty}"))
        for part in parts:
            cast = "index_cast" if ty == "index" else "trunci" if WIDTHS[ty] > 64 else "extui"
            word = part if ty == "i64" else self.arith(f"{cast} {part} : {ty} to i64")
            self.line(f"func.call @print({number}, {word}) : (i32, i64) -> ()")
