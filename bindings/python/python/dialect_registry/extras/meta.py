"""Decorators that make a function the body of an operation."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction, signature
from typing import Any

from .. import _native as ir

_Function = Callable[..., Any]


def op_region_builder(
    op: ir.OpView | ir.Operation, op_region: ir.Region, terminator: _Function | None = None
) -> Callable[[_Function], Any]:
    """A decorator that runs a function at the end of a region's first block, with its arguments.

    If there is no block yet, the function's annotations are their types. `terminator` gets a list of
    what the function returns. The decorator gives the operation's results, or else the operation.
    """

    def build(body: _Function) -> Any:
        if not op_region.blocks:
            op_region.blocks.append(*_argument_types(body))
        block = op_region.blocks[0]
        with ir.InsertionPoint(block):
            returned = body(*block.arguments)
            if terminator is not None:
                values = [] if returned is None else returned
                is_several = isinstance(values, list | tuple | ir.OpResultList)
                terminator(list(values) if is_several else [values])
        results = op.results
        return results[0] if len(results) == 1 else list(results) or op

    return build


def _argument_types(body: _Function) -> list[ir.Type]:
    # Annotations are strings under `from __future__ import annotations`.
    parameters = signature(body, eval_str=True).parameters.values()
    for parameter in parameters:
        if not isinstance(parameter.annotation, ir.Type):
            raise ValueError(f"the parameter '{parameter.name}' must be annotated with an ir.Type")
    return [parameter.annotation for parameter in parameters]


def region_op(op_constructor: _Function, terminator: _Function | None = None) -> _Function:
    """Turns the constructor of an operation into a decorator that builds its first region.

    The decorator takes the constructor's arguments, and needs no parentheses if there are none.
    """

    @wraps(op_constructor, updated=())
    def decorator(*arguments: Any, **keywords: Any) -> Any:
        if len(arguments) == 1 and not keywords and isfunction(arguments[0]):
            return decorator()(arguments[0])
        op = op_constructor(*arguments, **keywords)
        return op_region_builder(op, op.regions[0], terminator)

    return decorator
