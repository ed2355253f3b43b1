from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import ClassVar, Self, final

from ._context import Context
from ._operations import (
    InsertionPoint,
    Module,
    Operation,
    Value,
    _OperationBase,
)

def register_pass(
    function: Callable[..., object], name: str, description: str, op_name: str
) -> None: ...

_Patterns = Sequence[tuple[str, Callable[..., object], str, int]]

def apply_greedily(
    operation: Module | _OperationBase | None,
    context: Context,
    patterns: _Patterns,
    config: object,
    visits_new_ops: bool,
    region_level: int,
) -> list[str] | None: ...
def apply_once(
    operation: Module | _OperationBase, context: Context, patterns: _Patterns
) -> None: ...

@final
class PatternRewriter:
    @property
    def ip(self) -> InsertionPoint: ...
    def replace_op(
        self,
        op: _OperationBase,
        new_op: _OperationBase | Iterable[Value] | None = None,
        *,
        values: Iterable[Value] | None = None,
    ) -> None: ...
    def erase_op(self, op: _OperationBase) -> None: ...

@final
class PassDisplayMode:
    LIST: ClassVar[PassDisplayMode]
    PIPELINE: ClassVar[PassDisplayMode]
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

@final
class ExternalPass:
    def signal_pass_failure(self) -> None: ...

@final
class PassManager:
    def __new__(cls, anchor_op: str = "any", context: Context | None = None) -> Self: ...
    @staticmethod
    def parse(pipeline: str, context: Context | None = None) -> PassManager: ...
    def add(
        self,
        pipeline: str | Callable[[Operation, ExternalPass], object],
        name: str | None = None,
        argument: str = "",
        description: str = "",
        op_name: str = "",
    ) -> None: ...
    def enable_verifier(self, enable: bool) -> None: ...
    def enable_ir_printing(
        self,
        print_before_all: bool = False,
        print_after_all: bool = True,
        print_module_scope: bool = False,
        print_after_change: bool = False,
        print_after_failure: bool = False,
        large_elements_limit: int | None = None,
        large_resource_limit: int | None = None,
        enable_debug_info: bool = False,
        print_generic_op_form: bool = False,
        tree_printing_dir_path: str | PathLike[str] | None = None,
    ) -> None: ...
    def enable_statistics(self, displayMode: PassDisplayMode = ...) -> None: ...
    def enable_timing(self) -> None: ...
    @property
    def _CAPIPtr(self) -> object: ...
    @staticmethod
    def _CAPICreate(capsule: object) -> PassManager: ...
    def run(self, operation: Module | _OperationBase) -> None: ...
