"""The cf dialect."""

from .. import _views

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


_views.populate(globals(), "cf", _views.standard("cf"))
