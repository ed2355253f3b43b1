//! Vectors, tensors and memrefs.

use super::{Type, TypeKind};
use crate::Result;
use crate::ir::uniquer::{ensure, key};
use crate::ir::{Attribute, AttributeKind};

/// A size, stride or offset that is known only at run time, written `?`. It has MLIR's value.
pub const DYNAMIC: i64 = i64::MIN;

/// Attached to a dialect's type, lets vectors hold it.
#[derive(Clone, Copy, Debug)]
pub struct VectorElement;
crate::interface!(VectorElement);

/// Attached to a dialect's type, lets memrefs hold it.
#[derive(Clone, Copy, Debug)]
pub struct MemRefElement;
crate::interface!(MemRefElement);

/// Attached to a dialect's attribute, makes it a memref layout and not a memory space.
#[derive(Clone, Copy, Debug)]
pub struct MemRefLayout;
crate::interface!(MemRefLayout);

/// What vectors, tensors and memrefs have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shaped<'c> {
    /// The size of each dimension, or `None` for an unranked type.
    pub shape: Option<&'c [i64]>,
    /// The type of the elements.
    pub element: Type<'c>,
}

impl<'c> Shaped<'c> {
    /// The shape, if the rank and every size are known.
    pub fn static_shape(self) -> Option<&'c [i64]> {
        self.shape.filter(|shape| !shape.contains(&DYNAMIC))
    }

    /// The number of elements, if the shape is static and the number fits.
    pub fn element_count(self) -> Option<u64> {
        let shape = self.static_shape()?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64))
    }
}

impl<'c> Type<'c> {
    /// `vector<shape x element>`.
    pub fn vector(shape: &[i64], element: Self) -> Result<Self> {
        Self::scalable_vector(shape, &[], element)
    }

    /// A vector whose dimensions are scalable where `scalable` says so.
    pub fn scalable_vector(shape: &[i64], scalable: &[bool], element: Self) -> Result<Self> {
        ensure!(
            scalable.is_empty() || scalable.len() == shape.len(),
            "number of dims must match, got {} scalable flags and {} sizes",
            scalable.len(),
            shape.len()
        );
        let scalable = if scalable.contains(&true) { scalable } else { &[] };
        let key = key!(TypeKind::Vector { shape, scalable, element });
        Self::intern(element.context(), key, || {
            ensure!(
                element.bit_width().is_some() || element.opts_into::<VectorElement>()?,
                "failed to verify 'elementType': VectorElementTypeInterface instance; vector elements \
                 must be integers, indices or floats, but got '{element}'"
            );
            ensure!(
                shape.iter().all(|&size| size > 0),
                "vector types must have positive constant sizes"
            );
            Ok(())
        })
    }

    /// `tensor<shape x element>`.
    #[inline]
    pub fn tensor(shape: &[i64], element: Self) -> Result<Self> {
        Self::tensor_with(shape, element, None)
    }

    /// `tensor<shape x element, encoding>`.
    pub fn tensor_with(
        shape: &[i64],
        element: Self,
        encoding: Option<Attribute<'c>>,
    ) -> Result<Self> {
        Self::intern(element.context(), key!(TypeKind::Tensor { shape, element, encoding }), || {
            check_sizes(shape, "tensor dimension")?;
            check_tensor_element(element)
        })
    }

    /// `tensor<*x element>`.
    pub fn unranked_tensor(element: Self) -> Result<Self> {
        Self::intern(element.context(), TypeKind::UnrankedTensor { element }, || {
            check_tensor_element(element)
        })
    }

    /// `memref<shape x element>`.
    pub fn memref(shape: &[i64], element: Self) -> Result<Self> {
        Self::memref_with(shape, element, None, None)
    }

    /// `memref<shape x element, layout, memory_space>`.
    pub fn memref_with(
        shape: &[i64],
        element: Self,
        layout: Option<Attribute<'c>>,
        memory_space: Option<Attribute<'c>>,
    ) -> Result<Self> {
        let layout = layout.filter(|layout| {
            !matches!(layout.kind(), AttributeKind::AffineMap(map) if map.is_identity() && map.dims as usize == shape.len())
        });
        let memory_space = without_default_space(memory_space);
        Self::intern(
            element.context(),
            key!(TypeKind::MemRef { shape, element, layout, memory_space }),
            || {
                check_sizes(shape, "memref")?;
                layout.map_or(Ok(()), |layout| check_layout(layout, shape.len()))?;
                check_memref(element, memory_space)
            },
        )
    }

    /// `memref<*x element, memory_space>`.
    pub fn unranked_memref(element: Self, memory_space: Option<Attribute<'c>>) -> Result<Self> {
        let memory_space = without_default_space(memory_space);
        Self::intern(element.context(), TypeKind::UnrankedMemRef { element, memory_space }, || {
            check_memref(element, memory_space)
        })
    }

