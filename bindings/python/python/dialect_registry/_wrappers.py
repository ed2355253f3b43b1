"""The Python classes of dialects and operations, and the search for the modules that define them.

The native module asks here and remembers the answers until it is told to forget. Nothing here takes
a lock, so an import may use the bindings, and racing threads wait on Python's own import lock.
"""

from __future__ import annotations

from ._native import Attribute, Dialect, OpView, forget_classes
from ._site import import_if_present, imported_namespaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from ._imported import Origin

    DialectClass = TypeVar("DialectClass", bound=type[Dialect])
    ViewClass = TypeVar("ViewClass", bound=type[OpView])

_BUNDLED = ("arith", "builtin", "cf", "func", "memref", "scf")
_OURS = "dialect_registry.dialects"
search_prefixes = [_OURS]
_dialects: dict[str, type[Dialect]] = {}
_operations: dict[str, type[OpView]] = {}
# For each namespace without a module, how many prefixes there were to search.
_misses: dict[str, int] = {}


def append_dialect_search_prefix(module_name: str) -> None:
    """Has the classes of the dialect `x` looked for in the module `module_name.x` too."""
    search_prefixes.append(module_name)
    forget_classes()


def register_dialect(dialect_class: DialectClass) -> DialectClass:
    """Makes a class what `context.dialects` gives for its `DIALECT_NAMESPACE`."""
    if not issubclass(dialect_class, Dialect):
        raise TypeError(f"{dialect_class.__name__} must derive from Dialect")
    namespace = dialect_class.DIALECT_NAMESPACE
    if (
        namespace in _dialects
        or _dialects.setdefault(namespace, dialect_class) is not dialect_class
    ):
        raise RuntimeError(f"Dialect namespace '{namespace}' is already registered.")
    forget_classes()
    return dialect_class


def register_operation(
    dialect_class: type[Dialect], *, replace: bool = False
) -> Callable[[ViewClass], ViewClass]:
    """Makes a class the view of the operations called `OPERATION_NAME`, and an attribute of the dialect."""

    def register(view: ViewClass) -> ViewClass:
        if not issubclass(view, OpView):
            raise TypeError(f"{view.__name__} must derive from OpView")
        name = view.OPERATION_NAME
        if replace:
            _operations[name] = view
        elif name in _operations or _operations.setdefault(name, view) is not view:
            raise RuntimeError(f"Operation '{name}' is already registered.")
        setattr(dialect_class, view.__name__, view)
        forget_classes()
        return view

    return register


def import_wrappers(namespace: str) -> bool:
    """Imports the module of a dialect, and says whether there is one."""
    prefixes = search_prefixes.copy()
    count = len(prefixes)
    # A namespace may come from any text, which must not get private modules imported.
    if _misses.get(namespace) == count or not namespace.isidentifier() or namespace.startswith("_"):
        return False
    # The module of an imported dialect is not wanted: it has the classes of only one version.
    if namespace in imported_namespaces and namespace not in _BUNDLED:
        prefixes = [prefix for prefix in prefixes if prefix != _OURS]
    if any(import_if_present(f"{prefix}.{namespace}") for prefix in prefixes):
        return True
    _misses[namespace] = count
    return False


def dialect_class(namespace: str, origin: Origin | None) -> tuple[type[Dialect], bool]:
    """The class, and whether it has a constructor of its own. An imported dialect has an `origin`."""
    import_wrappers(namespace)
    found = _dialects.get(namespace, Dialect)
    if found is Dialect and origin:
        from ._imported import classes_of

        found = classes_of(namespace, origin).dialect
    return found, found.__init__ is not Dialect.__init__


def operation_class(name: str, origin: Origin | None) -> tuple[type[OpView], bool]:
    namespace = name.partition(".")[0]
    import_wrappers(namespace)
    found = _operations.get(name, OpView)
    if found is OpView and origin:
        from ._imported import classes_of

        found = classes_of(namespace, origin).views.get(name, OpView)
    return found, False


class AttributeName(str):
    """What iterating over `operation.attributes` gives.

    MLIR used to give a `NamedAttribute` and now gives the name. This serves as either.
    """

    name: str
    attr: Attribute

    def __new__(cls, name: str, attr: Attribute) -> AttributeName:
        self = super().__new__(cls, name)
        self.name, self.attr = name, attr
        return self


def not_found(namespace: str, known: list[str]) -> str:
    from difflib import get_close_matches

    near = get_close_matches(namespace, known, n=1, cutoff=0.75)
    return f"Dialect '{namespace}' not found" + (f" (did you mean '{near[0]}'?)" if near else "")
