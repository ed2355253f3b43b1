from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, TypeVar, final

from typing_extensions import disjoint_base

from ._affine import AffineMap
from ._attributes import (
    Attribute,
)
from ._context import Context
from ._location import Location

_Caster = TypeVar("_Caster", bound=Callable[[Any], object])

@final
class TypeID:
    def __hash__(self) -> int: ...
    @property
    def _CAPIPtr(self) -> object: ...
    @staticmethod
    def _CAPICreate(capsule: object) -> TypeID: ...

def register_type_caster(
    typeid: TypeID, *, replace: bool = False
) -> Callable[[_Caster], _Caster]: ...

@disjoint_base
class Type:
    static_typeid: ClassVar[TypeID]
    def __new__(cls, cast_from_type: Type) -> Self: ...
    @staticmethod
    def parse(asm: str, context: Context | None = None) -> Type: ...
    @property
    def context(self) -> Context: ...
    @property
    def typeid(self) -> TypeID: ...
    def maybe_downcast(self) -> Type: ...
    def dump(self) -> None: ...
    @property
    def _CAPIPtr(self) -> object: ...
    @staticmethod
    def _CAPICreate(capsule: object) -> Type: ...

class IntegerType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get_signless(width: int, context: Context | None = None) -> IntegerType: ...
    @property
    def is_signless(self) -> bool: ...
    @staticmethod
    def get_signed(width: int, context: Context | None = None) -> IntegerType: ...
    @property
    def is_signed(self) -> bool: ...
    @staticmethod
    def get_unsigned(width: int, context: Context | None = None) -> IntegerType: ...
    @property
    def is_unsigned(self) -> bool: ...
    @property
    def width(self) -> int: ...
    @final
    class Signedness:
        SIGNLESS: ClassVar[IntegerType.Signedness]
        SIGNED: ClassVar[IntegerType.Signedness]
        UNSIGNED: ClassVar[IntegerType.Signedness]
        @property
        def name(self) -> str: ...
        @property
        def value(self) -> int: ...

    SIGNLESS: ClassVar[Signedness]
    SIGNED: ClassVar[Signedness]
    UNSIGNED: ClassVar[Signedness]
    @staticmethod
    def get(
        width: int, signedness: Signedness = ..., context: Context | None = None
    ) -> IntegerType: ...
    @property
    def signedness(self) -> Signedness: ...

class IndexType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get(context: Context | None = None) -> IndexType: ...

class NoneType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get(context: Context | None = None) -> NoneType: ...

class FloatType(Type):
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @property
    def width(self) -> int: ...

class F16Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> F16Type: ...

class BF16Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> BF16Type: ...

class F32Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> F32Type: ...

class F64Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> F64Type: ...

class FloatTF32Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> FloatTF32Type: ...

class Float4E2M1FNType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float4E2M1FNType: ...

class Float6E2M3FNType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float6E2M3FNType: ...

class Float6E3M2FNType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float6E3M2FNType: ...

class Float8E3M4Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E3M4Type: ...

class Float8E4M3Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E4M3Type: ...

class Float8E4M3FNType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E4M3FNType: ...

class Float8E4M3FNUZType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E4M3FNUZType: ...

class Float8E4M3B11FNUZType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E4M3B11FNUZType: ...

