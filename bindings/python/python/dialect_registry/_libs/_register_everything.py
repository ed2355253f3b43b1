"""The optional first initializer, which makes the standard dialects available."""

from .._native import DialectRegistry


def register_dialects(registry: DialectRegistry) -> None:
    registry.add_standard_dialects()
