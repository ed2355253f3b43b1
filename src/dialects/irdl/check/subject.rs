//! A type or an attribute, as constraints see it.

use std::fmt;

pub(super) use crate::define::run_time::Subject;
use crate::{Attribute, Context, Result};

impl<'c> Subject<'c> {
    pub(super) fn context(self) -> &'c Context {
        match self {
            Self::Type(ty) => ty.context(),
            Self::Attribute(attribute) => attribute.context(),
        }
    }

    pub(super) fn to_attribute(self) -> Result<Attribute<'c>> {
        match self {
            Self::Type(ty) => Attribute::from_type(ty),
            Self::Attribute(attribute) => Ok(attribute),
        }
    }

    /// The name that it is declared under. Seen as an attribute, a type is a `builtin.type`.
    pub(super) fn base_name(self, as_type: bool) -> &'c str {
        match self {
            Self::Type(ty) if as_type => ty.name().as_str(),
            Self::Type(_) => "builtin.type",
            Self::Attribute(attribute) => attribute.name().as_str(),
        }
    }

    pub(super) fn has_base(self, base: &str) -> bool {
        let wants_type = base.starts_with('!');
        (!wants_type || matches!(self, Self::Type(_))) && self.base_name(wants_type) == &base[1..]
    }

    /// Its parameters, if it is an instance of `base`.
    pub(super) fn parameters_of(self, base: &str) -> Option<&'c [Attribute<'c>]> {
        match self {
            Self::Type(ty) => ty.parameters_of(base.strip_prefix('!')?),
            Self::Attribute(attribute) => attribute.parameters_of(base.strip_prefix('#')?),
        }
    }
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Attribute(attribute) => attribute.fmt(f),
        }
    }
}
