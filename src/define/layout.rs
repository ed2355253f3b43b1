//! Which of an operation's operands, results, regions and successors belong to which part.

use std::ops::Range;

use super::division::{Division, List};
use super::{Arity, OpDefinition, Role};
use crate::{Attribute, Block, Context, InherentAttribute, Op, Region, Result, Type, Value};

fn list_of(role: Role) -> Option<List> {
    match role {
        Role::Operand(_) => Some(List::Operands),
        Role::Result(_) => Some(List::Results),
        Role::Region(_) => Some(List::Regions),
        Role::Successor => Some(List::Successors),
        Role::Attribute(..) => None,
    }
}

/// Where a part is in its list.
#[derive(Clone, Copy, Debug)]
struct Place {
    list: List,
    position: usize,
    flexible_before: usize,
    is_single: bool,
}

#[derive(Debug, Default)]
pub(super) struct Layout {
    lists: [Division; 4],
    /// By part. An attribute has none.
    places: Vec<Option<Place>>,
}

impl Layout {
    pub(super) fn new(definition: &OpDefinition) -> Self {
        let mut layout = Layout::default();
        for (index, part) in definition.parts.iter().enumerate() {
            let place = list_of(part.role).map(|list| {
                let (division, is_single) =
                    (&mut layout.lists[list as usize], part.arity == Arity::Single);
                let place = Place {
                    list,
                    position: division.parts.len(),
                    flexible_before: division.flexible,
                    is_single,
                };
                division.parts.push(index);
                division.arities.push(part.arity);
                division.flexible += usize::from(!is_single);
                place
            });
            layout.places.push(place);
        }
        for (list, name) in ["operandSegmentSizes", "resultSegmentSizes"].into_iter().enumerate() {
            let division = &mut layout.lists[list];
            let needs_sizes = division.flexible > 1 && !definition.equal_sizes;
            let has_sizes = definition.states_sizes.map_or(needs_sizes, |states| states[list]);
            division.segments = has_sizes.then_some(name);
            division.is_discardable = !definition.has_properties;
        }
        layout
    }

    #[inline]
    pub(super) fn list(&self, list: List) -> &Division {
        &self.lists[list as usize]
    }

    /// As in MLIR, sizes that are not given are zero. That can be right only if no part is single.
    pub(super) fn inherent_segments(&self) -> impl Iterator<Item = InherentAttribute> {
        fn zeros<const N: usize>(context: &Context) -> Result<Attribute<'_>> {
            Ok(Attribute::i32_array(context, &[0; N]))
        }
        let defaults =
            [zeros::<2>, zeros::<3>, zeros::<4>, zeros::<5>, zeros::<6>, zeros::<7>, zeros::<8>];
        self.lists.iter().filter_map(move |division| {
            let name = division.segments?;
            Some(
                match defaults
                    .get(division.flexible.wrapping_sub(2))
                    .filter(|_| division.singles() == 0)
                {
                    Some(&zeros) => InherentAttribute::with_default(name, zeros),
                    None => InherentAttribute::new(name),
                },
            )
        })
    }

    /// Where `part` is, if it is one member that always has the same position. Most parts are.
    #[inline]
    pub(super) fn fixed(&self, part: usize) -> Option<(List, usize)> {
        let place = self.places.get(part)?.as_ref()?;
        (place.is_single && place.flexible_before == 0).then_some((place.list, place.position))
    }

    /// The type of a [fixed](Self::fixed) operand or result.
    #[inline]
    pub(super) fn fixed_type<'c>(&self, op: Op<'_, 'c>, part: usize) -> Option<Type<'c>> {
        match self.fixed(part)? {
            (List::Operands, position) => op.operand(position).map(Value::ty),
            (List::Results, position) => op.result_types().nth(position),
            _ => None,
        }
    }

    /// The members of `part` that `op` has. It is within the list even if `op` does not verify.
    #[inline]
    pub(super) fn range(&self, op: Op<'_, '_>, part: usize) -> (List, Range<usize>) {
        match self.fixed(part) {
            Some((list, position)) if position < list.len(op) => (list, position..position + 1),
            _ => self.any_range(op, part),
        }
    }

    fn any_range(&self, op: Op<'_, '_>, part: usize) -> (List, Range<usize>) {
        let Some(&Some(place)) = self.places.get(part) else { return (List::Operands, 0..0) };
        let (division, len) = (self.list(place.list), place.list.len(op));
        let (start, size) = match division.segments {
            _ if place.is_single && place.flexible_before == 0 => (place.position, 1),
            Some(_) => {
                let mut sizes = division.sizes(division.stated(op), len);
                let start = sizes.by_ref().take(place.position).fold(0, usize::saturating_add);
                (start, sizes.next().unwrap_or(0))
            }
            None => {
                let each = division.share(len);
                (
                    place.position - place.flexible_before + place.flexible_before * each,
                    if place.is_single { 1 } else { each },
                )
            }
        };
        (place.list, start.min(len)..start.saturating_add(size).min(len))
    }

    #[inline]
    pub(super) fn values<'a, 'c>(&self, op: Op<'a, 'c>, part: usize) -> Values<'a, 'c> {
        let (list, range) = self.range(op, part);
        Values::of(op, list, range)
    }
}

