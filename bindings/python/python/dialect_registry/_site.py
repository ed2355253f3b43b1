"""Site initializers: modules that set up every context that a package creates."""

from __future__ import annotations

import sys

from ._native import Context, DialectRegistry, load_dialect_folder

TYPE_CHECKING = False  # Importing `typing` would double the time that this package takes to import.
if TYPE_CHECKING:
    from collections.abc import Callable
    from os import PathLike
    from types import ModuleType

# Those in the folders of `append_dialect_folder`.
imported_namespaces: set[str] = set()


def append_dialect_folder(path: str | PathLike[str]) -> None:
    """Gives the dialects that `dialect-import` has put in a folder to each later `ir.Context()`.

    `from dialect_registry.dialects import name` then gives the classes of one of them.
    """
    imported_namespaces.update(load_dialect_folder(Context._site.registry, path))


def import_if_present(name: str) -> ModuleType | None:
    """The module, or `None` if there is no such module. An error inside it is raised."""
    try:
        __import__(name)
    except ModuleNotFoundError as error:
        if error.name is None or not f"{name}.".startswith(f"{error.name}."):
            raise
        return None
    return sys.modules[name]


class Site:
    """A registry and hooks, with a `Context` class that uses them and no others.

    From each package it runs `_register_everything` if there is one, and then `_site_initialize_0`,
    `_site_initialize_1` and so on until one is missing.
    """

    def __init__(self, *packages: str) -> None:
        self.registry = DialectRegistry()
        self.hooks: list[Callable[[Context], None]] = []
        self.load_on_create_dialects: list[str] = []
        self.Context: type[Context] = type("Context", (Context,), {"_site": self})
        for package in packages:
            self.initialize_from(package)

    def initialize_from(self, package: str) -> None:
        __import__(package)
        self._run(f"{package}._register_everything")
        index = 0
        while self._run(f"{package}._site_initialize_{index}"):
            index += 1

    def _run(self, name: str) -> bool:
        try:
            module = import_if_present(name)
            if module is None:
                return False
            if hasattr(module, "register_dialects"):
                module.register_dialects(self.registry)
        except Exception as error:
            raise ImportError(
                f"the site initializer {name} failed: {error!r}", name=name
            ) from error
        if getattr(module, "disable_multithreading", False):
            self.hooks.append(lambda context: context.enable_multithreading(False))
        if hasattr(module, "context_init_hook"):
            self.hooks.append(_named(name, module.context_init_hook))
        return True


def _named(name: str, hook: Callable[[Context], None]) -> Callable[[Context], None]:
    def run(context: Context) -> None:
        try:
            hook(context)
        except Exception as error:
            raise RuntimeError(
                f"context_init_hook of the site initializer {name} failed: {error!r}"
            ) from error

    return run
