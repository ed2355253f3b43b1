"""Contexts, types, attributes and operations, as in `mlir.ir`."""

from types import SimpleNamespace as _Namespace

from ._builders import AttrBuilder as AttrBuilder
from ._builders import register_attribute_builder as register_attribute_builder
from ._errors import MLIRError as MLIRError
from ._native import *  # noqa: F403
from ._native import AffineExpr, Context, DialectRegistry
from ._native import register_type_caster as register_type_caster

# Expressions are all of one class. These give only MLIR's constructors.
AffineConstantExpr = _Namespace(get=AffineExpr.get_constant)
AffineDimExpr = _Namespace(get=AffineExpr.get_dim)
AffineSymbolExpr = _Namespace(get=AffineExpr.get_symbol)


def get_dialect_registry() -> DialectRegistry:
    """The registry that each new `Context` starts from."""
    return Context._site.registry


def append_load_on_create_dialect(dialect: str) -> None:
    """Has each new `Context` load a dialect at once, and not when it is first needed."""
    Context._site.load_on_create_dialects.append(dialect)


def get_load_on_create_dialects() -> list[str]:
    return Context._site.load_on_create_dialects
