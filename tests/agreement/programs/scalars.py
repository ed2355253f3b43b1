"""Single operations of `arith`, on operands that are guarded so that none is undefined."""

from .builder import FLOATS, INTEGERS, TYPES, WIDTHS, float_bits

TOTAL = ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
FLOAT_OPS = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"]
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = ["false", "true", "ord", "uno"] + [
    a + b for a in "ou" for b in ["eq", "ne", "lt", "le", "gt", "ge"]
]


def binary(f, names, types):
    name, ty = f.rng.choice(names), f.rng.choice(list(types))
    return name, f.pick(ty), f.pick(ty), ty


def total(f):
    name, a, b, ty = binary(f, TOTAL, WIDTHS)
    f.keep(f.arith(f"{name} {a}, {b} : {ty}"), ty)


def risky_division(f):
    """The text of a division, its divisor and type, and whether running it is undefined."""
    # The only divisor of an i1 is -1, which overflows.
    name, a, b, ty = binary(f, DIVISIONS, list(WIDTHS)[1:])
    if name == "floordivsi" and WIDTHS[ty] > 64:
        # MLIR 22's own expansion is off by 2^64 there.
        name = "ceildivsi"
    if f.chance(0.15):
        a, b = f.constant(ty, 1 << WIDTHS[ty] - 1), f.constant(ty, f.rng.choice([0, -1]))
    unsafe = f.compare("eq", b, 0, ty)
    if name.endswith("si"):
        is_least = f.compare("eq", a, 1 << WIDTHS[ty] - 1, ty)
        overflows = f.arith(f"andi {is_least}, {f.compare('eq', b, -1, ty)} : i1")
        unsafe = f.arith(f"ori {unsafe}, {overflows} : i1")
    return f"{name} {a}", b, ty, unsafe


def division(f):
    start, divisor, ty, unsafe = risky_division(f)
    f.keep(f.arith(f"{start}, {f.select(unsafe, f.constant(ty, 1), divisor, ty)} : {ty}"), ty)


def shift(f):
    name, a, b, ty = binary(f, ["shli", "shrsi", "shrui"], WIDTHS)
    amount = f.arith(f"remui {b}, {f.constant(ty, WIDTHS[ty])} : {ty}")
    f.keep(f.arith(f"{name} {a}, {amount} : {ty}"), ty)


def extended(f):
    name, a, b, ty = binary(f, ["addui", "mulsi", "mului"], INTEGERS)
    is_sum = name == "addui"
    halves = f.results(2, f"arith.{name}_extended {a}, {b} : {ty}{', i1' * is_sum}")
    f.keep_most(halves, [ty, "i1" if is_sum else ty])


def floating(f):
    name, a, b, ty = binary(f, [*FLOAT_OPS, "negf"], FLOATS)
    value = f.arith(f"{name} {a} : {ty}" if name == "negf" else f"{name} {a}, {b} : {ty}")
    if "numf" in name:
        value = f.arith(f"addf {value}, {f.constant(ty, 0)} : {ty}")
    f.keep(value, ty)


def comparison(f):
    name, predicates, types = f.rng.choice(
        [("cmpi", INTEGER_PREDICATES, WIDTHS), ("cmpf", FLOAT_PREDICATES, FLOATS)]
    )
    predicate, a, b, ty = binary(f, predicates, types)
    f.keep(f.arith(f"{name} {predicate}, {a}, {b} : {ty}"), "i1")


def choice(f):
    ty = f.rng.choice(TYPES)
    f.keep(f.select(f.pick("i1"), f.pick(ty), f.pick(ty), ty), ty)


def cast_names(source, target):
    old, new = (WIDTHS.get(ty) or FLOATS[ty][0] for ty in (source, target))
    kinds = (source in FLOATS, target in FLOATS)
    if "index" in (source, target):
        return [] if any(kinds) else ["index_cast", "index_castui"]
    if kinds == (False, False):
        return ["extsi", "extui"] if old < new else ["trunci"]
    if kinds == (True, True):
        # The C runtime may have no rounding from f64 to bf16.
        narrows = old > new and (source, target) != ("f64", "bf16")
        return ["extf"] * (old < new) + ["truncf"] * narrows
    # LLVM's x86 code reaches the 16-bit floats through f32, and so rounds wide integers twice.
    from_integer = ["sitofp", "uitofp"] * (new > 16 or old <= 16)
    return (["fptosi", "fptoui"] if kinds[0] else from_integer) + ["bitcast"] * (old == new)


def within_range(f, value, source, target, is_signed):
    """The float `value` if the integer type `target` holds it, and otherwise zero."""
    exponent = min(WIDTHS[target] - is_signed, (1 << FLOATS[source][1] - 1) - 1)
    limit, zero = f.constant(source, float_bits(source, exponent)), f.constant(source, 0)
    floor = f.arith(f"negf {limit} : {source}") if is_signed else zero
    for predicate, bound in [("olt", limit), ("oge", floor)]:
        is_inside = f.arith(f"cmpf {predicate}, {value}, {bound} : {source}")
        value = f.select(is_inside, value, zero, source)
    return value


def cast(f, source, target):
    names = cast_names(source, target)
    if not names:
        return
    name, value = f.rng.choice(names), f.pick(source)
    if name == "bitcast" and source in FLOATS:
        value = f.one_nan(value, source)
    if name.startswith("fpto"):
        value = within_range(f, value, source, target, name == "fptosi")
    value = f.arith(f"{name} {value} : {source} to {target}")
    f.keep(f.one_nan(value, target) if name == "bitcast" and target in FLOATS else value, target)


def casts(f):
    """Two in a row, which may fold into one or none."""
    first, second = f.rng.sample(TYPES, 2)
    cast(f, first, second)
    cast(f, second, f.rng.choice([first, f.rng.choice([ty for ty in TYPES if ty != second])]))


STEPS = [*2 * [total, division, floating, floating, comparison, casts], shift, extended, choice]
