"""The shapes that patterns look for: operations that feed each other, with constants beside them.

Only the end of a chain is printed, so the values inside it have one use. A link takes the latest
value, its type and the values from earlier in the chain, and returns the next value and its type.
"""

from .builder import FLOATS, INTEGERS, WIDTHS, float_bits
from .scalars import FLOAT_PREDICATES, INTEGER_PREDICATES, TOTAL, cast_names

ARITHMETIC = ["addi", "addi", "subi", "subi", "muli", "xori"]


def either_way(f, a, b):
    return f"{a}, {b}" if f.chance(0.6) else f"{b}, {a}"


def with_constant(f, value, ty, _):
    name = f.rng.choice(ARITHMETIC * 2 + TOTAL)
    return f.arith(f"{name} {either_way(f, value, f.random_constant(ty))} : {ty}"), ty


def with_earlier(f, value, ty, earlier):
    """Such as (a + b) - a."""
    other = f.rng.choice([*earlier[ty], f.pick(ty, reuse=1)])
    earlier[ty].append(other)
    return f.arith(f"{f.rng.choice(ARITHMETIC + TOTAL)} {either_way(f, value, other)} : {ty}"), ty


def negated(f, value, ty, _):
    return f.arith(f"{f.rng.choice(['muli', 'xori'])} {value}, {f.constant(ty, -1)} : {ty}"), ty


def by_small_constant(f, value, ty, _):
    if ty == "i1":
        return value, ty
    name = f.rng.choice(["shli", "shrsi", "shrui", "divsi", "divui", "remsi", "remui"])
    return f.arith(f"{name} {value}, {f.constant(ty, f.rng.randint(1, 6))} : {ty}"), ty


def resized(f, value, ty, earlier):
    others = [other for other in WIDTHS if other != ty]
    target = f.rng.choice(others + 4 * [other for other in others if earlier[other]])
    return f.arith(f"{f.rng.choice(cast_names(ty, target))} {value} : {ty} to {target}"), target


def compared(f, value, ty, earlier):
    other = f.rng.choice([f.random_constant(ty), *earlier[ty]])
    predicate = f.rng.choice(INTEGER_PREDICATES)
    return f.arith(f"cmpi {predicate}, {either_way(f, value, other)} : {ty}"), "i1"


def selected(f, value, ty, earlier):
    if ty == "i1":
        target = f.rng.choice(list(WIDTHS))
        zero, one = f.constant(target, 0), f.constant(target, 1)
        arms = f.rng.sample([zero, one, f.pick(target), *earlier[target]], 2)
        return f.select(value, *arms, target), target
    condition = f.rng.choice(earlier["i1"] or [f.pick("i1", reuse=1)])
    earlier["i1"].append(condition)
    return f.arith(f"select {condition}, {either_way(f, value, f.pick(ty))} : {ty}"), ty


def selected_by_comparison(f, value, ty, _):
    other, predicate = f.pick(ty), f.rng.choice(["eq", "ne", *INTEGER_PREDICATES])
    condition = f.arith(f"cmpi {predicate}, {value}, {other} : {ty}")
    return f.arith(f"select {condition}, {either_way(f, value, other)} : {ty}"), ty


def both_extended(f, value, ty, _):
    """An operation that might as well be done before the extensions, or as an extended product."""
    wider = [other for other in INTEGERS if WIDTHS[other] > WIDTHS[ty]]
    if ty == "index" or not wider:
        return value, ty
    wide, kinds = f.rng.choice(wider), f.rng.choices(["extsi", "extui"], k=2)
    kinds = kinds if f.chance(0.2) else kinds[:1] * 2
    a, b = (
        f.arith(f"{kind} {narrow} : {ty} to {wide}")
        for kind, narrow in zip(kinds, [value, f.pick(ty, reuse=1)], strict=True)
    )
    name = f.rng.choice(["andi", "ori", "xori", "cmpi", "muli"])
    if name == "cmpi":
        return f.arith(f"cmpi {f.rng.choice(INTEGER_PREDICATES)}, {a}, {b} : {wide}"), "i1"
    value = f.arith(f"{name} {a}, {b} : {wide}")
    if name != "muli":
        return value, wide
    amount = f.constant(wide, f.rng.choice([WIDTHS[ty], WIDTHS[wide] - WIDTHS[ty]]))
    high = f.arith(f"{f.rng.choice(['shrui', 'shrsi'])} {value}, {amount} : {wide}")
    return f.arith(f"trunci {high} : {wide} to {ty}"), ty


def compared_as_float(f, value, ty, _):
    target = f.rng.choice(list(FLOATS))
    names = [name for name in cast_names(ty, target) if name != "bitcast"]
    if not names:
        return value, ty
    value = f.arith(f"{f.rng.choice(names)} {value} : {ty} to {target}")
    near = f.constant(target, float_bits(target, min(WIDTHS[ty] - f.rng.randint(0, 1), 14)))
    bound = f.rng.choice([near, f.random_constant(target), f.random_constant(target)])
    # MLIR 22's canonicalizer crashes here on `false` and `true`.
    predicate = f.rng.choice([name for name in FLOAT_PREDICATES if name not in ("false", "true")])
    return f.arith(f"cmpf {predicate}, {value}, {bound} : {target}"), "i1"


LINKS = [
    *5 * [with_constant],
    *3 * [with_earlier, resized],
    *2 * [compared, selected, negated],
    by_small_constant,
    selected_by_comparison,
    both_extended,
    compared_as_float,
]


def integer_chain(f):
    ty, earlier = f.rng.choice(list(WIDTHS)), {ty: [] for ty in WIDTHS}
    value, link = f.pick(ty, reuse=1), f.rng.choice(LINKS)
    for _ in range(f.rng.randint(2, 5)):
        earlier[ty].append(value)
        value, ty = link(f, value, ty, earlier)
        # Most patterns join two operations of one kind.
        link = link if f.chance(0.45) else f.rng.choice(LINKS)
    f.keep(value, ty)


def float_chain(f):
    ty = f.rng.choice(list(FLOATS))
    a, b = (f.pick(ty, reuse=0.8) for _ in range(2))
    a, b = (f.arith(f"negf {value} : {ty}") if f.chance(0.75) else value for value in (a, b))
    f.keep(f.arith(f"{f.rng.choice(['mulf', 'divf', 'addf', 'subf'])} {a}, {b} : {ty}"), ty)


STEPS = [*9 * [integer_chain], float_chain]
