//! Reading the elements of a constant, including one whose encoding only its dialect knows.

use super::elements::element_from_bytes;
use super::{Attribute, AttributeKind};
use crate::ir::Type;
use crate::ir::uniquer::ensure;
use crate::{Error, Result};

/// A dialect interface that reads the dialect's opaque constants: its attributes with a shaped
/// type, such as `#d<"…"> : tensor<4xf32>`.
pub trait ConstantHooks: Send + Sync {
    /// The whole of `constant` as dense elements of the same type, or `None` if that cannot be
    /// done.
    fn decode<'c>(&self, constant: Attribute<'c>) -> Result<Option<Attribute<'c>>> {
        let _ = constant;
        Ok(None)
    }

    /// One element of `constant`, at an `index` that is within its shape. With `None`, the constant
    /// is decoded instead.
    fn extract_element<'c>(
        &self,
        constant: Attribute<'c>,
        index: &[u64],
    ) -> Result<Option<Attribute<'c>>> {
        let _ = (constant, index);
        Ok(None)
    }
}
crate::interface!(dyn ConstantHooks);

impl<'c> Attribute<'c> {
    /// This constant as dense elements: itself if it is dense, the contents of a resource, or what
    /// the dialect of an opaque constant makes of it. That dialect loads if it is registered.
    pub fn decode(self) -> Result<Option<Self>> {
        if self.is_dense() {
            return Ok(Some(self));
        }
        if let AttributeKind::DenseResource { ty, resource } = self.kind()
            && !ty.is_foreign()
        {
            return resource.blob().map(|blob| Self::dense_from_bytes(ty, &blob.bytes)).transpose();
        }
        let Some(hooks) = self.constant_hooks()? else { return Ok(None) };
        let Some(decoded) = hooks.decode(self)? else { return Ok(None) };
        ensure!(
            decoded.is_dense() && decoded.ty() == self.ty(),
            "the decode hook for {self} must return dense elements of the same type, not {decoded}"
        );
        Ok(Some(decoded))
    }

    /// The element at `index` of a dense, sparse, resource or opaque constant, or `None` if it is
    /// not known. An index outside the shape is an error.
    pub fn extract_element(self, index: &[u64]) -> Result<Option<Self>> {
        let shaped = self.ty().and_then(Type::as_shaped);
        let Some((shape, element)) =
            shaped.and_then(|shaped| Some((shaped.static_shape()?, shaped.element)))
        else {
            return Ok(None);
        };
        ensure!(
            index.len() == shape.len()
                && index.iter().zip(shape).all(|(&at, &size)| at < size as u64),
            "index {index:?} is outside the shape {shape:?}"
        );
        // Only a splat can be large enough to overflow, and there any position gives the same.
        let flat = index
            .iter()
            .zip(shape)
            .try_fold(0u64, |flat, (&at, &size)| flat.checked_mul(size as u64)?.checked_add(at));
        let flat = flat.filter(|&flat| flat < u64::MAX).unwrap_or(0);
        match self.kind() {
            AttributeKind::Dense(dense) => Ok(dense.get(flat)),
            AttributeKind::DenseStrings { strings, .. } => Ok(strings
                .get(flat as usize)
                .or(strings.first())
                .map(|string| Attribute::string(self.context(), string))),
            AttributeKind::DenseResource { resource, .. } => {
                let Some((blob, size)) = resource.blob().zip(element.storage_size()) else {
                    return Ok(None);
                };
                let bytes = blob.bytes.chunks_exact(size).nth(flat as usize);
                let bytes = bytes
                    .ok_or_else(|| Error::new(format!("{resource:?} is too short for {self}")))?;
                element_from_bytes(element, bytes).map(Some)
            }
            AttributeKind::Sparse { indices, values, .. } => {
                match (sparse_row(indices, index), element.storage_size()) {
                    (Some(row), _) => values.extract_element(&[row]),
                    (None, Some(size)) => element_from_bytes(element, &vec![0; size]).map(Some),
                    (None, None) => Ok(Some(Self::string(self.context(), ""))),
                }
            }
            _ => self.extract_through_dialect(index, element),
        }
    }

    fn extract_through_dialect(self, index: &[u64], element: Type<'c>) -> Result<Option<Self>> {
        let Some(hooks) = self.constant_hooks()? else { return Ok(None) };
        let Some(value) = hooks.extract_element(self, index)? else {
            return self.decode()?.map_or(Ok(None), |dense| dense.extract_element(index));
        };
        value.check_context(self.context())?;
        ensure!(
            element.bit_width().is_none() || value.ty() == Some(element),
            "the extract-element hook for {self} must return a value of type '{element}', not \
             {value}"
        );
        Ok(Some(value))
    }

    fn is_dense(self) -> bool {
        matches!(self.kind(), AttributeKind::Dense(_) | AttributeKind::DenseStrings { .. })
    }

    fn constant_hooks(self) -> Result<Option<&'c dyn ConstantHooks>> {
        if self.ty().and_then(Type::as_shaped).is_none() {
            return Ok(None);
        }
        let dialect = match self.kind() {
            AttributeKind::Opaque { text, .. } => {
                self.context().find_dialect(&text.dialect.to_str_lossy())?
            }
            AttributeKind::Dialect { name, .. } => name.dialect()?,
            _ => None,
        };
        dialect.map_or(Ok(None), |dialect| dialect.interface::<dyn ConstantHooks>())
    }
}

/// The first row of a sparse attribute's `indices` that equals `index`.
fn sparse_row(indices: Attribute<'_>, index: &[u64]) -> Option<u64> {
    let indices = indices.as_dense()?;
    let rows = *indices.ty().as_shaped()?.shape?.first()? as u64;
    let rows = if indices.is_splat() { rows.min(1) } else { rows };
    (0..rows).find(|&row| indices.row(row, index.len() as u64).eq(index.iter().copied()))
}
