//! Vectors, tensors and memrefs.

use super::{checked, not_a, parts};
use crate::ffi::*;
use crate::{Attribute, DYNAMIC, Shaped, Type, TypeKind, c_api};

fn shaped(ty: Type<'_>) -> Outcome<Shaped<'_>> {
    ty.as_shaped().ok_or_else(|| not_a("a shaped type", &ty))
}

fn shape(ty: Type<'_>) -> Outcome<&[i64]> {
    shaped(ty)?.shape.ok_or_else(|| not_a("a type with a rank", &ty))
}

/// The layout of a memref that was given none.
fn identity_layout(ty: Type<'_>) -> Outcome<Attribute<'_>> {
    Ok(Attribute::identity_map(ty.context(), shape(ty)?.len() as u32)?)
}

c_api!(
    /// Whether a type is a vector, tensor or memref.
    fn mlirTypeIsAShaped(r#type: MlirType) -> bool {
        r#type.get()?.as_shaped().is_some()
    }

    /// The type of the elements of a shaped type.
    fn mlirShapedTypeGetElementType(r#type: MlirType) -> MlirType {
        shaped(r#type.get()?)?.element
    }

    /// Whether the number of dimensions of a shaped type is known.
    fn mlirShapedTypeHasRank(r#type: MlirType) -> bool {
        shaped(r#type.get()?)?.shape.is_some()
    }

    /// The number of dimensions of a shaped type.
    fn mlirShapedTypeGetRank(r#type: MlirType) -> i64 {
        shape(r#type.get()?)?.len() as i64
    }

    /// Whether the rank and every size of a shaped type are known.
    fn mlirShapedTypeHasStaticShape(r#type: MlirType) -> bool {
        shaped(r#type.get()?)?.static_shape().is_some()
    }

    /// Whether the size of a dimension is unknown.
    fn mlirShapedTypeIsDynamicDim(r#type: MlirType, dim: isize) -> bool {
        item_at(shape(r#type.get()?)?, dim)? == DYNAMIC
    }

    /// Whether the size of a dimension is known.
    fn mlirShapedTypeIsStaticDim(r#type: MlirType, dim: isize) -> bool {
        item_at(shape(r#type.get()?)?, dim)? != DYNAMIC
    }

    /// The size of a dimension.
    fn mlirShapedTypeGetDimSize(r#type: MlirType, dim: isize) -> i64 {
        item_at(shape(r#type.get()?)?, dim)?
    }

    /// Whether a size stands for an unknown one.
    fn mlirShapedTypeIsDynamicSize(size: i64) -> bool {
        size == DYNAMIC
    }

    /// The number that stands for an unknown size.
    fn mlirShapedTypeGetDynamicSize() -> i64 {
        DYNAMIC
    }

    /// Whether a stride or offset stands for an unknown one.
    fn mlirShapedTypeIsDynamicStrideOrOffset(val: i64) -> bool {
        val == DYNAMIC
    }

    /// The number that stands for an unknown stride or offset.
    fn mlirShapedTypeGetDynamicStrideOrOffset() -> i64 {
        DYNAMIC
    }

    /// Whether a type is a vector.
    fn mlirTypeIsAVector(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::Vector { .. })
    }

    /// `vector<shape x elementType>`.
    fn mlirVectorTypeGet(rank: isize, shape: *const i64, elementType: MlirType) -> MlirType {
        Type::vector(items(shape, rank)?, elementType.get()?)?
    }

    /// Like `mlirVectorTypeGet`, and reports a mistake at `loc`.
    fn mlirVectorTypeGetChecked(
        loc: MlirLocation,
        rank: isize,
        shape: *const i64,
        elementType: MlirType,
    ) -> MlirType {
        checked(Type::vector(items(shape, rank)?, elementType.get()?), loc)?
    }

    /// A vector whose dimensions are scalable where `scalable` says so.
    fn mlirVectorTypeGetScalable(
        rank: isize,
        shape: *const i64,
        scalable: *const bool,
        elementType: MlirType,
    ) -> MlirType {
        Type::scalable_vector(items(shape, rank)?, items(scalable, rank)?, elementType.get()?)?
    }

    /// Whether any dimension of a vector is scalable.
    fn mlirVectorTypeIsScalable(r#type: MlirType) -> bool {
        parts!(r#type, "a vector type", TypeKind::Vector { scalable, .. } => !scalable.is_empty())
    }

    /// Whether one dimension of a vector is scalable.
    fn mlirVectorTypeIsDimScalable(r#type: MlirType, dim: isize) -> bool {
        parts!(r#type, "a vector type", TypeKind::Vector { scalable, .. } => scalable.get(dim as usize) == Some(&true))
    }

    /// Whether a type is a tensor, with or without a rank.
    fn mlirTypeIsATensor(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
    }

    /// Whether a type is a tensor with a rank.
    fn mlirTypeIsARankedTensor(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::Tensor { .. })
    }

    /// Whether a type is `tensor<*x..>`.
    fn mlirTypeIsAUnrankedTensor(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::UnrankedTensor { .. })
    }

    /// `tensor<shape x elementType, encoding>`. `encoding` may be null.
    fn mlirRankedTensorTypeGet(
        rank: isize,
        shape: *const i64,
        elementType: MlirType,
        encoding: MlirAttribute,
    ) -> MlirType {
        Type::tensor_with(items(shape, rank)?, elementType.get()?, encoding.optional())?
    }

    /// Like `mlirRankedTensorTypeGet`, and reports a mistake at `loc`.
    fn mlirRankedTensorTypeGetChecked(
        loc: MlirLocation,
        rank: isize,
        shape: *const i64,
        elementType: MlirType,
        encoding: MlirAttribute,
    ) -> MlirType {
        checked(
            Type::tensor_with(items(shape, rank)?, elementType.get()?, encoding.optional()),
            loc,
        )?
    }

    /// The encoding of a tensor, or null.
    fn mlirRankedTensorTypeGetEncoding(r#type: MlirType) -> MlirAttribute {
        parts!(r#type, "a tensor type with a rank", TypeKind::Tensor { encoding, .. } => encoding)
    }

    /// `tensor<*x elementType>`.
    fn mlirUnrankedTensorTypeGet(elementType: MlirType) -> MlirType {
        Type::unranked_tensor(elementType.get()?)?
    }

    /// Whether a type is a memref with a rank.
    fn mlirTypeIsAMemRef(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::MemRef { .. })
    }

    /// Whether a type is `memref<*x..>`.
    fn mlirTypeIsAUnrankedMemRef(r#type: MlirType) -> bool {
        matches!(r#type.get()?.kind(), TypeKind::UnrankedMemRef { .. })
    }

    /// `memref<shape x elementType, layout, memorySpace>`. The last two may be null.
    fn mlirMemRefTypeGet(
        elementType: MlirType,
        rank: isize,
        shape: *const i64,
        layout: MlirAttribute,
        memorySpace: MlirAttribute,
    ) -> MlirType {
        Type::memref_with(
            items(shape, rank)?,
            elementType.get()?,
            layout.optional(),
            memorySpace.optional(),
        )?
    }

    /// Like `mlirMemRefTypeGet`, and reports a mistake at `loc`.
    fn mlirMemRefTypeGetChecked(
        loc: MlirLocation,
        elementType: MlirType,
        rank: isize,
        shape: *const i64,
        layout: MlirAttribute,
        memorySpace: MlirAttribute,
    ) -> MlirType {
        let (shape, element) = (items(shape, rank)?, elementType.get()?);
        checked(Type::memref_with(shape, element, layout.optional(), memorySpace.optional()), loc)?
    }

    /// A memref with the identity layout. `memorySpace` may be null.
    fn mlirMemRefTypeContiguousGet(
        elementType: MlirType,
        rank: isize,
        shape: *const i64,
        memorySpace: MlirAttribute,
    ) -> MlirType {
        Type::memref_with(items(shape, rank)?, elementType.get()?, None, memorySpace.optional())?
    }

    /// `memref<*x elementType, memorySpace>`. `memorySpace` may be null.
    fn mlirUnrankedMemRefTypeGet(elementType: MlirType, memorySpace: MlirAttribute) -> MlirType {
        Type::unranked_memref(elementType.get()?, memorySpace.optional())?
    }

    /// The layout of a memref, which is the identity map unless it was given one.
    fn mlirMemRefTypeGetLayout(r#type: MlirType) -> MlirAttribute {
        let layout =
            parts!(r#type, "a memref type with a rank", TypeKind::MemRef { layout, .. } => layout);
        layout.map_or_else(|| identity_layout(r#type.get()?), Ok)?
    }

    /// The memory space of a memref with a rank, or null.
    fn mlirMemRefTypeGetMemorySpace(r#type: MlirType) -> MlirAttribute {
        parts!(r#type, "a memref type with a rank", TypeKind::MemRef { memory_space, .. } => memory_space)
    }

    /// The memory space of a memref without a rank, or null.
    fn mlirUnrankedMemrefGetMemorySpace(r#type: MlirType) -> MlirAttribute {
        parts!(r#type, "a memref type without a rank", TypeKind::UnrankedMemRef { memory_space, .. } => memory_space)
    }
);
