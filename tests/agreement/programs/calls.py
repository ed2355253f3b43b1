"""Functions, and the calls between them."""

from dataclasses import dataclass, field, replace

from . import buffers, loops
from .branches import condition, start_block
from .builder import TYPES, Builder, commas, typed

# How many lines one call site may run, over all its trips.
MOST_WORK = 6000
MOST_RECURSION = 3


@dataclass
class Function:
    """Its parameters are its scalars and then its buffers, and so are its results."""

    name: str
    inputs: list
    outputs: list
    buffer_inputs: list = field(default_factory=list)
    # A new buffer, which the caller frees.
    buffer_outputs: list = field(default_factory=list)
    is_public: bool = False
    # If so, its first parameter says how deep it goes.
    is_recursive: bool = False
    attributes: list = field(default_factory=list)
    parameters: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    cost: int = 0

    @property
    def input_types(self):
        return self.inputs + [buffer.ty for buffer in self.buffer_inputs]

    @property
    def output_types(self):
        return self.outputs + [buffer.ty for buffer in self.buffer_outputs]

    @property
    def ty(self):
        return f"({commas(self.input_types)}) -> ({commas(self.output_types)})"

    def declaration(self, attributes):
        return f"func.func private {self.name}{self.ty} attributes {{{commas(attributes)}}}"

    def definition(self, is_public, attributes):
        pairs = zip(self.parameters, self.input_types, strict=True)
        head = f"{self.name}({commas(f'{name}: {ty}' for name, ty in pairs)})"
        head += f" -> ({commas(self.output_types)}) attributes {{{commas(attributes)}}}"
        return "\n".join([f"func.func {'private ' * (not is_public)}{head} {{", *self.lines, "}"])


def call(f, callee, depth=None):
    """Returns the scalar results."""
    passed = [buffers.matching(f, like) for like in callee.buffer_inputs]
    arguments = [f.pick(ty) for ty in callee.inputs] + [buffer.name for buffer in passed]
    if callee.is_recursive:
        arguments[0] = depth or f.below(MOST_RECURSION + 1, "i8")
    text = f"call {callee.name}"
    if f.chance(0.15):
        text = f"call_indirect {f.result(f'func.constant {callee.name} : {callee.ty}')}"
    results = f.results(len(callee.output_types), f"func.{text}({commas(arguments)}) : {callee.ty}")
    f.cost += callee.cost * f.scope.runs
    count = len(callee.outputs)
    for like, name in zip(callee.buffer_outputs, results[count:], strict=True):
        passed.append(buffers.offer(f, replace(like, name=name, memory=frozenset([name]))))
        buffers.free_later(f, passed[-1])
    for buffer in passed:
        buffers.show(f, buffer)
    return results[:count]


def call_helper(f):
    affordable = [it for it in f.program.helpers if it.cost * f.scope.runs <= MOST_WORK]
    if affordable:
        callee = f.rng.choice(affordable)
        f.keep_most(call(f, callee), callee.outputs)


def begin(program, function):
    f = Builder(program)
    function.parameters, function.lines = [f.name() for _ in function.input_types], f.lines
    count = len(function.inputs)
    f.offer(function.parameters[:count], function.inputs)
    for like, name in zip(function.buffer_inputs, function.parameters[count:], strict=True):
        buffers.offer(f, replace(like, name=name))
    return f


def leave(f, function):
    values = f.picks(function.outputs)
    for like in function.buffer_outputs:
        buffer = buffers.allocate(f, like, "alloc")
        buffers.fill(f, buffer)
        values.append(buffer.name)
    f.clean_up()
    f.line(f"return {typed(values, function.output_types)}")
    function.cost = f.cost


def leave_early(f, function, flag):
    exit_block, rest = f.name("^"), f.name("^")
    f.line(f"cf.cond_br {flag}, {exit_block}, {rest}")
    start_block(f, exit_block, [])
    with f.nested():
        f.steps(0, 1)
        leave(f, function)
    start_block(f, rest, [])


def signature(program):
    f = Builder(program)
    function = Function(f.name("@"), f.random_types(0, 4), f.random_types(0, 3))
    function.is_public, function.attributes = f.chance(0.15), ["no_inline"] * f.chance(0.1)
    if f.allows("memref") and f.chance(0.5):
        for like in (buffers.random_buffer(f.rng) for _ in range(f.rng.randint(0, 2))):
            function.buffer_inputs.append(buffers.with_any_layout(like) if f.chance(0.6) else like)
        function.buffer_outputs = [buffers.random_buffer(f.rng)] * f.chance(0.4)
    return function


def helper(program):
    function = signature(program)
    f = begin(program, function)
    f.scope.prints = f.chance(0.5)
    f.steps(0, 3)
    if f.allows("cf") and f.chance(0.4):
        leave_early(f, function, condition(f))
    f.steps(0, 3)
    leave(f, function)
    return function


def recursive_helpers(program):
    """One that calls itself, or two that call each other."""
    ring = [signature(program) for _ in range(program.rng.randint(1, 2))]
    for function in ring:
        function.inputs, function.is_recursive = ["i8", *function.inputs], True
    for function, callee in zip(ring, ring[::-1], strict=True):
        f, depth = begin(program, function), function.parameters[0]
        f.steps(0, 2)
        less = f.arith(f"subi {depth}, {f.constant('i8', 1)} : i8")
        is_deepest, types = f.compare("eq", depth, 0, "i8"), callee.outputs
        if f.allows("cf") and not (f.allows("scf") and f.chance(0.5)):
            leave_early(f, function, is_deepest)
            results = call(f, callee, less)
        else:
            results = f.results(len(types), f"scf.if {is_deepest}{loops.arrow(types)} {{")
            loops.arm(f, types, "} else {")
            with loops.region(f):
                loops.finish(f, call(f, callee, less), types)
        f.keep_most(results, types)
        f.steps(0, 2)
        leave(f, function)
    cost = (MOST_RECURSION + 1) * max(function.cost for function in ring)
    for function in ring:
        function.cost = cost
    return ring


def entry(program, index, steps):
    """A long function with a parameter of each type. It is public, so no pass knows them."""
    function = Function(f'@"f \\22{index}\\0A"', list(TYPES), ["i16", "f64"], is_public=True)
    function.attributes = ["no_inline"] * (index > 0)
    f = begin(program, function)
    f.steps(steps, steps)
    leave(f, function)
    return function


def main(program, entries):
    function = Function("@main", [], ["i32"], is_public=True)
    f = begin(program, function)
    for callee in entries * 2:
        f.keep_most(call(f, callee), callee.outputs)
    f.line(f"return {f.constant('i32', 0)} : i32")
    return function
