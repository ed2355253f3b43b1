"""What MLIR's dialect modules import, hand-written or from `mlir-tblgen`, under the same names."""

from types import SimpleNamespace
from typing import Any

from .. import _native, _wrappers, ir
from .._views import context_of as get_default_loc_context
from .._views import equally_sized_accessor, segmented_accessor
from .._views import results_of as get_op_result_or_op_results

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
        dialect_search_modules=_wrappers.search_prefixes,
        _check_dialect_module_loaded=_wrappers.import_wrappers,
        loc_tracebacks_enabled=_native.loc_tracebacks_enabled,
        loc_tracebacks_frame_limit=_native.loc_tracebacks_frame_limit,
        register_traceback_file_exclusion=_native.register_traceback_file_exclusion,
        register_traceback_file_inclusion=_native.register_traceback_file_inclusion,
        set_loc_tracebacks_enabled=_native.set_loc_tracebacks_enabled,
        set_loc_tracebacks_frame_limit=_native.set_loc_tracebacks_frame_limit,
    ),
    register_dialect=_wrappers.register_dialect,
    register_operation=_wrappers.register_operation,
    register_type_caster=ir.register_type_caster,
    register_value_caster=ir.register_value_caster,
)


def get_op_result_or_value(given: Any) -> Any:
    if isinstance(given, ir.OpResultList):
        return given[0]
    return given.result if isinstance(given, ir.Operation | ir.OpView) else given


def get_op_results_or_values(given: Any) -> Any:
    if isinstance(given, ir.Operation | ir.OpView):
        return given.results
    return [get_op_result_or_value(item) for item in given]