    /// The shape and element type of a vector, tensor or memref.
    #[inline]
    pub fn as_shaped(self) -> Option<Shaped<'c>> {
        match self.kind() {
            TypeKind::Vector { shape, element, .. }
            | TypeKind::Tensor { shape, element, .. }
            | TypeKind::MemRef { shape, element, .. } => {
                Some(Shaped { shape: Some(shape), element })
            }
            TypeKind::UnrankedTensor { element } | TypeKind::UnrankedMemRef { element, .. } => {
                Some(Shaped { shape: None, element })
            }
            _ => None,
        }
    }

    /// The element type of a shaped type; any other type itself.
    #[inline]
    pub fn element_or_self(self) -> Self {
        self.as_shaped().map_or(self, |shaped| shaped.element)
    }

    /// A shaped type with its element type replaced; for any other type, `element` itself.
    pub fn with_element(self, element: Self) -> Result<Self> {
        match self.kind() {
            TypeKind::Vector { shape, scalable, .. } => {
                Self::scalable_vector(shape, scalable, element)
            }
            TypeKind::Tensor { shape, encoding, .. } => Self::tensor_with(shape, element, encoding),
            TypeKind::UnrankedTensor { .. } => Self::unranked_tensor(element),
            TypeKind::MemRef { shape, layout, memory_space, .. } => {
                Self::memref_with(shape, element, layout, memory_space)
            }
            TypeKind::UnrankedMemRef { memory_space, .. } => {
                Self::unranked_memref(element, memory_space)
            }
            _ => Ok(element),
        }
    }

    /// An opaque type might have any interface, so nothing is refused on its account.
    fn opts_into<I: crate::Interface>(self) -> Result<bool> {
        Ok(matches!(self.kind(), TypeKind::Opaque(_)) || self.interface::<I>()?.is_some())
    }
}

impl Attribute<'_> {
    /// Whether this is known to be a memref layout: an affine map, `strided<..>`, or a dialect's
    /// attribute with [`MemRefLayout`].
    pub fn is_memref_layout(self) -> Result<bool> {
        Ok(match self.kind() {
            AttributeKind::AffineMap(_) | AttributeKind::Strided { .. } => true,
            AttributeKind::Dialect { name, .. } => name.interface::<MemRefLayout>()?.is_some(),
            _ => false,
        })
    }
}

fn without_default_space(space: Option<Attribute<'_>>) -> Option<Attribute<'_>> {
    space.filter(|space| space.as_i64() != Some(0))
}

fn check_sizes(shape: &[i64], what: &str) -> Result<()> {
    for &size in shape {
        ensure!(
            size >= 0 || size == DYNAMIC,
            "invalid {what} size {size}: use DYNAMIC for an unknown size"
        );
    }
    Ok(())
}

fn check_tensor_element(element: Type<'_>) -> Result<()> {
    use TypeKind::*;
    ensure!(
        matches!(
            element.kind(),
            Integer { .. }
                | Index
                | Float(_)
                | Complex(_)
                | Vector { .. }
                | Opaque(_)
                | Dialect { .. }
        ),
        "invalid tensor element type: '{element}'"
    );
    Ok(())
}

fn check_memref(element: Type<'_>, memory_space: Option<Attribute<'_>>) -> Result<()> {
    use TypeKind::*;
    ensure!(
        matches!(
            element.kind(),
            Integer { .. }
                | Index
                | Float(_)
                | Complex(_)
                | Vector { .. }
                | MemRef { .. }
                | UnrankedMemRef { .. }
        ) || element.opts_into::<MemRefElement>()?,
        "invalid memref element type: '{element}'"
    );
    let Some(space) = memory_space else { return Ok(()) };
    ensure!(
        matches!(
            space.kind(),
            AttributeKind::Integer { .. }
                | AttributeKind::String { .. }
                | AttributeKind::Dictionary(_)
                | AttributeKind::Opaque { .. }
                | AttributeKind::Dialect { .. }
        ),
        "unsupported memory space Attribute {space}: use an integer, string, dictionary or dialect \
         attribute"
    );
    Ok(())
}

fn check_layout(layout: Attribute<'_>, rank: usize) -> Result<()> {
    match layout.kind() {
        AttributeKind::AffineMap(map) => ensure!(
            map.dims as usize == rank,
            "memref layout mismatch between rank and affine map: {rank} != {}",
            map.dims
        ),
        AttributeKind::Strided { strides, .. } => {
            ensure!(strides.len() == rank, "expected the number of strides to match the rank");
        }
        AttributeKind::Opaque { .. } => {}
        _ => ensure!(
            layout.is_memref_layout()?,
            "{layout} is not a memref layout: use an affine map or strided<..>"
        ),
    }
    Ok(())
}
