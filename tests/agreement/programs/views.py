"""Buffers as the generator knows them, and the views that it takes of them.

It knows every size, so all accesses are in bounds. The program's types tell only some of them.
"""

from dataclasses import dataclass, replace
from math import prod

from .builder import commas

# The memory that a function did not allocate, any two buffers of which may overlap.
SHARED = frozenset(["shared"])


def spelled(number):
    return "?" if number is None else str(number)


def times(a, b):
    """Of two numbers in a type, where None is unknown."""
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def packed(shape, innermost=1):
    strides = [innermost] * len(shape)
    for dim in reversed(range(1, len(shape))):
        strides[dim - 1] = times(strides[dim], shape[dim])
    return tuple(strides)


@dataclass(frozen=True)
class Buffer:
    element: str
    sizes: tuple
    # The sizes as its type has them.
    shape: tuple
    # The strides and the offset as its type has them, or None for the identity.
    layout: tuple | None = None
    space: int = 0
    name: str = ""
    # The allocations that it may lie in.
    memory: frozenset = SHARED
    is_writable: bool = True

    @property
    def ty(self):
        parts = ["".join(f"{spelled(size)}x" for size in self.shape) + self.element]
        if self.layout:
            strides, offset = self.layout
            parts.append(f"strided<[{commas(map(spelled, strides))}], offset: {spelled(offset)}>")
        return f"memref<{commas(parts + [self.space] * (self.space != 0))}>"

    @property
    def strides_and_offset(self):
        return self.layout or (packed(self.shape), 0)

    @property
    def rank(self):
        return len(self.sizes)


def hide_some(rng, numbers, probability=0.4):
    return tuple(None if rng.random() < probability else number for number in numbers)


def mixed(f, numbers, shown):
    """A list such as `[%n, 4]`."""
    pairs = zip(numbers, shown, strict=True)
    return f"[{commas(f.number(number) if known is None else known for number, known in pairs)}]"


def derive(f, text, source, word="to", **changes):
    result = replace(source, **changes)
    return replace(result, name=f.result(f"memref.{text} : {source.ty} {word} {result.ty}"))


def cast_to(f, source, shape, layout):
    return derive(f, f"cast {source.name}", source, shape=shape, layout=layout)


def cast(f, source):
    """Forgets some of what the type says, and learns some sizes."""
    layout = None
    if source.rank > 0 and (source.layout or f.chance(0.5)):
        strides, offset = source.strides_and_offset
        layout = (hide_some(f.rng, strides), hide_some(f.rng, [offset])[0])
    return cast_to(f, source, hide_some(f.rng, source.sizes), layout or source.layout)


def subview(f, source, sizes=None):
    """With `sizes` it keeps every dimension."""
    may_drop = sizes is None
    sizes = sizes or [f.rng.choice([size, f.rng.randint(1, size)]) for size in source.sizes]
    starts, steps = [], []
    for size, whole in zip(sizes, source.sizes, strict=True):
        step = f.rng.choice([step for step in (1, 1, 2, 3) if (size - 1) * step < whole])
        start = f.rng.randrange(whole - (size - 1) * step)
        is_reversed = f.chance(0.1)
        starts.append(start + (size - 1) * step * is_reversed)
        steps.append(-step if is_reversed else step)
    shown = [hide_some(f.rng, numbers, 0.3) for numbers in (starts, sizes, steps)]
    lists = " ".join(mixed(f, *pair) for pair in zip((starts, sizes, steps), shown, strict=True))

    strides, offset = source.strides_and_offset
    for term in map(times, shown[0], strides):
        offset = None if None in (offset, term) else offset + term
    strides = list(map(times, shown[2], strides))
    # Dropping all ones or none leaves no doubt about which are dropped.
    drops = may_drop and f.chance(0.5)
    kept = [dim for dim in range(source.rank) if not (drops and shown[1][dim] == 1)]
    sizes, shape, strides = (tuple(row[dim] for dim in kept) for row in (sizes, shown[1], strides))
    text = f"subview {source.name}{lists}"
    return derive(f, text, source, sizes=sizes, shape=shape, layout=(strides, offset))


