from collections.abc import Callable, Sequence
from os import PathLike

from .._views import Description
from ._attributes import (
    Attribute,
)
from ._context import Context, DialectRegistry
from ._operations import (
    Module,
    _OperationBase,
)

def describe(namespace: str) -> list[Description]: ...
def describe_definition(definition: object) -> list[Description]: ...
def describe_in(context: Context, namespace: str) -> list[Description]: ...
def case_attribute(
    operation: str, part: str, values: Sequence[int], context: Context | None
) -> Attribute: ...
def add_dialect(destination: Context | DialectRegistry, definition: object) -> None: ...
def add_lazy_dialect(
    destination: Context | DialectRegistry,
    namespace: str,
    depends_on: Sequence[str],
    identity: object,
    initialize: Callable[[], object],
) -> None: ...
def add_extension(
    destination: Context | DialectRegistry,
    requires: Sequence[str],
    identity: object,
    apply: Callable[[], object],
) -> None: ...
def load_dialect_folder(
    destination: Context | DialectRegistry, path: str | PathLike[str]
) -> list[str]: ...
def load_irdl(
    destination: Context | DialectRegistry,
    source: str | bytes | Module | _OperationBase,
    *,
    source_name: str = "-",
    skip_predicates: bool = False,
) -> list[str]: ...
def load_plugin(destination: Context | DialectRegistry, path: str | PathLike[str]) -> list[str]: ...
