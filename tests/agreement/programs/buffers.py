"""Making, filling, reading, writing and copying buffers. Each is filled before it is offered."""

from dataclasses import replace
from itertools import product
from math import prod

from . import views
from .builder import FLOATS, TYPES, commas, literal, random_bits
from .views import Buffer

# No element takes more, or needs more alignment.
ELEMENT_BYTES = 16
ATOMIC_INTEGERS = ["i8", "i16", "i32", "i64"]
INTEGER_UPDATES = ["addi", "andi", "assign", "maxs", "maxu", "mins", "minu", "ori", "xori"]


def random_buffer(rng):
    """One that is still to be made."""
    sizes = tuple(rng.randint(1, 4) for _ in range(rng.choice([0, 1, 1, 2, 2, 2, 3])))
    return Buffer(rng.choice(TYPES + ATOMIC_INTEGERS), sizes, views.hide_some(rng, sizes))


def dense(rng, element, sizes):
    if not sizes:
        bits = random_bits(rng, element)
        return ["false", "true"][bits % 2] if element == "i1" else literal(element, bits)
    return f"[{commas(dense(rng, element, sizes[1:]) for _ in range(sizes[0]))}]"


def new_global(f, like, is_writable):
    """Adds a global to the program. Its name is the symbol."""
    name = f.name("@")
    memory = views.SHARED if is_writable else frozenset([name])
    buffer = Buffer(like.element, like.sizes, like.sizes, None, 0, name, memory, is_writable)
    value = dense(f.rng, like.element, like.sizes if f.chance(0.8) else ())
    f.program.globals.append((buffer, f"dense<{value}>"))
    return buffer


def get_global(f, buffer):
    return replace(buffer, name=f.result(f"memref.get_global {buffer.name} : {buffer.ty}"))


def copy(f, source, target):
    f.line(f"memref.copy {source.name}, {target.name} : {source.ty} to {target.ty}")


def subscript(buffer, indices):
    return f"{buffer.name}[{commas(indices)}] : {buffer.ty}"


def fill(f, buffer):
    if prod(buffer.sizes) <= 3:
        for position in product(*map(range, buffer.sizes)):
            indices = [f.constant("index", index) for index in position]
            f.line(f"memref.store {f.pick(buffer.element)}, {subscript(buffer, indices)}")
    elif f.allows("scf") and f.chance(0.4):
        counters, first = [f.name() for _ in buffer.sizes], f.pick(buffer.element)
        upper = commas(dim(f, buffer, f.constant("index", d)) for d in range(buffer.rank))
        zeros, ones = (commas([f.constant("index", n)] * buffer.rank) for n in (0, 1))
        heads = [f"forall ({commas(counters)}) in ({upper})"]
        heads += [f"parallel ({commas(counters)}) = ({zeros}) to ({upper}) step ({ones})"]
        f.line(f"scf.{f.rng.choice(heads)} {{")
        is_diagonal = f.arith(f"cmpi eq, {counters[0]}, {counters[-1]} : index")
        value = f.select(is_diagonal, first, f.pick(buffer.element), buffer.element)
        f.line(f"memref.store {value}, {subscript(buffer, counters)} }}")
    else:
        copy(f, get_global(f, new_global(f, buffer, is_writable=False)), buffer)


def dynamic_sizes(f, buffer):
    pairs = zip(buffer.sizes, buffer.shape, strict=True)
    return commas(f.number(size) for size, shown in pairs if shown is None)


def allocate(f, like, kind, alignment=None):
    """A buffer with the shape of `like` and no layout, which is not filled yet."""
    buffer = replace(like, layout=None, space=0, is_writable=True)
    attribute = f" {{alignment = {alignment}}}" if alignment else ""
    name = f.result(f"memref.{kind}({dynamic_sizes(f, buffer)}){attribute} : {buffer.ty}")
    return replace(buffer, name=name, memory=frozenset([name]))


def free_later(f, buffer):
    f.scope.cleanup.append(f"memref.dealloc {buffer.name} : {buffer.ty}")


