"""Pipelines of passes, as in `mlir.passmanager`."""

from __future__ import annotations

from . import _native
from ._native import ExternalPass, PassDisplayMode, PassManager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Pass = Callable[[_native.Operation, ExternalPass], object]

__all__ = ["ExternalPass", "PassDisplayMode", "PassManager", "register_pass"]


def register_pass(name: str, *, op_name: str = "") -> Callable[[Pass], Pass]:
    """Lets pipelines name a function as a pass. With `op_name`, it runs only on such operations."""

    def register(function: Pass) -> Pass:
        _native.register_pass(function, name, function.__doc__ or "", op_name)
        return function

    return register
