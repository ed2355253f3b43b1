"""The views of the standard dialects. Each is imported when one of its operations is first reached.

The dialects that `append_dialect_folder` has added are here too.
"""

from __future__ import annotations

from .._native import Context
from .._site import imported_namespaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def __getattr__(name: str) -> Any:
    if name in imported_namespaces:
        from .._imported import module_of

        if module := module_of(Context.bare(Context._site.registry).dialects[name]):
            return module
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
