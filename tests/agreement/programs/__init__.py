"""Seeded random programs that print what they compute.

Operands are guarded within the program, so nothing is undefined or poison. What LLVM leaves open is
hidden: the bits of a NaN, and the sign of the zero that maxnum and minnum give.
"""

import itertools
import random

from . import branches, buffers, calls, chains, loops, scalars

ENTRIES, STEPS, HELPERS, UNUSED_HELPERS = 3, 22, 5, 2
DEEPEST_NEST = 3

# `opaque` returns its argument, which no pass can know.
DECLARATIONS = ["func.func private @print(i32, i64)", "func.func private @opaque(i64) -> i64"]


class Program:
    def __init__(self, seed):
        self.rng, self.numbers = random.Random(seed), itertools.count()
        # Without a dialect, a pass that creates its operations has to load it.
        self.banned = {kind for kind in ["cf", "scf", "memref"] if self.rng.random() < 0.15}
        self.globals, self.helpers = [], []
        for index in range(HELPERS):
            self.helpers.append(calls.helper(self))
            if index == HELPERS // 2 and not self.banned >= {"cf", "scf"}:
                self.helpers += calls.recursive_helpers(self)
        entries = [calls.entry(self, index, STEPS) for index in range(ENTRIES)]
        # The last may call the one before it, which is then dead at second hand.
        for _ in range(UNUSED_HELPERS):
            self.helpers.append(calls.helper(self))
        self.functions = [*self.helpers, *entries, calls.main(self, entries)]
        self.rng.shuffle(self.functions)

    def choose_step(self, f):
        """A function that adds some operations to `f`."""
        families = [scalars.STEPS, scalars.STEPS, chains.STEPS, chains.STEPS]
        if f.scope.depth < DEEPEST_NEST:
            families += [branches.STEPS] * f.allows("cf") + 2 * [loops.STEPS] * f.allows("scf")
            families += 2 * [buffers.STEPS] * f.allows("memref")
        families += [[calls.call_helper]] * f.allows("call")
        return self.rng.choice(self.rng.choice(families))

    def text(self):
        lines = [f"{global_head(it, is_private=True)} = {value}" for it, value in self.globals]
        lines += [it.definition(it.is_public, it.attributes) for it in self.functions]
        return "\n".join([*DECLARATIONS, *lines, ""])

    def halves(self):
        """The same program as two modules that link. Some calls go through the C interface."""
        first = [f"{global_head(it)} = {value}" for it, value in self.globals]
        second = [global_head(it) for it, _ in self.globals]
        for index, function in enumerate(self.functions):
            attributes = ["llvm.emit_c_interface"] * (index % 3 == 0 and function.name != "@main")
            own, other = (first, second) if index % 2 else (second, first)
            own.append(function.definition(True, attributes))
            other.append(function.declaration(attributes))
        return ["\n".join([*DECLARATIONS, *lines, ""]) for lines in (first, second)]


def global_head(buffer, is_private=False):
    words = ['"private"'] * is_private + ["constant"] * (not buffer.is_writable)
    return " ".join(["memref.global", *words, buffer.name, ":", buffer.ty])
