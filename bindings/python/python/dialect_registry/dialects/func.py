"""The func dialect."""

from __future__ import annotations

from .. import _views, ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    def __getattr__(name: str) -> Any: ...


class FuncOp(_views.View):
    def __init__(
        self,
        name: str,
        type: ir.FunctionType | tuple[Sequence[ir.Type], Sequence[ir.Type]],
        *,
        visibility: str | None = None,
        body_builder: Callable[[FuncOp], object] | None = None,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """A function without a body, unless `body_builder` is there to fill one."""
        if isinstance(type, tuple):
            type = ir.FunctionType.get(*type, context=_views.context_of(loc))
        self._build(name, type, sym_visibility=visibility, loc=loc, ip=ip)
        if body_builder is not None:
            with ir.InsertionPoint(self.add_entry_block()):
                body_builder(self)

    @property
    def name(self) -> ir.StringAttr:  # type: ignore[override]
        return self.attributes["sym_name"]  # type: ignore[return-value]

    @property
    def type(self) -> ir.FunctionType:
        return self.attributes["function_type"].value  # type: ignore[attr-defined, no-any-return]

    @property
    def visibility(self) -> ir.Attribute:
        return self.attributes["sym_visibility"]

    @property
    def is_external(self) -> bool:
        return not self.regions[0].blocks

    @property
    def entry_block(self) -> ir.Block:
        if self.is_external:
            raise IndexError("External function does not have a body")
        return self.regions[0].blocks[0]

    def add_entry_block(self, arg_locs: Sequence[ir.Location] | None = None) -> ir.Block:
        if not self.is_external:
            raise IndexError("The function already has an entry block!")
        return self.regions[0].blocks.append(*self.type.inputs, arg_locs=arg_locs)

    @property
    def arguments(self) -> ir.BlockArgumentList:
        return self.entry_block.arguments

    @property
    def arg_attrs(self) -> Any:
        """A dictionary for each argument, even if none has attributes."""
        if "arg_attrs" in self.attributes:
            return self.attributes["arg_attrs"]
        empty = ir.DictAttr.get({}, self.context)
        return ir.ArrayAttr.get([empty] * len(self.type.inputs), self.context)

    @arg_attrs.setter
    def arg_attrs(self, attributes: Any) -> None:
        if attributes is None:
            del self.arg_attrs
        elif isinstance(attributes, ir.Attribute):
            self.attributes["arg_attrs"] = attributes
        else:
            self.attributes["arg_attrs"] = ir.ArrayAttr.get(attributes, self.context)

    @arg_attrs.deleter
    def arg_attrs(self) -> None:
        if "arg_attrs" in self.attributes:
            del self.attributes["arg_attrs"]

    @property
    def result_attrs(self) -> Any:
        return self.res_attrs

    @result_attrs.setter
    def result_attrs(self, attributes: Any) -> None:
        self.res_attrs = attributes

    @classmethod
    def from_py_func(
        cls, *inputs: ir.Type, results: Sequence[ir.Type] | None = None, name: str | None = None
    ) -> Callable[[Callable[..., Any]], Any]:
        """A decorator: builds a function from what the body builds, and gives a builder of calls to it.

        What the body returns is returned. With `results`, the body must build its own terminator.
        """
        from inspect import Parameter, signature

        def define(body: Callable[..., Any]) -> Any:
            op = cls(name or body.__name__, (inputs, results or ()))
            parameters = signature(body).parameters.values()
            wants_op = any(
                one.name == "func_op" or one.kind is Parameter.VAR_KEYWORD for one in parameters
            )
            with ir.InsertionPoint(op.add_entry_block()):
                returned = _views.values_of(
                    body(*op.arguments, **({"func_op": op} if wants_op else {}))
                )
                if results is None:
                    values = [returned] if isinstance(returned, ir.Value) else returned or []
                    types = [value.type for value in ReturnOp(values).operands]
                    op.function_type = ir.FunctionType.get(inputs, types)
                elif returned is not None:
                    raise ValueError(
                        "a function with explicit results must build its own return, and return None"
                    )

            def call(*arguments: ir.Value) -> Any:
                outputs = CallOp(op, list(arguments)).results
                return outputs[0] if len(outputs) == 1 else outputs or None

            call.__name__, call.__dict__["func_op"] = body.__name__, op
            return call

        return define


func = FuncOp.from_py_func


class ConstantOp(_views.View):
    @property
    def type(self) -> ir.Type:
        return self.result.type


class ReturnOp(_views.View):
    if TYPE_CHECKING:

        def __init__(
            self,
            operands_: Any,
            *,
            loc: ir.Location | None = None,
            ip: ir.InsertionPoint | None = None,
        ) -> None: ...


class CallOp(_views.View):
    def __init__(
        self,
        calleeOrResults: FuncOp | Sequence[ir.Type],
        argumentsOrCallee: Any,
        arguments: Any = None,
        *,
        loc: ir.Location | None = None,
        ip: ir.InsertionPoint | None = None,
    ) -> None:
        """Takes a `FuncOp` and the arguments, or the result types, the callee's name and the arguments."""
        if not isinstance(calleeOrResults, FuncOp):
            self._build(calleeOrResults, argumentsOrCallee, arguments or (), loc=loc, ip=ip)
        elif arguments is None:
            self._build(
                calleeOrResults.type.results,
                calleeOrResults.name.value,
                argumentsOrCallee,
                loc=loc,
                ip=ip,
            )
        else:
            raise ValueError("a call to a FuncOp takes the arguments second, and nothing third")


_views.populate(globals(), "func", _views.standard("func", explicit_results=["func.call_indirect"]))
