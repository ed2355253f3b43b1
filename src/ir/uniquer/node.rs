//! What a handle points to, and what a node knows about everything beneath it.

use std::hash::Hash;
use std::mem::ManuallyDrop;

use super::{Arena, MAX_NESTING, ensure};
use crate::ir::{AffineExpr, Attribute, Location, Type};
use crate::{Context, Error, Result};

/// This node or one beneath it may print as an alias, or is numbered by the printer.
pub(in crate::ir) const MAY_ALIAS: u8 = 1;
/// This affine expression uses a dimension.
pub(in crate::ir) const HAS_DIM: u8 = 2;
/// This node or one beneath it may refer to a symbol.
pub(in crate::ir) const HAS_REFERENCE: u8 = 4;

/// What a node adds to its weight, besides its text and children.
pub(in crate::ir) const NODE_WEIGHT: u32 = 8;
/// A node of more weight is worth an alias in a file that would otherwise be huge.
pub(in crate::ir) const HEAVY: u32 = 1024;

/// The enum that describes a node. With borrowed slices it is also the key that finds one.
pub(in crate::ir) trait NodeKind<'k>: Copy + Eq + Hash {
    /// Moves every slice into `arena`.
    fn copy_into(&mut self, arena: &Arena<'k>);

    /// Visits every handle, in the order that the printer chooses aliases.
    fn for_each_child(self, visit: impl FnMut(Child<'k>));

    /// The flags that do not come from children. It is called once the kind has passed its checks.
    fn flags(self) -> u8;

    /// Whether `child` is a further link of the chain that this node is part of. Links add no
    /// depth, so every walk must follow them in a loop.
    fn continues_in(self, _child: Child<'k>) -> bool {
        false
    }
}

/// Something that a node holds.
#[derive(Clone, Copy)]
pub(in crate::ir) enum Child<'c> {
    Type(Type<'c>),
    Attribute(Attribute<'c>),
    Location(Location<'c>),
    Affine(AffineExpr<'c>),
    /// The context of a name or resource.
    Owner(&'c Context),
    /// About this many bytes of text.
    Text(usize),
}

pub(in crate::ir) struct Node<K> {
    pub(super) context: ContextRef,
    pub(super) summary: Summary,
    pub(in crate::ir) kind: K,
}

/// A borrow of a context, without the lifetime.
pub(super) struct ContextRef(ManuallyDrop<Context>);

impl ContextRef {
    /// # Safety
    ///
    /// It must not be used once `context` has begun to drop. That holds for a value that the
    /// context owns, if the value's own `drop` does not use it.
    pub(super) unsafe fn new(context: &Context) -> Self {
        // SAFETY: a `Context` is one pointer to data that never moves, and this copy is never
        // dropped.
        Self(ManuallyDrop::new(unsafe { std::ptr::read(context) }))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// About how many bytes the node prints without aliases, up to `u32::MAX`.
    weight: u32,
    /// The number of nodes on the longest path down, this one included.
    depth: u16,
    flags: u8,
}

impl<K> Node<K> {
    #[inline]
    pub(in crate::ir) fn context(&self) -> &Context {
        &self.context.0
    }

    #[inline]
    pub(in crate::ir) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    #[inline]
    pub(in crate::ir) fn has(&self, flag: u8) -> bool {
        self.summary.flags & flag != 0
    }

    #[inline]
    pub(in crate::ir) fn weight(&self) -> u32 {
        self.summary.weight
    }

    #[inline]
    pub(in crate::ir) fn depth(&self) -> usize {
        self.summary.depth.into()
    }

    #[inline]
    pub(in crate::ir) fn check_context(&self, context: &Context, what: &str) -> Result<()> {
        if self.context() == context { Ok(()) } else { Err(foreign(what)) }
    }
}

#[cold]
pub(super) fn foreign(what: &str) -> Error {
    Error::with_kind(
        crate::ErrorKind::OtherContext,
        format_args!(
            "this {what} belongs to another context: make it again in this one, or use `copy_to`"
        ),
    )
}

impl<'c> Child<'c> {
    #[inline]
    fn facts(self) -> (Option<(&'c Context, &'static str)>, Summary) {
        match self {
            Self::Type(ty) => (Some((ty.context(), "type")), ty.0.summary),
            Self::Attribute(attribute) => {
                (Some((attribute.context(), "attribute")), attribute.0.summary)
            }
            Self::Location(location) => {
                (Some((location.context(), "location")), location.anchor().0.summary)
            }
            Self::Affine(expr) => (Some((expr.context(), "affine expression")), expr.0.summary),
            Self::Owner(context) => (Some((context, "name or resource")), Summary::default()),
            Self::Text(bytes) => (
                None,
                Summary { weight: bytes.try_into().unwrap_or(u32::MAX), ..Summary::default() },
            ),
        }
    }

    pub(in crate::ir) fn weight(self) -> u32 {
        self.facts().1.weight
    }
}

impl Summary {
    /// Fails if a child belongs to another context or nests too deeply, and otherwise if `check`
    /// does.
    #[inline]
    pub(super) fn of<'k>(
        context: &Context,
        kind: impl NodeKind<'k>,
        check: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        let mut summary = Self { weight: NODE_WEIGHT, depth: 1, flags: 0 };
        let mut stranger = None;
        kind.for_each_child(|child| {
            let (owner, below) = child.facts();
            if let Some((_, what)) = owner.filter(|&(owner, _)| owner != context) {
                stranger = Some(what);
            }
            summary.weight = summary.weight.saturating_add(below.weight);
            summary.depth = summary.depth.max(below.depth + u16::from(!kind.continues_in(child)));
            summary.flags |= below.flags;
        });
        if let Some(what) = stranger {
            return Err(foreign(what));
        }
        ensure!(
            usize::from(summary.depth) <= MAX_NESTING,
            "types, attributes, locations and affine expressions may be nested at most \
             {MAX_NESTING} deep"
        );
        check()?;
        summary.flags |= kind.flags() | if summary.weight > HEAVY { MAY_ALIAS } else { 0 };
        Ok(summary)
    }
}
