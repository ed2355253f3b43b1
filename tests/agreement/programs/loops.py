"""The loops and conditionals of `scf`."""

from contextlib import contextmanager

from . import chains, scalars
from .branches import condition
from .builder import INTEGERS, commas, typed

MOST_TRIPS = 4


def arrow(types):
    return f" -> ({commas(types)})" if types else ""


def bindings(names, values):
    return commas(f"{name} = {value}" for name, value in zip(names, values, strict=True))


@contextmanager
def region(f, runs=1):
    """The scope of a region that has one block."""
    with f.nested(runs=runs, quiet=f.chance(0.5), ban=["cf"]):
        yield


def finish(f, values, types, closing="}"):
    f.clean_up()
    f.line(f"scf.yield {typed(values, types)}")
    f.line(closing)


def arm(f, types, closing="}"):
    with region(f):
        f.steps(0, 2)
        finish(f, f.picks(types), types, closing)


def conditional(f):
    """Two in a row may share their condition, and so merge."""
    flag = condition(f)
    for _ in range(f.rng.choice([1, 1, 2])):
        types = f.random_types(0, 3)
        f.offer([flag], ["i1"])
        results = f.results(len(types), f"scf.if {flag}{arrow(types)} {{")
        if types or f.chance(0.5):
            arm(f, types, "} else {")
        arm(f, types)
        f.keep_most(results, types)


def switch(f):
    # MLIR 22 compares only 32 bits of the index, so it stays small.
    types, index = f.random_types(0, 2), f.below(5)
    listed = f" -> {commas(types)}" if types else ""
    results = f.results(len(types), f"scf.index_switch {index}{listed}")
    for case in [*(f"case {n}" for n in f.rng.sample(range(5), f.rng.randint(0, 3))), "default"]:
        f.line(f"{case} {{")
        arm(f, types)
    f.keep_most(results, types)


def execute_region(f):
    types = f.random_types(0, 2)
    results = f.results(len(types), f"scf.execute_region{arrow(types)} {{")
    with f.nested(lift=["cf"]):
        f.steps(1, 3)
        finish(f, f.picks(types), types)
    f.keep_most(results, types)


def bounds(f, ty, least=-3):
    """A lower bound, an upper bound and a step, which often give no trip or one."""
    lower, step = f.rng.choice([0, f.rng.randint(least, 5)]), f.rng.choice([1, 1, 2, 3])
    trips = f.rng.choice([0, 1, 1, 2, 3, MOST_TRIPS])
    upper = max(lower + trips * step - f.rng.randrange(step), least)
    return [f.number(number, ty) for number in (lower, upper, step)]


def invariant_code(f):
    """Comes before the loop's own values are offered, so it uses none of them."""
    for _ in range(f.rng.randint(0, 2)):
        f.rng.choice(scalars.STEPS + chains.STEPS)(f)


def for_loop(f):
    ty, types = f.rng.choice(["index", "index", "i8", "i32", "i64"]), f.random_types(0, 3)
    is_unsigned = f.chance(0.15)
    lower, upper, step = bounds(f, ty, least=0 if is_unsigned else -3)
    if f.chance(0.15):
        # A trip count that only the run tells, or one that a pattern must work out.
        span = f.below(MOST_TRIPS + 1, ty)
        upper = f.arith(f"addi {lower}, {span} : {ty}")
    counter, carried = f.name(), [f.name() for _ in types]
    head = f"scf.for{' unsigned' * is_unsigned} {counter} = {lower} to {upper} step {step}"
    if types:
        head += f" iter_args({bindings(carried, f.picks(types))}){arrow(types)}"
    results = f.results(len(types), f"{head}{f' : {ty}' * (ty != 'index')} {{")
    with region(f, MOST_TRIPS):
        invariant_code(f)
        f.offer([counter, *carried], [ty, *types])
        f.steps(0, 3)
        finish(f, f.picks(types), types)
    f.keep_most(results, types)


