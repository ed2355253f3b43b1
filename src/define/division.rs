//! How one list of an operation, such as its operands, is divided among parts.
//!
//! With at most one part that is not single, the length of the list settles it. Otherwise an
//! attribute states the *segment sizes*, unless the definition says that they are equal.

use smallvec::SmallVec;

use super::attr::{self, Kind};
use super::{Arity, ints};
use crate::{Attribute, Context, NamedAttribute, Op};

/// The four flat lists that an operation has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum List {
    Operands,
    Results,
    Regions,
    Successors,
}

impl List {
    #[inline]
    pub(crate) fn len(self, op: Op<'_, '_>) -> usize {
        match self {
            List::Operands => op.num_operands(),
            List::Results => op.num_results(),
            List::Regions => op.num_regions(),
            List::Successors => op.num_successors(),
        }
    }

    /// What messages call one member.
    pub(crate) fn noun(self) -> &'static str {
        ["operand", "result", "region", "successor"][self as usize]
    }
}

/// How many members each part of a list has.
pub(super) type Sizes = SmallVec<[i32; 6]>;

/// Why a list cannot be divided. Of several, a declared operation reports the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Miscount {
    /// It is too short, or too long for parts that are all single.
    Length,
    /// Parts that must have one size cannot.
    Unequal,
    /// The attribute is missing.
    NoSizes,
    /// The attribute is no array of `i32`.
    NotSizes,
    /// The attribute has this many sizes, and not one for each part.
    SizeCount(usize),
    Negative,
    /// The sizes add up to this, and not to the length.
    Total(i64),
    /// The single part at this position has this size.
    Single(usize, i64),
    /// The optional part at this position has several members.
    Optional(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Division {
    /// The indices of its parts.
    pub(crate) parts: Vec<usize>,
    pub(super) arities: Vec<Arity>,
    /// How many of them are optional or variadic.
    pub(crate) flexible: usize,
    /// The attribute that holds their sizes, if they do not follow from the length of the list.
    pub(crate) segments: Option<&'static str>,
    /// Whether that attribute is among the discardable ones.
    pub(super) is_discardable: bool,
}

impl Division {
    #[inline]
    pub(crate) fn singles(&self) -> usize {
        self.parts.len() - self.flexible
    }

    /// Its parts, as bits.
    pub(super) fn set(&self) -> u64 {
        self.parts.iter().fold(0, |set, part| set | 1 << part)
    }

    /// The size of each part that is not single, where no attribute states it.
    #[inline]
    pub(super) fn share(&self, len: usize) -> usize {
        let spare = len.saturating_sub(self.singles());
        if self.flexible > 1 { spare / self.flexible } else { spare }
    }

    /// The attribute of `op` that states the sizes.
    #[inline]
    pub(crate) fn stated<'c>(&self, op: Op<'_, 'c>) -> Option<Attribute<'c>> {
        let name = self.segments?;
        if self.is_discardable { op.attribute(name) } else { op.property(name) }
    }

    /// The attribute that states `sizes`, if the list needs one.
    #[inline]
    pub(super) fn state<'c>(
        &self,
        context: &'c Context,
        sizes: impl Iterator<Item = i32>,
    ) -> Option<NamedAttribute<'c>> {
        let name = self.segments?;
        Some(NamedAttribute::new(name, Attribute::i32_array(context, &sizes.collect::<Sizes>())))
    }

    /// The size of each part of a list that is `len` long.
    #[inline]
    pub(crate) fn sizes(
        &self,
        stated: Option<Attribute<'_>>,
        len: usize,
    ) -> impl Iterator<Item = usize> {
        let (mut stated, share) = (stated.map(ints), self.share(len));
        self.arities.iter().map(move |&arity| match &mut stated {
            Some(stated) => stated.next().map_or(0, |size| size.max(0) as usize),
            None if arity == Arity::Single => 1,
            None => share,
        })
    }

    /// All that is wrong with a list that is `len` long, in the order in which IRDL looks for it.
    #[inline]
    pub(crate) fn miscounts(&self, op: Op<'_, '_>, len: usize) -> Vec<Miscount> {
        if self.flexible == 0 && len == self.parts.len() && self.segments.is_none() {
            return Vec::new();
        }
        self.flexible_miscounts(op, len)
    }

    fn flexible_miscounts(&self, op: Op<'_, '_>, len: usize) -> Vec<Miscount> {
        let mut found = Vec::new();
        if self.segments.is_some() {
            self.check_stated(self.stated(op), len, &mut found);
        }
        if len < self.singles() || self.flexible == 0 && len > self.singles() {
            found.push(Miscount::Length);
        } else if self.segments.is_none() {
            let share = self.share(len);
            if self.singles() + share * self.flexible != len {
                found.push(Miscount::Unequal);
            } else if share > 1 {
                let optional = self.arities.iter().position(|&arity| arity == Arity::Optional);
                found.extend(optional.map(Miscount::Optional));
            }
        }
        found
    }

    fn check_stated(&self, stated: Option<Attribute<'_>>, len: usize, found: &mut Vec<Miscount>) {
        let Some(stated) = stated else { return found.push(Miscount::NoSizes) };
        let Some(sizes) = attr::DenseI32Array::get(stated).map(ints) else {
            return found.push(Miscount::NotSizes);
        };
        let count = sizes.clone().count();
        if count != self.parts.len() {
            return found.push(Miscount::SizeCount(count));
        }
        let mut total = 0;
        for (position, (size, arity)) in sizes.zip(&self.arities).enumerate() {
            total += size;
            match (size, arity) {
                (..0, _) => found.push(Miscount::Negative),
                (0 | 2.., Arity::Single) => found.push(Miscount::Single(position, size)),
                (2.., Arity::Optional) => found.push(Miscount::Optional(position)),
                _ => {}
            }
        }
        if total != len as i64 {
            found.push(Miscount::Total(total));
        }
    }
}
