"""The memref dialect."""

from .. import _views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


_views.populate(
    globals(), "memref", _views.standard("memref", explicit_results=["memref.generic_atomic_rmw"])
)