/// An iterator over the members of one part of an operation.
#[derive(Clone, Debug)]
pub struct Group<'a, 'c, T> {
    op: Op<'a, 'c>,
    range: Range<usize>,
    get: fn(Op<'a, 'c>, usize) -> Option<T>,
}

/// Some of the operands, or of the results, of an operation.
pub type Values<'a, 'c> = Group<'a, 'c, Value<'a, 'c>>;
/// Some of its regions.
pub type Regions<'a, 'c> = Group<'a, 'c, Region<'a, 'c>>;
/// Some of its successors.
pub type Blocks<'a, 'c> = Group<'a, 'c, Block<'a, 'c>>;

impl<'a, 'c> Values<'a, 'c> {
    #[inline]
    pub(super) fn of(op: Op<'a, 'c>, list: List, range: Range<usize>) -> Self {
        Group { op, range, get: if list == List::Results { Op::result } else { Op::operand } }
    }

    /// Their types.
    #[inline]
    pub fn types(self) -> impl ExactSizeIterator<Item = Type<'c>> + Clone {
        self.map(Value::ty)
    }
}

impl<'a, 'c> Regions<'a, 'c> {
    #[inline]
    pub(super) fn within(op: Op<'a, 'c>, range: Range<usize>) -> Self {
        Group { op, range, get: Op::region }
    }
}

impl<'a, 'c> Blocks<'a, 'c> {
    #[inline]
    pub(super) fn within(op: Op<'a, 'c>, range: Range<usize>) -> Self {
        Group { op, range, get: Op::successor }
    }
}

impl<T> Group<'_, '_, T> {
    /// Where they are among all of the operation's operands, results, regions or successors.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }
}

impl<T> Iterator for Group<'_, '_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        (self.get)(self.op, self.range.next()?)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        (self.get)(self.op, self.range.nth(skipped)?)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.range.size_hint()
    }
}

impl<T> DoubleEndedIterator for Group<'_, '_, T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        (self.get)(self.op, self.range.next_back()?)
    }
}

impl<T> ExactSizeIterator for Group<'_, '_, T> {}

/// Reading an operation by the index of a part among [`parts`](Self::parts). A part of another role
/// has no members.
impl OpDefinition {
    /// The operands or results that make up a part.
    #[inline]
    pub fn values<'a, 'c>(&self, op: Op<'a, 'c>, part: usize) -> Values<'a, 'c> {
        match self.plan().layout.range(op, part) {
            (list @ (List::Operands | List::Results), range) => Values::of(op, list, range),
            _ => Values::of(op, List::Operands, 0..0),
        }
    }

    /// The regions that make up a part.
    #[inline]
    pub fn regions<'a, 'c>(&self, op: Op<'a, 'c>, part: usize) -> Regions<'a, 'c> {
        Regions::within(op, self.range_in(List::Regions, op, part))
    }

    /// The successors that make up a part.
    #[inline]
    pub fn successors<'a, 'c>(&self, op: Op<'a, 'c>, part: usize) -> Blocks<'a, 'c> {
        Blocks::within(op, self.range_in(List::Successors, op, part))
    }

    /// The names of the attributes that hold the sizes of its operand parts and of its result
    /// parts, where it needs them.
    pub fn segment_attributes(&self) -> [Option<&'static str>; 2] {
        [List::Operands, List::Results].map(|list| self.division(list).segments)
    }

    /// How one of its lists is divided among its parts.
    #[inline]
    pub(crate) fn division(&self, list: List) -> &Division {
        self.plan().layout.list(list)
    }

    #[inline]
    fn range_in(&self, wanted: List, op: Op<'_, '_>, part: usize) -> Range<usize> {
        let (list, range) = self.plan().layout.range(op, part);
        if list == wanted { range } else { 0..0 }
    }
}
