//! Locations: where a piece of IR came from.

use std::fmt;

use foldhash::HashSet;

use super::{Attribute, AttributeKind, StringAttr};
use crate::ir::uniquer::Child;
use crate::ir::{Position, Printer};
use crate::{Context, Result};

/// Where a piece of IR came from.
///
/// Every operation has one, and nearly all are a different point in a file. So a point is not
/// interned: it is the file's name beside the line and column, and costs nothing to make. Other
/// kinds are interned. Either way equal locations compare equal in constant time.
///
/// ```
/// use dialect_registry::{Context, Location, StringAttr};
///
/// let context = Context::new();
/// let point = Location::file(StringAttr::new(&context, "a.mlir"), 3, 7);
/// let named = Location::named(StringAttr::new(&context, "sum"), point)?;
/// assert_eq!(named.to_string(), r#"loc("sum"("a.mlir":3:7))"#);
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location<'c> {
    /// The file's name for a point. Otherwise the location attribute, with line and column 0.
    anchor: Attribute<'c>,
    line: u32,
    column: u32,
}

/// What a [`Location`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum LocationKind<'c> {
    /// `unknown`.
    Unknown,
    /// `"file":1:2 to 3:4`. A point ends where it starts.
    File { file: StringAttr<'c>, line: u32, column: u32, end_line: u32, end_column: u32 },
    /// `"name"(child)`.
    Name { name: StringAttr<'c>, child: Location<'c> },
    /// `callsite(callee at caller)`.
    CallSite { callee: Location<'c>, caller: Location<'c> },
    /// `fused<metadata>[locations]`.
    Fused { locations: &'c [Location<'c>], metadata: Option<Attribute<'c>> },
}

impl<'c> Location<'c> {
    /// `unknown`.
    pub fn unknown(context: &'c Context) -> Self {
        Self::interned(Attribute::leaf(context, AttributeKind::Location(LocationKind::Unknown)))
    }

    /// `"file":line:column`.
    #[inline]
    pub fn file(file: StringAttr<'c>, line: u32, column: u32) -> Self {
        let anchor = Attribute::from(file);
        let anchor = if anchor.ty().is_none() {
            anchor
        } else {
            Attribute::string(file.context(), file.as_bytes())
        };
        Self { anchor, line, column }
    }

    /// `"file":line:column to end_line:end_column`.
    pub fn range(
        file: StringAttr<'c>,
        (line, column): (u32, u32),
        (end_line, end_column): (u32, u32),
    ) -> Self {
        let start = Self::file(file, line, column);
        match start.anchor.as_string() {
            Some(file) if (line, column) != (end_line, end_column) => {
                let kind = LocationKind::File { file, line, column, end_line, end_column };
                Self::interned(Attribute::leaf(file.context(), AttributeKind::Location(kind)))
            }
            _ => start,
        }
    }

    /// `"name"(child)`. With an unknown child it prints as `"name"`.
    pub fn named(name: StringAttr<'c>, child: Self) -> Result<Self> {
        Self::intern(name.context(), LocationKind::Name { name, child })
    }

    /// `callsite(callee at caller)`.
    pub fn call_site(callee: Self, caller: Self) -> Result<Self> {
        Self::intern(callee.context(), LocationKind::CallSite { callee, caller })
    }

    /// `fused<metadata>[locations]`, simplified as in MLIR: unknown and repeated locations go,
    /// fused ones with the same metadata are spliced in, and a lone location without metadata
    /// stands for itself.
    pub fn fused(
        context: &'c Context,
        locations: &[Self],
        metadata: Option<Attribute<'c>>,
    ) -> Result<Self> {
        let mut parts = Vec::with_capacity(locations.len());
        let (mut seen, mut spliced) = (HashSet::default(), HashSet::default());
        for location in locations {
            location.anchor.check_context(context)?;
            match location.kind() {
                LocationKind::Unknown => {}
                LocationKind::Fused { locations, metadata: inner } if inner == metadata => {
                    if spliced.insert(location) {
                        parts.extend(locations.iter().filter(|&part| seen.insert(part)));
                    }
                }
                _ => parts.extend(seen.insert(location).then_some(location)),
            }
        }
        if parts.is_empty() {
            parts.push(Self::unknown(context));
        }
        match (&parts[..], metadata) {
            (&[only], None) => Ok(only),
            (locations, _) => Self::intern(context, LocationKind::Fused { locations, metadata }),
        }
    }

    fn intern(context: &'c Context, kind: LocationKind<'_>) -> Result<Self> {
        Attribute::intern(context, AttributeKind::Location(kind), || Ok(())).map(Self::interned)
    }

    fn interned(anchor: Attribute<'c>) -> Self {
        Self { anchor, line: 0, column: 0 }
    }

