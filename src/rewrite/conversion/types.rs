//! What each type becomes.

use std::fmt;
use std::sync::Arc;

use crate::ir::{Builder, Type, ValueId};
use crate::{Error, Result};

type Rule = dyn for<'c> Fn(Type<'c>, &TypeConverter) -> Result<Option<Vec<Type<'c>>>> + Send + Sync;
type Cast = dyn for<'c> Fn(&mut Builder<'_, 'c>, &[ValueId], &[Type<'c>]) -> Result<Option<Vec<ValueId>>>
    + Send
    + Sync;

/// Says which types a [conversion](super::Conversion) puts in place of each type: one, several or
/// none. A type that no rule applies to stays.
///
/// ```
/// use dialect_registry::rewrite::TypeConverter;
/// use dialect_registry::{Context, parse_type};
///
/// let mut types = TypeConverter::default();
/// types.add_rule(|ty, types| ty.as_tuple().map(|parts| types.convert_all(parts)).transpose());
///
/// let context = Context::new();
/// let flat = types.convert(parse_type(&context, "tuple<i1, tuple<f32, tuple<>>>")?)?;
/// assert_eq!(flat, [parse_type(&context, "i1")?, parse_type(&context, "f32")?]);
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone, Default)]
pub struct TypeConverter {
    rules: Vec<Arc<Rule>>,
    pub(super) casts: Vec<Arc<Cast>>,
}

impl TypeConverter {
    /// Adds a rule, which returns `None` for the types that it does not apply to. It gets the
    /// converter too, for the types inside a type. The first rule that applies decides.
    pub fn add_rule(
        &mut self,
        rule: impl for<'c> Fn(Type<'c>, &TypeConverter) -> Result<Option<Vec<Type<'c>>>>
        + Send
        + Sync
        + 'static,
    ) -> &mut Self {
        self.rules.push(Arc::new(rule));
        self
    }

    /// Adds a way to turn values into ones of the given types, for where converted and unconverted
    /// code meet in the end. It builds nothing and returns `None` if it does not apply. Where none
    /// applies, an `unrealized_conversion_cast` stays.
    pub fn add_cast(
        &mut self,
        cast: impl for<'c> Fn(
            &mut Builder<'_, 'c>,
            &[ValueId],
            &[Type<'c>],
        ) -> Result<Option<Vec<ValueId>>>
        + Send
        + Sync
        + 'static,
    ) -> &mut Self {
        self.casts.push(Arc::new(cast));
        self
    }

    /// The types that stand for `ty`.
    pub fn convert<'c>(&self, ty: Type<'c>) -> Result<Vec<Type<'c>>> {
        Ok(self.change(ty)?.unwrap_or_else(|| vec![ty]))
    }

    /// The type that stands for `ty`. It is an error if there are several or none.
    pub fn convert_one<'c>(&self, ty: Type<'c>) -> Result<Type<'c>> {
        match self.change(ty)?.as_deref() {
            None => Ok(ty),
            Some(&[one]) => Ok(one),
            Some(types) => Err(not_one(ty, types.len())),
        }
    }

    /// The types that stand for each of `types`, in one list.
    pub fn convert_all<'c>(&self, types: &[Type<'c>]) -> Result<Vec<Type<'c>>> {
        let groups = types.iter().map(|&ty| self.convert(ty));
        Ok(groups.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Whether all of `types` stay as they are.
    pub fn keeps<'c>(&self, types: impl IntoIterator<Item = Type<'c>>) -> Result<bool> {
        for ty in types {
            if self.change(ty)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What `ty` becomes, unless it stays.
    pub(super) fn change<'c>(&self, ty: Type<'c>) -> Result<Option<Vec<Type<'c>>>> {
        for rule in &self.rules {
            if let Some(types) = rule(ty, self)? {
                return Ok(Some(types).filter(|types| types[..] != [ty]));
            }
        }
        Ok(None)
    }
}

#[cold]
pub(super) fn not_one(ty: Type<'_>, count: usize) -> Error {
    Error::new(format_args!(
        "'{ty}' converts to {count} types where one is needed; use the call that takes several"
    ))
}

impl fmt::Debug for TypeConverter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TypeConverter({} rules)", self.rules.len())
    }
}
