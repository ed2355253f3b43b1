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


# Rust writes the hooks of these two by hand, so it has no description of them.
_MODULE: list[_views.PartTuple] = [
    ("attribute", "sym_name", _views.OPTIONAL, "SymbolNameAttr", ()),
    ("attribute", "sym_visibility", _views.OPTIONAL, "StrAttr", ()),
    ("region", "bodyRegion", _views.SINGLE, "", ()),
]
_CAST: list[_views.PartTuple] = [
    ("operand", "inputs", _views.VARIADIC, "", ()),
    ("result", "outputs", _views.VARIADIC, "", ()),
]
_views.populate(
    globals(),
    "builtin",
    [
        ("builtin.module", "ModuleOp", _MODULE, False, (False, False)),
        (
            "builtin.unrealized_conversion_cast",
            "UnrealizedConversionCastOp",
            _CAST,
            False,
            (False, False),
        ),
    ],
)