    /// The context that owns this location.
    #[inline]
    pub fn context(self) -> &'c Context {
        self.anchor.context()
    }

    /// An error unless `context` owns this location.
    #[inline]
    pub fn check_context(self, context: &Context) -> Result<()> {
        self.anchor.0.check_context(context, "location")
    }

    /// What this location is made of.
    #[inline]
    pub fn kind(self) -> LocationKind<'c> {
        let Self { anchor, line, column } = self;
        match (anchor.kind(), anchor.as_string()) {
            (AttributeKind::Location(kind), _) => kind,
            (_, Some(file)) => {
                LocationKind::File { file, line, column, end_line: line, end_column: column }
            }
            _ => unreachable!("an anchor is a location or a file's name"),
        }
    }

    /// Whether this is `unknown`.
    #[inline]
    pub fn is_unknown(self) -> bool {
        matches!(self.kind(), LocationKind::Unknown)
    }

    /// This location as an attribute, which is one word. A point is interned now.
    pub fn to_attribute(self) -> Attribute<'c> {
        match self.anchor.kind() {
            AttributeKind::Location(_) => self.anchor,
            _ => Attribute::leaf(self.context(), AttributeKind::Location(self.kind())),
        }
    }

    /// The first place in a file that this location names. For a call site it is the callee's.
    ///
    /// The search gives up after 2,048 parts that are no place, since every error makes it.
    pub fn position(self) -> Option<Position> {
        self.find(|part| match part {
            LocationKind::File { file, line, column, .. } => {
                Some(Position { file: file.to_str_lossy().into(), line, column })
            }
            _ => None,
        })
    }

    /// The first name in it, within the same bound as [`position`](Self::position).
    pub(in crate::ir) fn first_name(self) -> Option<StringAttr<'c>> {
        self.find(|part| match part {
            LocationKind::Name { name, .. } => Some(name),
            _ => None,
        })
    }

    /// What `pick` makes of the first part that it takes, from the outside in.
    fn find<T>(self, pick: impl Fn(LocationKind<'c>) -> Option<T>) -> Option<T> {
        const MOST_PARTS: usize = 2048;
        // Locations share their parts, so `seen` is what keeps the search linear.
        let (mut pending, mut seen) =
            (smallvec::SmallVec::<[Self; 4]>::from_slice(&[self]), HashSet::default());
        while let Some(location) = pending.pop().filter(|_| seen.len() <= MOST_PARTS) {
            if let Some(found) = pick(location.kind()) {
                return Some(found);
            }
            match location.kind() {
                LocationKind::Unknown | LocationKind::File { .. } => {}
                _ if !seen.insert(location) => {}
                LocationKind::Name { child, .. } => pending.push(child),
                LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocationKind::Fused { locations, .. } => {
                    pending.extend(locations.iter().take(MOST_PARTS).rev().copied())
                }
            }
        }
        None
    }

    pub(in crate::ir) fn is_call_site(self) -> bool {
        matches!(self.kind(), LocationKind::CallSite { .. })
    }

    /// The node that keeps this location's context, depth and size.
    #[inline]
    pub(in crate::ir) fn anchor(self) -> Attribute<'c> {
        self.anchor
    }

    /// The same location in the context of `anchor`, which is a copy of its own.
    #[inline]
    pub(in crate::ir) fn with_anchor(self, anchor: Attribute<'_>) -> Location<'_> {
        Location { anchor, line: self.line, column: self.column }
    }
}

impl<'c> LocationKind<'c> {
    pub(super) fn for_each_child(self, mut visit: impl FnMut(Child<'c>)) {
        match self {
            Self::Unknown => {}
            Self::File { file, .. } => visit(Child::Attribute(file.into())),
            Self::Name { name, child } => {
                visit(Child::Attribute(name.into()));
                visit(Child::Location(child));
            }
            Self::CallSite { callee, caller } => {
                [callee, caller].map(Child::Location).into_iter().for_each(visit)
            }
            Self::Fused { locations, metadata } => {
                let locations = locations.iter().copied().map(Child::Location);
                metadata.map(Child::Attribute).into_iter().chain(locations).for_each(visit);
            }
        }
    }
}

impl<'c> Attribute<'c> {
    /// This attribute as a location, if it is one.
    pub fn as_location(self) -> Option<Location<'c>> {
        match self.kind() {
            AttributeKind::Location(LocationKind::File {
                file,
                line,
                column,
                end_line,
                end_column,
            }) if (line, column) == (end_line, end_column) => {
                Some(Location { anchor: file.into(), line, column })
            }
            AttributeKind::Location(_) => Some(Location::interned(self)),
            _ => None,
        }
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::display(f, |printer| printer.location(*self))
    }
}

impl fmt::Debug for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
