"""The block of `ir.loc_tracebacks`. It is apart because `contextlib` is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._native import loc_tracebacks_frame_limit, swap_thread_tracebacks


@contextmanager
def enabled(max_depth: int | None) -> Iterator[None]:
    limit = loc_tracebacks_frame_limit() if max_depth is None else max_depth
    outer = swap_thread_tracebacks((True, limit))
    try:
        yield
    finally:
        swap_thread_tracebacks(outer)
