"""The builtin dialect."""

from __future__ import annotations

from .. import _views, ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


class ModuleOp(_views.View):
    @property
    def body(self) -> ir.Block:
        return self.regions[0].blocks[0]

    def __init__(
        self,
        *,
        sym_name: str | None = None,
        sym_visibility: str | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        self._build(sym_name=sym_name, sym_visibility=sym_visibility, loc=loc, ip=ip)
        self.regions[0].blocks.append()


_views.populate(globals(), "builtin", _views.standard("builtin", ["builtin.module"]))
