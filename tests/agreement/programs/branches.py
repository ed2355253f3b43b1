"""Blocks and the branches of `cf`."""

from .builder import commas, typed


def target(block, values, types):
    return f"{block}({typed(values, types)})" if values else block


def start_block(f, block, types):
    """Returns its arguments."""
    arguments = [f.name() for _ in types]
    listed = commas(f"{value}: {ty}" for value, ty in zip(arguments, types, strict=True))
    f.line(f"{block}({listed}):" if types else f"{block}:")
    return arguments


def condition(f):
    value = f.pick("i1", reuse=0.85)
    return f.arith(f"xori {value}, {f.constant('i1', 1)} : i1") if f.chance(0.2) else value


def branch(f):
    """Sides that meet again. Some are empty, skipped, or reached by several edges."""
    types, join = f.random_types(0, 2), f.name("^")
    sides = [f.name("^") for _ in range(f.rng.randint(1, 2))]
    edges = [*sides, *(target(join, f.picks(types), types) for _ in range(2)), sides[0]]
    if f.chance(0.6):
        f.line(f"cf.cond_br {condition(f)}, {commas(f.rng.sample(edges, 2))}")
    else:
        flag = f.below(4, "i8") if f.chance(0.6) else f.pick("i8")
        cases = ["default", *f.rng.sample([0, 1, 2, -1], f.rng.randint(0, 3))]
        listed = commas(f"{case}: {f.rng.choice(edges)}" for case in cases)
        f.line(f"cf.switch {flag} : i8, [{listed}]")
    for side in sides:
        start_block(f, side, [])
        with f.nested(quiet=f.chance(0.3)):
            f.steps(0, 2)
            passed = f.picks(types)
            f.clean_up()
            f.line(f"cf.br {target(join, passed, types)}")
    f.keep_most(start_block(f, join, types), types)


def loop(f):
    types, trips = ["i8", *f.random_types(0, 2)], f.rng.randint(1, 3)
    head, end = f.name("^"), f.name("^")
    f.line(f"cf.br {target(head, [f.constant('i8', 0), *f.picks(types[1:])], types)}")
    carried = start_block(f, head, types)
    with f.nested(runs=trips, quiet=f.chance(0.3)):
        f.keep_most(carried, types)
        f.steps(1, 2)
        counter = f.arith(f"addi {carried[0]}, {f.constant('i8', 1)} : i8")
        passed, is_done = [counter, *f.picks(types[1:])], f.compare("eq", counter, trips, "i8")
        f.clean_up()
        f.line(f"cf.cond_br {is_done}, {target(end, passed, types)}, {target(head, passed, types)}")
    f.keep_most(start_block(f, end, types), types)


def assertion(f):
    ty = "i32"
    f.line(f'cf.assert {f.compare("ult", f.below(4, ty), 4, ty)}, "cannot fail"')


STEPS = [*4 * [branch], *2 * [loop], assertion]