def make(f, like):
    """A filled buffer with the shape of `like` and no layout, which lasts as long as the scope."""
    kind, alignment = f.rng.choice(["alloc", "alloca"]), f.rng.choice([None, None, 16, 64, 256])
    if f.chance(0.8):
        owner = buffer = allocate(f, like, kind, alignment)
    else:
        shift = ELEMENT_BYTES * f.rng.randint(0, 2)
        length = (shift + ELEMENT_BYTES * prod(like.sizes),)
        raw = Buffer("i8", length, views.hide_some(f.rng, length))
        owner = allocate(f, raw, kind, alignment or ELEMENT_BYTES)
        text = f"view {owner.name}[{f.number(shift)}][{dynamic_sizes(f, like)}]"
        changes = {"element": like.element, "sizes": like.sizes, "shape": like.shape}
        buffer = views.derive(f, text, owner, **changes)
    if kind == "alloc":
        free_later(f, owner)
    if alignment and f.chance(0.5):
        text = f"memref.extract_aligned_pointer_as_index {owner.name} : {owner.ty} -> index"
        rest = f.arith(f"remui {f.result(text)}, {f.constant('index', alignment)} : index")
        f.keep(rest, "index")
    fill(f, buffer)
    return buffer


def matching(f, like):
    """A writable buffer with the type of `like`, which has no layout or a dynamic one."""
    fits = [
        buffer
        for buffer in f.scope.buffers
        if (buffer.element, buffer.sizes, buffer.space) == (like.element, like.sizes, 0)
        and buffer.is_writable
        and (like.layout or not buffer.layout)
    ]
    if fits and f.chance(0.6):
        buffer = f.rng.choice(fits)
    elif like.layout:
        sizes = tuple(size + f.rng.randint(0, 2) for size in like.sizes)
        whole = offer(f, make(f, Buffer(like.element, sizes, views.hide_some(f.rng, sizes))))
        buffer = views.subview(f, whole, like.sizes) if sizes else whole
    else:
        buffer = offer(f, make(f, like))
    return buffer if buffer.ty == like.ty else views.cast_to(f, buffer, like.shape, like.layout)


def with_any_layout(buffer):
    return replace(buffer, layout=((None,) * buffer.rank, None), space=0)


def offer(f, buffer):
    f.scope.buffers.append(buffer)
    return buffer


def some(f, wanted=lambda _: True):
    """A buffer in scope, or else a new one, which need not be as wanted."""
    fits = list(filter(wanted, f.scope.buffers))[-4:]
    return f.rng.choice(fits) if fits else offer(f, make(f, random_buffer(f.rng)))


def some_element(f, buffer):
    return subscript(buffer, [f.below(size) for size in buffer.sizes])


def show(f, buffer):
    """Keeps every element if there are few or a loop can do it, and otherwise some."""
    if f.allows("scf") and f.scope.prints and buffer.rank and f.chance(0.5):
        zero, one, counters = f.constant("index", 0), f.constant("index", 1), []
        with f.nested(runs=prod(buffer.sizes)):
            for size in buffer.sizes:
                counters.append(f.name())
                f.line(f"scf.for {counters[-1]} = {zero} to {f.number(size)} step {one} {{")
            f.keep(f.result(f"memref.load {subscript(buffer, counters)}"), buffer.element)
            f.line("}" * buffer.rank)
        return
    positions = list(product(*map(range, buffer.sizes)))
    for position in f.rng.sample(positions, min(len(positions), 2)):
        indices = [f.constant("index", index) for index in position]
        f.keep(f.result(f"memref.load {subscript(buffer, indices)}"), buffer.element)


def dim(f, buffer, index):
    return f.result(f"memref.dim {buffer.name}, {index} : {buffer.ty}")


def new_buffer(f):
    offer(f, make(f, random_buffer(f.rng)))


def global_buffer(f):
    """Functions share these, so a call may change what its caller has read."""
    shared = [buffer for buffer, _ in f.program.globals if buffer.is_writable]
    if not shared or f.chance(0.3):
        shared = [new_global(f, random_buffer(f.rng), is_writable=f.chance(0.7))]
    show(f, offer(f, get_global(f, f.rng.choice(shared))))


def view(f):
    buffer = some(f)
    for _ in range(f.rng.randint(1, 3)):
        buffer = f.rng.choice(views.VIEWS)(f, buffer)
    show(f, offer(f, buffer))


def load(f):
    buffer = some(f)
    f.keep(f.result(f"memref.load {some_element(f, buffer)}"), buffer.element)


def store(f):
    """Between two equal loads, which may not merge if the buffers overlap."""
    buffer = some(f, lambda buffer: buffer.is_writable)
    seen = some(f, lambda other: other.memory & buffer.memory)
    place = some_element(f, seen)
    f.keep(f.result(f"memref.load {place}"), seen.element)
    written = place if seen is buffer else some_element(f, buffer)
    f.line(f"memref.store {f.pick(buffer.element)}, {written}")
    f.keep(f.result(f"memref.load {place}"), seen.element)


