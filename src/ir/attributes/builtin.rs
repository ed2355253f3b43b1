//! Constructors and accessors of the simple builtin attributes.

use super::{Attribute, AttributeKind, StringAttr};
use crate::ir::uniquer::{ensure, fresh_id, key};
use crate::ir::{FloatValue, Type, TypeKind};
use crate::{Context, Error, Result};

impl<'c> Attribute<'c> {
    /// `unit`, whose presence is all that it says.
    pub fn unit(context: &'c Context) -> Self {
        Self::leaf(context, AttributeKind::Unit)
    }

    /// The value of the floating-point type `ty` that is nearest to `value`, or an error if the
    /// type [cannot hold](FloatValue::try_convert) it.
    pub fn float(ty: Type<'c>, value: f64) -> Result<Self> {
        let format = ty
            .float_format()
            .ok_or_else(|| Error::new(format!("expected floating point type, got '{ty}'")))?;
        Ok(Self::from_float(ty.context(), FloatValue::try_from_f64(format, value)?))
    }

    /// Exactly `value`, with the type of its format.
    pub fn from_float(context: &'c Context, value: FloatValue) -> Self {
        Self::leaf(
            context,
            AttributeKind::Float { ty: Type::float(context, value.format()), value },
        )
    }

    /// `"text"`.
    #[inline]
    pub fn string(context: &'c Context, text: impl AsRef<[u8]>) -> Self {
        StringAttr::new(context, text).into()
    }

    /// `"text" : ty`. With the type `none` it is a plain string.
    pub fn typed_string(text: impl AsRef<[u8]>, ty: Type<'c>) -> Result<Self> {
        let (context, bytes, ty) = (ty.context(), text.as_ref(), ty.unless_none());
        Self::intern(context, key!(AttributeKind::String { bytes, ty }), || Ok(()))
    }

    /// A type as an attribute. It fails only for a type at the limit of nesting.
    pub fn from_type(ty: Type<'c>) -> Result<Self> {
        Self::intern(ty.context(), key!(AttributeKind::Type(ty)), || Ok(()))
    }

    /// `[elements]`.
    pub fn array(context: &'c Context, elements: &[Self]) -> Result<Self> {
        Self::intern(context, key!(AttributeKind::Array(elements)), || Ok(()))
    }

    /// `@root::@nested`.
    pub fn symbol_ref(root: StringAttr<'c>, nested: &[StringAttr<'c>]) -> Result<Self> {
        Self::intern(root.context(), AttributeKind::SymbolRef { root, nested }, || {
            let typed = [root].iter().chain(nested).any(|&name| Self::from(name).ty().is_some());
            ensure!(!typed, "the name of a symbol must be a string without a type");
            Ok(())
        })
    }

    /// `strided<[strides], offset: offset>`.
    pub fn strided(context: &'c Context, offset: i64, strides: &[i64]) -> Self {
        Self::leaf(context, AttributeKind::Strided { offset, strides })
    }

    /// A new `distinct[..]<referenced>`, which equals no other attribute.
    pub fn distinct(referenced: Self) -> Result<Self> {
        let context = referenced.context();
        Self::intern(context, AttributeKind::Distinct { id: fresh_id(context), referenced }, || {
            Ok(())
        })
    }

    /// Whether this is `unit`.
    #[inline]
    pub fn is_unit(self) -> bool {
        matches!(self.kind(), AttributeKind::Unit)
    }

    /// The value of a floating-point attribute.
    #[inline]
    pub fn as_float(self) -> Option<FloatValue> {
        match self.kind() {
            AttributeKind::Float { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The type that a type attribute holds. For the type of a constant, see [`ty`](Self::ty).
    #[inline]
    pub fn as_type(self) -> Option<Type<'c>> {
        match self.kind() {
            AttributeKind::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The elements of an array attribute.
    #[inline]
    pub fn as_array(self) -> Option<&'c [Self]> {
        match self.kind() {
            AttributeKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// The name in `@name`, a symbol reference with nothing nested.
    #[inline]
    pub fn as_flat_symbol_ref(self) -> Option<StringAttr<'c>> {
        match self.kind() {
            AttributeKind::SymbolRef { root, nested: [] } => Some(root),
            _ => None,
        }
    }
}

impl Type<'_> {
    /// As the type of an attribute, `none` means that there is no type.
    pub(in crate::ir) fn unless_none(self) -> Option<Self> {
        (!matches!(self.kind(), TypeKind::None)).then_some(self)
    }
}
