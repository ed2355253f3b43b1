//! Resources: large data that attributes refer to by name and that is printed once, at the end of a
//! file.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::{Attribute, AttributeKind};
use crate::ir::Type;
use crate::ir::uniquer::{Node, ensure, own};
use crate::{Context, Result};

/// The contents of a [`Resource`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    /// The alignment that users of the data ask for: a power of two.
    pub alignment: u32,
    /// The data.
    pub bytes: Vec<u8>,
}

/// A named slot for a [`Blob`], owned by the context.
///
/// Two resources are different even if they have one name, so files that are read into one context
/// never disturb each other. The printer renames them if they meet in one module.
#[derive(Clone, Copy)]
pub struct Resource<'c>(&'c Node<ResourceData>);

struct ResourceData {
    name: Box<[u8]>,
    blob: OnceLock<Blob>,
}

impl<'c> Resource<'c> {
    /// A new resource without contents. Text names a resource before it gives the contents.
    pub fn new(context: &'c Context, name: impl AsRef<[u8]>) -> Self {
        Self(own(context, ResourceData { name: name.as_ref().into(), blob: OnceLock::new() }))
    }

    /// The context that owns this resource.
    pub fn context(self) -> &'c Context {
        self.0.context()
    }

    pub(in crate::ir) fn address(self) -> usize {
        self.0.address()
    }

    /// The name it was made with.
    pub fn name(self) -> &'c [u8] {
        &self.0.kind.name
    }

    /// The contents, once they are set.
    pub fn blob(self) -> Option<&'c Blob> {
        self.0.kind.blob.get()
    }

    /// Sets the contents, which can be done once.
    pub fn set_blob(self, blob: Blob) -> Result<()> {
        ensure!(
            blob.alignment == 0 || blob.alignment.is_power_of_two(),
            "the alignment of {self:?} must be a power of 2, but got {}",
            blob.alignment
        );
        ensure!(self.0.kind.blob.set(blob).is_ok(), "{self:?} already has its contents");
        Ok(())
    }
}

impl<'c> Attribute<'c> {
    /// `dense_resource<name> : ty`, for a shaped type.
    pub fn dense_resource(ty: Type<'c>, resource: Resource<'c>) -> Result<Self> {
        Self::intern(ty.context(), AttributeKind::DenseResource { ty, resource }, || {
            ensure!(
                ty.as_shaped().is_some() || ty.is_foreign(),
                "`dense_resource` expected a shaped type, got '{ty}'"
            );
            Ok(())
        })
    }
}

impl PartialEq for Resource<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Resource<'_> {}

impl Hash for Resource<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for Resource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "resource '{}'", String::from_utf8_lossy(self.name()))
    }
}
