"""The exception that carries diagnostics."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ._native import Diagnostic


class MLIRError(Exception):
    """A failure to parse, verify, transform or build, with the errors that explain it."""

    __module__ = "dialect_registry.ir"

    def __init__(self, message: str, error_diagnostics: Sequence[Diagnostic] = ()) -> None:
        self.message = message
        self.error_diagnostics = list(error_diagnostics)
        lines = [f"{message}:" if error_diagnostics else message]
        for error in error_diagnostics:
            lines.append(_line("error", error))
            lines.extend(_line(" note", note) for note in error.notes)
        super().__init__("\n".join(lines))

    def __reduce__(self) -> tuple[type[MLIRError], tuple[str]]:
        # Diagnostics belong to a context, so another process gets only their text.
        return type(self), (str(self),)


def _line(severity: str, diagnostic: Diagnostic) -> str:
    place = str(diagnostic.location).removeprefix("loc(").removesuffix(")")
    return f"{severity}: {place}: {diagnostic.message}".replace("\n", "\n  ")
