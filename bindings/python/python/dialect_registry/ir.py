"""Contexts, types, attributes and operations, as in `mlir.ir`."""

from . import _native
from ._builders import AttrBuilder as AttrBuilder
from ._builders import register_attribute_builder as register_attribute_builder
from ._errors import MLIRError as MLIRError
from ._native import *  # noqa: F403
from ._native import Context, DialectRegistry
from ._native import register_type_caster as register_type_caster

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import _GeneratorContextManager
del TYPE_CHECKING  # `import *` would take it.

_native.register_traceback_file_exclusion(__file__.removesuffix("ir.py"))


def loc_tracebacks(*, max_depth: int | None = None) -> "_GeneratorContextManager[None]":
    """In this block, what the thread builds without `loc=` is located by the Python call stack."""
    from ._tracebacks import enabled

    return enabled(max_depth)


def get_dialect_registry() -> DialectRegistry:
    """The registry that each new `Context` starts from."""
    return Context._site.registry


def append_load_on_create_dialect(dialect: str) -> None:
    """Has each new `Context` load a dialect at once, and not when it is first needed."""
    Context._site.load_on_create_dialects.append(dialect)


def get_load_on_create_dialects() -> list[str]:
    return Context._site.load_on_create_dialects
