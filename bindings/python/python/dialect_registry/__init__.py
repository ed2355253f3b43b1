"""MLIR-style contexts, dialects, IR and passes that any thread may use at any time.

`ir`, `passmanager` and `dialects` follow MLIR's modules of those names. `define` makes dialects and
extensions in Python.
"""

import os

from . import _native
from ._native import __version__
from ._site import Site, append_dialect_folder
from ._wrappers import append_dialect_search_prefix, register_dialect, register_operation

__all__ = [
    "Site",
    "__version__",
    "append_dialect_folder",
    "append_dialect_search_prefix",
    "register_dialect",
    "register_operation",
]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)

_native.Context._site = Site()
_native.Context._site.initialize_from(f"{__name__}._libs")