def query(f):
    buffer = some(f)
    rank = f"memref.rank {buffer.name} : {buffer.ty}"
    f.keep(dim(f, buffer, f.below(buffer.rank)) if buffer.rank else f.result(rank), "index")


def transfer(f):
    # MLIR 22 copies between layouts only in memory space 0.
    source = some(f, lambda buffer: buffer.space == 0)
    target = matching(f, with_any_layout(source) if f.chance(0.7) else replace(source, layout=None))
    if source.memory & target.memory:
        target = make(f, source)
    if source.is_writable and f.chance(0.4):
        source, target = target, source
    copy(f, source, target)
    show(f, offer(f, target))


def atomic(f):
    elements = [*ATOMIC_INTEGERS, "f32", "f64"]
    buffer = some(f, lambda buffer: buffer.is_writable and buffer.element in elements)
    ty = buffer.element
    if ty not in elements:
        return
    value, (place, _) = f.pick(ty), some_element(f, buffer).split(" : ", 1)
    kind = f.rng.choice(["addf", "assign"] if ty in FLOATS else INTEGER_UPDATES)
    if ty in FLOATS or f.chance(0.7):
        old = f.result(f"memref.atomic_rmw {kind} {value}, {place} : ({ty}, {buffer.ty}) -> {ty}")
    else:
        current = f.name()
        old = f.result(f"memref.generic_atomic_rmw {place} : {buffer.ty} {{ ^bb0({current}: {ty}):")
        f.line(f"memref.atomic_yield {f.arith(f'subi {value}, {current} : {ty}')} : {ty} }}")
    f.keep(old, ty)
    f.keep(f.result(f"memref.load {place} : {buffer.ty}"), ty)


def reallocate(f):
    # MLIR 22 lowers it through `scf`.
    if "scf" in f.scope.banned:
        return
    element, (before, after) = f.rng.choice(TYPES), f.rng.choices(range(1, 6), k=2)
    old = allocate(f, Buffer(element, (before,), views.hide_some(f.rng, [before])), "alloc")
    fill(f, old)
    # MLIR 22 cannot lower one that shrinks to a static size.
    shape = (None,) if after < before else views.hide_some(f.rng, [after])
    new = replace(old, sizes=(after,), shape=shape)
    size = f"({dynamic_sizes(f, new)})" if None in new.shape else ""
    new = views.derive(f, f"realloc {old.name}{size}", old, sizes=new.sizes, shape=new.shape)
    free_later(f, new)
    kept = [f.below(min(before, after))]
    f.keep(f.result(f"memref.load {subscript(new, kept)}"), element)


def either(f):
    """One of two buffers, through `select`, a block argument or the results of `scf`."""
    like = with_any_layout(some(f))
    (a, b), flag, ty = (matching(f, like) for _ in range(2)), f.pick("i1", reuse=0.9), like.ty
    way = f.rng.choice(["select", *filter(f.allows, ["cf", "scf"])])
    if way == "select":
        name = f.select(flag, a.name, b.name, ty)
    elif way == "cf":
        join, name = f.name("^"), f.name()
        f.line(f"cf.cond_br {flag}, {join}({a.name} : {ty}), {join}({b.name} : {ty})")
        f.line(f"{join}({name}: {ty}):")
    else:
        zero, one, first, second = (
            f.constant("index", 0),
            f.constant("index", 1),
            f.name(),
            f.name(),
        )
        head = f"scf.for {f.name()} = {zero} to {f.below(4)} step {one}"
        head += f" iter_args({first} = {a.name}, {second} = {b.name}) -> ({ty}, {ty})"
        name, _ = f.results(2, f"{head} {{ scf.yield {second}, {first} : {ty}, {ty} }}")
    show(f, offer(f, replace(a, name=name, memory=a.memory | b.memory)))


def stack_scope(f):
    """Its region keeps one block, so nothing in it may become branches."""
    # MLIR 22 cannot lower one that gives an index.
    ty = f.rng.choice([ty for ty in TYPES if ty != "index"])
    result = f.result(f"memref.alloca_scope -> ({ty}) {{")
    with f.nested(ban=["cf", "scf", "call"]):
        new_buffer(f)
        f.steps(1, 3)
        value = f.pick(ty, reuse=1)
        f.clean_up()
        f.line(f"memref.alloca_scope.return {value} : {ty} }}")
    f.keep(result, ty)


STEPS = [*5 * [view], *3 * [store], *2 * [load, transfer, global_buffer]]
STEPS += [new_buffer, query, atomic, reallocate, either, stack_scope]
