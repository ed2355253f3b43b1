"""The views of the standard dialects. Each is imported when one of its operations is first reached.

The dialects that `append_dialect_folder` has added are here too.
"""

from __future__ import annotations

import sys

from .._native import Context
from .._site import imported_namespaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# Where MLIR calls the module something else than the dialect.
_NAMESPACES = {"async_dialect": "async", "openacc": "acc", "openmp": "omp"}


def _imported_module(name: str) -> ModuleType | None:
    namespace = _NAMESPACES.get(name, name)
    if namespace not in imported_namespaces:
        return None
    from .._imported import module_of

    return module_of(Context.bare(Context._site.registry).dialects[namespace])


def __getattr__(name: str) -> Any:
    if module := _imported_module(name):
        return module
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


class _Finder:
    """Lets an `import` statement find those modules, which have no file."""

    def find_spec(self, fullname: str, *_: object) -> ModuleSpec | None:
        package, _dot, name = fullname.rpartition(".")
        module = _imported_module(name) if package == __name__ else None
        if module is None:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(fullname, self, loader_state=module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> Any:
        return spec.loader_state

    def exec_module(self, module: ModuleType) -> None:
        pass


sys.meta_path.append(_Finder())
