//! A pattern, and how it says what to do.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Rewriter, TypeConverter};
use crate::Result;
use crate::ir::{Attribute, Op, OpId, OpView, Value, ValueId};

/// The [group](Pattern::in_group) that the pass `canonicalize` applies, and that a pattern is in
/// unless it says otherwise.
pub const CANONICALIZE: &str = "canonicalize";

type Matcher = dyn for<'a, 'c> Fn(Op<'a, 'c>, Then<'a, 'c>) -> Option<Edit<'c>> + Send + Sync;

/// A rule for rewriting one kind of operation. The [module](super) has an example.
#[derive(Clone)]
pub struct Pattern {
    name: Cow<'static, str>,
    operation: Option<Cow<'static, str>>,
    group: Cow<'static, str>,
    benefit: i32,
    matcher: Arc<Matcher>,
}

/// Names a typed view whatever its lifetimes. [`operations!`](crate::operations) implements it.
pub trait ViewKind<'a, 'c, Outlives = &'a &'c ()> {
    /// The view with these lifetimes.
    type View: OpView<'a, 'c>;
}

impl Pattern {
    /// A pattern for the operation of the view `V`. `name` is for messages and options, and orders
    /// it among those that other extensions add.
    pub fn on<V: for<'a, 'c> ViewKind<'a, 'c>>(
        name: impl Into<Cow<'static, str>>,
        matcher: impl for<'a, 'c> Fn(<V as ViewKind<'a, 'c>>::View, Then<'a, 'c>) -> Option<Edit<'c>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        let operation = <V as ViewKind<'static, 'static>>::View::NAME;
        Self::on_name(operation, name, move |op, then| matcher(OpView::wrap(op), then))
    }

    /// A pattern for the operation called `operation`, which needs no view.
    pub fn on_name(
        operation: impl Into<Cow<'static, str>>,
        name: impl Into<Cow<'static, str>>,
        matcher: impl for<'a, 'c> Fn(Op<'a, 'c>, Then<'a, 'c>) -> Option<Edit<'c>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Pattern { operation: Some(operation.into()), ..Self::on_any(name, matcher) }
    }

    /// A pattern for every operation. Attached to a dialect, it sees those of that dialect.
    pub fn on_any(
        name: impl Into<Cow<'static, str>>,
        matcher: impl for<'a, 'c> Fn(Op<'a, 'c>, Then<'a, 'c>) -> Option<Edit<'c>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Pattern {
            name: name.into(),
            operation: None,
            group: CANONICALIZE.into(),
            benefit: 1,
            matcher: Arc::new(matcher),
        }
    }

    /// Patterns with a higher benefit are tried first. The default is 1.
    #[must_use]
    pub fn with_benefit(self, benefit: i32) -> Self {
        Pattern { benefit, ..self }
    }

    /// Puts it in another group than [`CANONICALIZE`], for the passes that ask for
    /// [that group](super::PatternSet::registered).
    #[must_use]
    pub fn in_group(self, group: impl Into<Cow<'static, str>>) -> Self {
        Pattern { group: group.into(), ..self }
    }

    /// What it is called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The operation that it is for, unless it is for all.
    pub fn operation(&self) -> Option<&str> {
        self.operation.as_deref()
    }

    pub(super) fn group(&self) -> &str {
        &self.group
    }

    pub(super) fn benefit(&self) -> i32 {
        self.benefit
    }

    /// `op` is one that it is for.
    #[inline]
    pub(super) fn matches<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        types: &'a TypeConverter,
    ) -> Option<Edit<'c>> {
        (self.matcher)(op, Then { op, types })
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pattern '{}'", self.name)
    }
}

/// What a pattern that has matched will do. [`Then`] makes it.
pub struct Edit<'c> {
    pub(super) run: Box<EditFn<'c>>,
    pub(super) is_attempt: bool,
}

/// Returns whether the pattern matched.
type EditFn<'c> = dyn FnOnce(&mut Rewriter<'_, 'c>) -> Result<bool> + 'c;

/// The ways in which a pattern can end once it has matched.
///
/// An edit cannot hold views, since it changes what they borrow. Move ids, types and attributes
/// into it.
#[derive(Clone, Copy)]
pub struct Then<'a, 'c> {
    op: Op<'a, 'c>,
    types: &'a TypeConverter,
}

impl<'a, 'c> Then<'a, 'c> {
    /// Makes any edit. An error ends the driver, and is reported at the operation.
    pub fn edit(
        self,
        edit: impl FnOnce(&mut Rewriter<'_, 'c>) -> Result<()> + 'c,
    ) -> Option<Edit<'c>> {
        Some(Edit { run: Box::new(|rewriter| edit(rewriter).map(|()| true)), is_attempt: false })
    }

    /// For a pattern that cannot look and edit in separate steps, such as one in another language.
    ///
    /// `attempt` returns whether it matched. If it did not, the driver goes on to the next pattern,
    /// or fails if it finds that the IR was changed all the same.
    pub fn attempt(
        self,
        attempt: impl FnOnce(&mut Rewriter<'_, 'c>) -> Result<bool> + 'c,
    ) -> Option<Edit<'c>> {
        Some(Edit { run: Box::new(attempt), is_attempt: true })
    }

    /// Replaces the operation by values that exist, one for each result.
    pub fn replace(self, values: impl IntoIterator<Item = Value<'a, 'c>>) -> Option<Edit<'c>> {
        // A cycle in a graph region can lead back to the operation.
        let id = |value: Value<'a, 'c>| (value.defining_op() != Some(self.op)).then(|| value.id());
        let values: SmallVec<[ValueId; 2]> = values.into_iter().map(id).collect::<Option<_>>()?;
        self.edit(move |rewriter| rewriter.replace(rewriter.root(), &values))
    }

    /// Replaces the operation by the one that `build` returns.
    pub fn replace_by(
        self,
        build: impl FnOnce(&mut Rewriter<'_, 'c>) -> Result<OpId> + 'c,
    ) -> Option<Edit<'c>> {
        self.edit(|rewriter| {
            let new = build(rewriter)?;
            rewriter.replace_by(rewriter.root(), new)
        })
    }

    /// Erases the operation, whose results nothing may use.
    pub fn erase(self) -> Option<Edit<'c>> {
        self.edit(|rewriter| {
            let root = rewriter.root();
            rewriter.erase(root)
        })
    }

    /// The type converter of the [conversion](super::Conversion). Under other drivers it keeps
    /// every type.
    pub fn types(self) -> &'a TypeConverter {
        self.types
    }
}

/// For patterns, where `?` means "no match".
impl<'a, 'c> Value<'a, 'c> {
    /// The operation that defines it, if that is a `V`.
    #[inline]
    pub fn defined_by<V: OpView<'a, 'c>>(self) -> Option<V> {
        self.defining_op()?.cast()
    }

    /// Like [`constant`](Self::constant). If that fails, the driver reports it when it comes to
    /// the constant.
    #[inline]
    pub fn as_constant(self) -> Option<Attribute<'c>> {
        self.constant().ok().flatten()
    }
}
