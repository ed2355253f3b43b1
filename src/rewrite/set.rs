//! Finding the patterns of an operation.
//!
//! A driver asks the name of an operation, and its dialect, when it first meets that name. The
//! question loads whatever could add to the answer, so the patterns depend on what is registered
//! and not on what is loaded.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::conversion::Bridges;
use super::{Pattern, TypeConverter};
use crate::ir::{Diagnostic, Module, OpId};
use crate::{Contributable, Error, OperationName, Result, Stage, Target};

/// The patterns that one contributor gives an operation, or all operations of a dialect.
pub trait Patterns: Send + Sync {
    /// Of two with the same benefit, the earlier is tried first.
    fn patterns(&self) -> &[Pattern];
}

crate::interface!(dyn Patterns);
impl Contributable for dyn Patterns {}

impl Patterns for Pattern {
    fn patterns(&self) -> &[Pattern] {
        std::slice::from_ref(self)
    }
}

impl Target<'_> {
    /// [Contributes](Self::contribute) a pattern to this operation or dialect, under the pattern's
    /// name.
    pub fn add_pattern(&mut self, pattern: Pattern) -> &mut Self {
        let name = [pattern.group(), "/", pattern.name()].concat();
        self.contribute::<dyn Patterns>(&name, pattern)
    }
}

impl Stage<'_> {
    /// Gives a pattern to the operation that it is for, or else to each dialect received.
    pub fn add_pattern(&mut self, pattern: Pattern) {
        if let Some(operation) = pattern.operation() {
            self.operation(operation).add_pattern(pattern.clone());
            return;
        }
        for namespace in self.namespaces() {
            self.dialect(namespace).add_pattern(pattern.clone());
        }
    }
}

/// The patterns that a driver applies: a list, a group of the registered ones, or both.
///
/// They are tried by falling benefit. Among equals, the list comes first, in its order. Then come
/// those that the operation was declared with, those that extensions gave it, by name, and likewise
/// those of its dialect.
#[derive(Clone, Debug, Default)]
pub struct PatternSet {
    list: Vec<Pattern>,
    group: Option<Cow<'static, str>>,
    only: Vec<String>,
    except: Vec<String>,
}

impl PatternSet {
    /// The patterns of `group` that dialects and extensions give to operations.
    pub fn registered(group: impl Into<Cow<'static, str>>) -> Self {
        PatternSet { group: Some(group.into()), ..Self::default() }
    }

    /// Adds a pattern to the list.
    pub fn add(&mut self, pattern: Pattern) -> &mut Self {
        self.list.push(pattern);
        self
    }

    /// Leaves out the patterns that are named in `except`, and, unless `only` is empty, those that
    /// are not named there.
    pub(crate) fn filtered(self, only: &[String], except: &[String]) -> Self {
        PatternSet { only: only.to_vec(), except: except.to_vec(), ..self }
    }

    fn allows(&self, pattern: &Pattern) -> bool {
        let is_in = |names: &[String]| names.iter().any(|name| name == pattern.name());
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.except)
    }
}

impl FromIterator<Pattern> for PatternSet {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        PatternSet { list: patterns.into_iter().collect(), ..Self::default() }
    }
}

impl Extend<Pattern> for PatternSet {
    fn extend<I: IntoIterator<Item = Pattern>>(&mut self, patterns: I) {
        self.list.extend(patterns);
    }
}

/// A set, with the patterns of each name that a driver has met.
pub(super) struct Lookup<'p, 'c> {
    set: &'p PatternSet,
    by_name: HashMap<OperationName<'c>, Range<usize>>,
    found: Vec<&'p Pattern>,
}

impl<'p, 'c: 'p> Lookup<'p, 'c> {
    pub(super) fn new(set: &'p PatternSet) -> Self {
        Lookup { set, by_name: HashMap::default(), found: Vec::new() }
    }

    /// Applies the first pattern that matches the operation `id`, and returns it.
    #[inline]
    pub(super) fn apply(
        &mut self,
        module: &mut Module<'c>,
        id: OpId,
        types: &TypeConverter,
        mut bridges: Option<&mut Bridges>,
    ) -> Result<Option<&'p Pattern>, Diagnostic> {
        let mut op = module.op(id)?;
        let range = match self.by_name.get(&op.name()) {
            Some(range) => range.clone(),
            None => self.find(op.name())?,
        };
        // That happens in graph regions and in blocks that have just been cut off. A pattern that
        // looks through its operand would go round for ever.
        if range.is_empty() || op.operands().any(|operand| operand.defining_op() == Some(op)) {
            return Ok(None);
        }
        for &pattern in &self.found[range] {
            let Some(edit) = pattern.matches(op, types) else { continue };
            if edit.make(pattern, module, id, types, bridges.as_deref_mut())? {
                return Ok(Some(pattern));
            }
            op = module.op(id)?;
        }
        Ok(None)
    }

    #[inline(never)]
    fn find(&mut self, name: OperationName<'c>) -> Result<Range<usize>> {
        let (set, start) = (self.set, self.found.len());
        let is_for_it =
            |pattern: &&Pattern| pattern.operation().is_none_or(|it| it == name.as_str());
        self.found.extend(set.list.iter().filter(is_for_it));
        if let Some(group) = &set.group {
            let is_wanted = |pattern: &&Pattern| pattern.group() == group && set.allows(pattern);
            for pattern in name.contributions::<dyn Patterns>()?.flat_map(Patterns::patterns) {
                if !is_for_it(&pattern) {
                    return Err(misplaced(pattern, name));
                }
                self.found.extend(Some(pattern).filter(is_wanted));
            }
            if let Some(dialect) = name.dialect()? {
                let all = dialect.contributions::<dyn Patterns>()?.flat_map(Patterns::patterns);
                self.found.extend(all.filter(is_for_it).filter(is_wanted));
            }
        }
        self.found[start..].sort_by_key(|pattern| Reverse(pattern.benefit()));
        self.by_name.insert(name, start..self.found.len());
        Ok(start..self.found.len())
    }
}

#[cold]
fn misplaced(pattern: &Pattern, name: OperationName<'_>) -> Error {
    let operation = pattern.operation().unwrap_or_default();
    Error::new(format_args!(
        "{pattern:?} is for '{operation}', but was given to '{name}'; give it to '{operation}'"
    ))
}
