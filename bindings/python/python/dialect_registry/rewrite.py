"""Rewrite patterns in Python, and the drivers that apply them, as in `mlir.rewrite`."""

from __future__ import annotations

from enum import Enum

from . import _native as ir
from ._native import PatternRewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Pattern = Callable[[Any, PatternRewriter], bool | None]
    # The name of the operation, the function, its name and its benefit.
    Entry = tuple[str, Pattern, str, int]

__all__ = [
    "FrozenRewritePatternSet",
    "GreedyRewriteConfig",
    "GreedyRewriteStrictness",
    "GreedySimplifyRegionLevel",
    "PatternRewriter",
    "RewritePatternSet",
    "apply_patterns_and_fold_greedily",
    "walk_and_apply_patterns",
]


class RewritePatternSet:
    """Patterns for the operations of one context."""

    def __init__(self, context: ir.Context | None = None) -> None:
        context = context or ir.Context.current
        if context is None:
            raise RuntimeError(
                "A RewritePatternSet requires a Context; pass 'context=', or make it inside"
                " 'with context:'"
            )
        self._context = _checked("context", context, ir.Context)
        self._entries: list[Entry] = []

    def add(self, root: type[ir.OpView] | str, fn: Pattern, benefit: int = 1) -> None:
        """Adds `fn(op, rewriter)` for the operations of a class or a name.

        It returns `None` after a rewrite, or `True` if it does not match and has changed nothing.
        Patterns are tried by falling benefit, and then in the order in which they were added.
        """
        name = getattr(root, "OPERATION_NAME", None) if isinstance(root, type) else root
        if not isinstance(name, str):
            raise TypeError(f"the root must be the class or the name of an operation, not {root!r}")
        if not callable(fn):
            raise TypeError(f"expected a function, got {type(fn).__name__}")
        if not 0 <= _checked("benefit", benefit, int) < 2**31:
            raise ValueError(f"the benefit must be from 0 to 2**31 - 1, not {benefit}")
        self._entries.append((name, fn, getattr(fn, "__name__", type(fn).__name__), benefit))

    def freeze(self) -> FrozenRewritePatternSet:
        """The patterns that it has by now, for the drivers."""
        return FrozenRewritePatternSet(self._context, self._entries)


class FrozenRewritePatternSet:
    """What `RewritePatternSet.freeze` gives. Threads may share it."""

    def __init__(self, context: ir.Context, entries: Iterable[Entry]) -> None:
        self._context, self._entries = context, tuple(entries)


class GreedyRewriteStrictness(Enum):
    """Which operations the driver visits. All are new or existing, so the first two are alike."""

    ANY_OP = 0
    EXISTING_AND_NEW_OPS = 1
    EXISTING_OPS = 2


class GreedySimplifyRegionLevel(Enum):
    DISABLED = 0
    NORMAL = 1
    AGGRESSIVE = 2


class GreedyRewriteConfig:
    """The options of `apply_patterns_and_fold_greedily`. A `max_` of -1 stands for no bound."""

    max_iterations: int = 10
    max_num_rewrites: int = -1
    use_top_down_traversal: bool = False
    enable_folding: bool = True
    enable_constant_cse: bool = True
    strictness = GreedyRewriteStrictness.ANY_OP
    region_simplification_level = GreedySimplifyRegionLevel.AGGRESSIVE
    # After this many rewrites in one function the driver fails. `None` allows 2,000, and 100 more
    # for each operation.
    rewrite_limit: int | None = None

    def __setattr__(self, name: str, value: object) -> None:
        # A misspelt option would be ignored.
        default = getattr(GreedyRewriteConfig, name)
        if value is not default:
            _checked(name, value, int if default is None else type(default))
        if name == "rewrite_limit" and isinstance(value, int) and value < 0:
            raise ValueError("'rewrite_limit' cannot be negative; None stands for the usual bound")
        super().__setattr__(name, value)


def _checked(name: str, value: Any, wanted: type) -> Any:
    if not isinstance(value, wanted):
        raise TypeError(f"'{name}' must be of class {wanted.__name__}, not {type(value).__name__}")
    return value


def apply_patterns_and_fold_greedily(
    op: ir.Module | ir._OperationBase | None = None,
    set: FrozenRewritePatternSet | None = None,
    config: GreedyRewriteConfig | None = None,
    *,
    module: ir.Module | None = None,
) -> None:
    """Applies patterns and folds in the regions of `op`, and erases what is dead, until nothing changes."""
    patterns = _checked("set", set, FrozenRewritePatternSet)
    options = _checked("config", config or GreedyRewriteConfig(), GreedyRewriteConfig)
    unsettled = ir.apply_greedily(
        module if op is None else op,
        patterns._context,
        patterns._entries,
        options,
        options.strictness is not GreedyRewriteStrictness.EXISTING_OPS,
        options.region_simplification_level.value,
    )
    if unsettled is not None:
        cure = "raise max_iterations"
        if unsettled:
            names = ", ".join(map(repr, unsettled))
            cure += f", or make sure to return True where there is nothing to do in {names}"
        raise RuntimeError(
            f"pattern application failed to converge in {options.max_iterations} iterations; {cure}"
        )


def walk_and_apply_patterns(
    op: ir.Module | ir._OperationBase, set: FrozenRewritePatternSet
) -> None:
    """Applies at most one pattern to each operation in the regions of `op`, inner ones first."""
    patterns = _checked("set", set, FrozenRewritePatternSet)
    ir.apply_once(op, patterns._context, patterns._entries)
