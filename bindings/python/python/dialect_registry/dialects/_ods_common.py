"""What MLIR's dialect modules import, hand-written or from `mlir-tblgen`, under the same names."""

from types import SimpleNamespace
from typing import Any

from .. import _wrappers, ir
from .._views import context_of as get_default_loc_context
from .._views import equally_sized_accessor, segmented_accessor
from .._views import results_of as get_op_result_or_op_results
from .._views import values_of as get_op_results_or_values

__all__ = [
    "_cext",
    "equally_sized_accessor",
    "get_default_loc_context",
    "get_op_result_or_op_results",
    "get_op_result_or_value",
    "get_op_results_or_values",
    "segmented_accessor",
]

_cext = SimpleNamespace(
    ir=ir,
    globals=SimpleNamespace(
        append_dialect_search_prefix=_wrappers.append_dialect_search_prefix,
        # Locations never come from tracebacks here, so every file is excluded already.
        register_traceback_file_exclusion=lambda file: None,
    ),
    register_dialect=_wrappers.register_dialect,
    register_operation=_wrappers.register_operation,
)


def get_op_result_or_value(given: Any) -> Any:
    if isinstance(given, ir.OpResultList):
        return given[0]
    return given.result if isinstance(given, ir.Operation | ir.OpView) else given