class Float8E5M2Type(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E5M2Type: ...

class Float8E5M2FNUZType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E5M2FNUZType: ...

class Float8E8M0FNUType(FloatType):
    type_name: ClassVar[str]
    @staticmethod
    def get(context: Context | None = None) -> Float8E8M0FNUType: ...

class ComplexType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get(element_type: Type) -> ComplexType: ...
    @property
    def element_type(self) -> Type: ...

class TupleType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get_tuple(elements: Iterable[Type], context: Context | None = None) -> TupleType: ...
    def get_type(self, pos: int) -> Type: ...
    @property
    def num_types(self) -> int: ...

class FunctionType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get(
        inputs: Iterable[Type], results: Iterable[Type], context: Context | None = None
    ) -> FunctionType: ...
    @property
    def inputs(self) -> list[Type]: ...
    @property
    def results(self) -> list[Type]: ...

class OpaqueType(Type):
    type_name: ClassVar[str]
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get(dialect_namespace: str, buffer: str, context: Context | None = None) -> OpaqueType: ...
    @property
    def dialect_namespace(self) -> str: ...
    @property
    def data(self) -> str: ...

class DynamicType(Type):
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @staticmethod
    def get(
        full_type_name: str, attributes: Iterable[Attribute], context: Context | None = None
    ) -> DynamicType: ...
    @property
    def type_name(self) -> str: ...
    @property
    def params(self) -> list[Attribute]: ...
    @staticmethod
    def lookup_typeid(full_type_name: str, context: Context | None = None) -> TypeID: ...

class ShapedType(Type):
    def __new__(cls, cast_from: Type) -> Self: ...
    @staticmethod
    def isinstance(other: Type) -> bool: ...
    @property
    def element_type(self) -> Type: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def has_rank(self) -> bool: ...
    @property
    def rank(self) -> int: ...
    @property
    def has_static_shape(self) -> bool: ...
    def get_dim_size(self, dim: int) -> int: ...
    def is_dynamic_dim(self, dim: int) -> bool: ...
    @staticmethod
    def is_dynamic_size(dim_size: int) -> bool: ...
    @staticmethod
    def is_dynamic_stride_or_offset(dim_size: int) -> bool: ...
    @staticmethod
    def get_dynamic_size() -> int: ...
    @staticmethod
    def get_dynamic_stride_or_offset() -> int: ...
    def is_static_dim(self, dim: int) -> bool: ...
    @staticmethod
    def is_static_size(dim_size: int) -> bool: ...
    @staticmethod
    def is_static_stride_or_offset(dim_size: int) -> bool: ...

class VectorType(ShapedType):
    type_name: ClassVar[str]
    @staticmethod
    def get(
        shape: Iterable[int],
        element_type: Type,
        *,
        scalable: Iterable[bool] | None = None,
        scalable_dims: Iterable[int] | None = None,
        loc: Location | None = None,
    ) -> VectorType: ...
    @property
    def scalable(self) -> bool: ...
    @property
    def scalable_dims(self) -> list[bool]: ...
    @staticmethod
    def get_unchecked(
        shape: Iterable[int],
        element_type: Type,
        *,
        scalable: Iterable[bool] | None = None,
        scalable_dims: Iterable[int] | None = None,
        context: Context | None = None,
    ) -> VectorType: ...

class RankedTensorType(ShapedType):
    type_name: ClassVar[str]
    @staticmethod
    def get(
        shape: Iterable[int],
        element_type: Type,
        encoding: Attribute | None = None,
        loc: Location | None = None,
    ) -> RankedTensorType: ...
    @property
    def encoding(self) -> Attribute | None: ...
    @staticmethod
    def get_unchecked(
        shape: Iterable[int],
        element_type: Type,
        encoding: Attribute | None = None,
        context: Context | None = None,
    ) -> RankedTensorType: ...

class UnrankedTensorType(ShapedType):
    type_name: ClassVar[str]
    @staticmethod
    def get(element_type: Type, loc: Location | None = None) -> UnrankedTensorType: ...
    @staticmethod
    def get_unchecked(element_type: Type, context: Context | None = None) -> UnrankedTensorType: ...

class MemRefType(ShapedType):
    type_name: ClassVar[str]
    @staticmethod
    def get(
        shape: Iterable[int],
        element_type: Type,
        layout: Attribute | None = None,
        memory_space: Attribute | None = None,
        loc: Location | None = None,
    ) -> MemRefType: ...
    @property
    def layout(self) -> Attribute: ...
    @property
    def memory_space(self) -> Attribute | None: ...
    @staticmethod
    def get_unchecked(
        shape: Iterable[int],
        element_type: Type,
        layout: Attribute | None = None,
        memory_space: Attribute | None = None,
        context: Context | None = None,
    ) -> MemRefType: ...
    @property
    def affine_map(self) -> AffineMap: ...
    def get_strides_and_offset(self) -> tuple[list[int], int]: ...

class UnrankedMemRefType(ShapedType):
    type_name: ClassVar[str]
    @staticmethod
    def get(
        element_type: Type, memory_space: Attribute | None, loc: Location | None = None
    ) -> UnrankedMemRefType: ...
    @property
    def memory_space(self) -> Attribute | None: ...
    @staticmethod
    def get_unchecked(
        element_type: Type, memory_space: Attribute | None, context: Context | None = None
    ) -> UnrankedMemRefType: ...