def guarded_division(f):
    """An invariant division that only a condition, or the trip count, keeps from trapping."""
    start, divisor, ty, unsafe = scalars.risky_division(f)
    zero, one, upper = f.constant("index", 0), f.constant("index", 1), f.number(2)
    by_trips = f.chance(0.5)
    if by_trips:
        upper = f.select(unsafe, zero, upper, "index")
    total = f.name()
    head = f"scf.for {f.name()} = {zero} to {upper} step {one} iter_args({total} = {f.pick(ty)})"
    result = f.result(f"{head} -> ({ty}) {{")
    if by_trips:
        quotient = f.arith(f"{start}, {divisor} : {ty}")
    else:
        quotient = f.result(f"scf.if {unsafe} -> ({ty}) {{")
        f.line(f"scf.yield {divisor} : {ty} }} else {{")
        f.line(f"scf.yield {f.arith(f'{start}, {divisor} : {ty}')} : {ty} }}")
    f.line(f"scf.yield {f.arith(f'addi {total}, {quotient} : {ty}')} : {ty} }}")
    f.keep(result, ty)


def while_loop(f):
    """The first value of each region counts the trips. The others differ between the two."""
    inputs, outputs = ["i32", *f.random_types(0, 2)], ["i32", *f.random_types(0, 2), "i1"]
    if f.chance(0.5):
        outputs[1:-1] = f.rng.sample(inputs[1:], len(inputs) - 1)
    before, after = [f.name() for _ in inputs], [f.name() for _ in outputs]
    limit = f.number(f.rng.randint(0, MOST_TRIPS), "i32")
    first = bindings(before, [f.constant("i32", 0), *f.picks(inputs[1:])])
    signature = f"({commas(inputs)}) -> ({commas(outputs)})"
    results = f.results(len(outputs), f"scf.while ({first}) : {signature} {{")
    with region(f, MOST_TRIPS + 1):
        invariant_code(f)
        f.offer(before, inputs)
        f.steps(0, 1)
        predicate = f.rng.choice(["slt", "ult", "ne"])
        goes_on = f.arith(f"cmpi {predicate}, {before[0]}, {limit} : i32")
        passed = [before[0], *f.picks(outputs[1:-1]), f.rng.choice([goes_on, f.pick("i1")])]
        f.clean_up()
        f.line(f"scf.condition({goes_on}) {typed(passed, outputs)}")
    arguments = commas(f"{name}: {ty}" for name, ty in zip(after, outputs, strict=True))
    f.line(f"}} do {{ ^bb0({arguments}):")
    with region(f, MOST_TRIPS):
        invariant_code(f)
        f.offer(after, outputs)
        if f.chance(0.3):
            again = f.rng.choice(scalars.INTEGER_PREDICATES)
            f.keep(f.arith(f"cmpi {again}, {after[0]}, {limit} : i32"), "i1")
        f.steps(0, 2)
        counter = f.arith(f"addi {after[0]}, {f.constant('i32', 1)} : i32")
        finish(f, [counter, *f.picks(inputs[1:])], inputs)
    f.keep_most(results, outputs)


def parallel(f):
    """Its trips have no order, so they neither print nor write, and its reductions commute."""
    rank, types = f.rng.randint(1, 2), f.rng.choices(INTEGERS, k=f.rng.randint(1, 2))
    counters = [f.name() for _ in range(rank)]
    lower, upper, step = map(commas, zip(*(bounds(f, "index") for _ in counters), strict=True))
    head = f"({commas(counters)}) = ({lower}) to ({upper}) step ({step})"
    head += f" init ({commas(f.picks(types))})"
    results = f.results(len(types), f"scf.parallel {head}{arrow(types)} {{")
    with f.nested(runs=MOST_TRIPS**rank, quiet=True, ban=["cf", "memref", "call"]):
        invariant_code(f)
        f.offer(counters, ["index"] * rank)
        f.steps(0, 2)
        parts = []
        for ty in types:
            counter = f.arith(f"index_cast {f.rng.choice(counters)} : index to {ty}")
            parts.append(f.arith(f"addi {counter}, {f.pick(ty, reuse=1)} : {ty}"))
        f.line(f"scf.reduce({typed(parts, types)})")
        for position, ty in enumerate(types):
            a, b = f.name(), f.name()
            f.line(f"{',' * (position > 0)} {{ ^bb0({a}: {ty}, {b}: {ty}):")
            name = f.rng.choice(["addi", "addi", "muli", "xori", "maxsi", "minui"])
            f.line(f"scf.reduce.return {f.arith(f'{name} {a}, {b} : {ty}')} : {ty} }}")
        f.line("}")
    f.keep_most(results, types)


STEPS = [*3 * [conditional, for_loop], *2 * [while_loop]]
STEPS += [switch, execute_region, guarded_division, parallel]