def transpose(f, source):
    if source.rank < 2:
        return source
    order, (strides, offset) = (
        f.rng.sample(range(source.rank), source.rank),
        source.strides_and_offset,
    )
    sizes, shape, strides = (
        tuple(row[dim] for dim in order) for row in (source.sizes, source.shape, strides)
    )
    before, after = (commas(f"d{dim}" for dim in dims) for dims in (sorted(order), order))
    text = f"transpose {source.name} ({before}) -> ({after})"
    return derive(f, text, source, sizes=sizes, shape=shape, layout=(strides, offset))


def factors(rng, size):
    first = rng.choice([factor for factor in range(1, size + 1) if size % factor == 0])
    return [first, size // first]


def expand(f, source):
    if not 0 < source.rank < 4:
        return source
    dim = f.rng.randrange(source.rank)
    parts = factors(f.rng, source.sizes[dim])
    shown = list(parts)
    if source.shape[dim] is None:
        shown[f.rng.randrange(2)] = None

    def spliced(row, middle):
        return (*row[:dim], *middle, *row[dim + 1 :])

    sizes, shape, layout = spliced(source.sizes, parts), spliced(source.shape, shown), None
    if source.layout and source.layout != ((1,), 0):
        strides, offset = source.layout
        layout = (spliced(strides, packed(shown, strides[dim])), offset)
    groups = [[d] if d < dim else [d, d + 1] if d == dim else [d + 1] for d in range(source.rank)]
    text = f"expand_shape {source.name} {groups} output_shape {mixed(f, sizes, shape)}"
    expanded = derive(f, text, source, "into", sizes=sizes, shape=shape, layout=layout)
    # Only what has just been split is known to have no gaps, whatever the layout.
    is_plain = layout is None or (None not in shown and 1 not in shown)
    if is_plain and f.chance(0.4):
        text = f"collapse_shape {expanded.name} {groups}"
        layout = source.layout if layout else None
        return derive(
            f, text, expanded, "into", sizes=source.sizes, shape=source.shape, layout=layout
        )
    return expanded


def collapse(f, source):
    if source.layout or source.rank < 2:
        return source
    dim = f.rng.randrange(source.rank - 1)
    sizes, shape = (
        (*row[:dim], times(*row[dim : dim + 2]), *row[dim + 2 :])
        for row in (source.sizes, source.shape)
    )
    groups = [[d] if d < dim else [d, d + 1] if d == dim else [d + 1] for d in range(len(sizes))]
    text = f"collapse_shape {source.name} {groups}"
    return derive(f, text, source, "into", sizes=sizes, shape=shape)


def reinterpret(f, source):
    """The tail of a buffer without gaps, in rows or in columns."""
    if source.layout:
        return source
    offset = f.rng.randrange(prod(source.sizes))
    sizes = factors(f.rng, prod(source.sizes) - offset)
    strides = f.rng.choice([(sizes[1], 1), (1, sizes[0])])
    rows = ([offset], sizes, strides)
    shown = [hide_some(f.rng, row) for row in rows]
    lists = [mixed(f, *pair) for pair in zip(rows, shown, strict=True)]
    text = "reinterpret_cast {} to offset: {}, sizes: {}, strides: {}".format(source.name, *lists)
    return derive(
        f, text, source, sizes=tuple(sizes), shape=shown[1], layout=(shown[2], shown[0][0])
    )


def from_metadata(f, source):
    """Takes a buffer apart and puts it together again."""
    rank, base = source.rank, replace(source, sizes=(), shape=(), layout=None)
    types = commas([base.ty, *["index"] * (1 + 2 * rank)])
    text = f"memref.extract_strided_metadata {source.name} : {source.ty} -> {types}"
    name, offset, *rest = f.results(2 + 2 * rank, text)
    f.keep_most(rest[:rank], ["index"] * rank)
    lists = f"offset: [{offset}], sizes: [{commas(rest[:rank])}], strides: [{commas(rest[rank:])}]"
    unknown = (None,) * rank
    text = f"reinterpret_cast {name} to {lists}"
    return derive(f, text, base, sizes=source.sizes, shape=unknown, layout=(unknown, None))


def other_space(f, source):
    return derive(f, f"memory_space_cast {source.name}", source, space=1 - source.space)


def promise(f, source):
    return replace(source, name=f.result(f"memref.assume_alignment {source.name}, 1 : {source.ty}"))


VIEWS = [*4 * [subview], *2 * [cast, transpose, expand, collapse, reinterpret]]
VIEWS += [from_metadata, other_space, promise]
