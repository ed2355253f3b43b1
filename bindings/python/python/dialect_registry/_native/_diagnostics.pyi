from typing import ClassVar, Self, final

from ._location import Location

@final
class DiagnosticSeverity:
    ERROR: ClassVar[DiagnosticSeverity]
    WARNING: ClassVar[DiagnosticSeverity]
    NOTE: ClassVar[DiagnosticSeverity]
    REMARK: ClassVar[DiagnosticSeverity]

@final
class Diagnostic:
    @property
    def severity(self) -> DiagnosticSeverity: ...
    @property
    def location(self) -> Location: ...
    @property
    def message(self) -> str: ...
    @property
    def notes(self) -> tuple[Diagnostic, ...]: ...

@final
class DiagnosticHandler:
    @property
    def attached(self) -> bool: ...
    @property
    def had_error(self) -> bool: ...
    def detach(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...
