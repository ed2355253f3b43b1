from collections.abc import Callable
from typing import Self, final

from ._context import Context
from ._operations import (
    Module,
    Operation,
    _OperationBase,
)

def register_pass(
    function: Callable[..., object], name: str, description: str, op_name: str
) -> None: ...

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
        *,
        print_after_change: bool = False,
        print_after_failure: bool = False,
        enable_debug_info: bool = False,
        print_generic_op_form: bool = False,
    ) -> None: ...
    def run(self, operation: Module | _OperationBase) -> None: ...
