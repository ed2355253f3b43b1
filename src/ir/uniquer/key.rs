//! What a table is probed with.
//!
//! A [`NodeKind`] is a key as it stands. But its derived `Hash` and `Eq` cover every variant, are
//! too large to inline, and triple the cost of a hit. So the common variants are interned through
//! [`key!`], which hashes and compares only their own fields. The two hash differently: a variant
//! must be interned through `key!` everywhere or nowhere.

use std::hash::{Hash, Hasher};

use foldhash::fast::FoldHasher;

use super::NodeKind;
use crate::core::sync::same_bytes;
use crate::ir::{
    AffineExpr, AffineOp, Attribute, FloatFormat, IntegerValue, NamedAttribute, Signedness, Type,
};

pub(in crate::ir) trait Probe<K>: Copy {
    fn hash_into(self, state: &mut FoldHasher<'static>);
    fn matches(self, stored: &K) -> bool;
    fn kind(self) -> K;
}

impl<'k, K: NodeKind<'k>> Probe<K> for K {
    #[inline]
    fn hash_into(self, state: &mut FoldHasher<'static>) {
        self.hash(state);
    }

    #[inline]
    fn matches(self, stored: &K) -> bool {
        self == *stored
    }

    #[inline]
    fn kind(self) -> K {
        self
    }
}

/// The three methods of a [`Probe`], as [`key!`] writes them.
#[derive(Clone, Copy)]
pub(in crate::ir) struct Variant<H, M, B>(H, M, B);

impl<H, M, B> Variant<H, M, B> {
    #[inline]
    pub(in crate::ir) fn new<K>(hash: H, matches: M, kind: B) -> Self
    where
        H: Fn(&mut FoldHasher<'static>),
        M: Fn(&K) -> bool,
        B: Fn() -> K,
    {
        Self(hash, matches, kind)
    }
}

impl<K, H, M, B> Probe<K> for Variant<H, M, B>
where
    H: Fn(&mut FoldHasher<'static>) + Copy,
    M: Fn(&K) -> bool + Copy,
    B: Fn() -> K + Copy,
{
    #[inline]
    fn hash_into(self, state: &mut FoldHasher<'static>) {
        self.0(state);
    }

    #[inline]
    fn matches(self, stored: &K) -> bool {
        self.1(stored)
    }

    #[inline]
    fn kind(self) -> K {
        self.2()
    }
}

/// The [`Probe`] for a variant whose fields are local variables: `key!(TypeKind::Float(format))`.
macro_rules! key {
    ($kind:ident::$variant:ident { $($field:ident),* $(,)? }) => { key!([$kind::$variant { $($field),* }] $($field)*) };
    ($kind:ident::$variant:ident($($field:ident),*)) => { key!([$kind::$variant($($field),*)] $($field)*) };
    ([$($variant:tt)*] $($field:ident)*) => {
        $crate::ir::uniquer::Variant::new(
            #[inline]
            move |_state| { $($crate::ir::uniquer::Field::hash_field($field, _state);)* },
            #[inline]
            move |stored| {
                let wanted = key!(@list $($field)*);
                matches!(*stored, $($variant)* if $crate::ir::uniquer::Field::same(key!(@list $($field)*), wanted))
            },
            #[inline]
            move || $($variant)*,
        )
    };
    (@list) => { () };
    (@list $first:ident $($rest:ident)*) => { ($first, key!(@list $($rest)*)) };
}
pub(in crate::ir) use key;

/// A field of a variant, hashed and compared in the way that is quickest for a few words.
pub(in crate::ir) trait Field: Copy + Eq + Hash {
    #[inline]
    fn hash_field(self, state: &mut impl Hasher) {
        self.hash(state);
    }

    #[inline]
    fn same(self, other: Self) -> bool {
        self == other
    }
}

macro_rules! plain_fields {
    ($($field:ty),*) => { $(impl Field for $field {})* };
}
plain_fields!((), bool, u32, i64, Signedness, FloatFormat, AffineOp);
plain_fields!(Type<'_>, Attribute<'_>, AffineExpr<'_>, NamedAttribute<'_>, IntegerValue<'_>);

impl<A: Field, B: Field> Field for (A, B) {
    #[inline]
    fn same(self, other: Self) -> bool {
        self.0.same(other.0) && self.1.same(other.1)
    }
}

impl<T: Field> Field for Option<T> {
    #[inline]
    fn hash_field(self, state: &mut impl Hasher) {
        self.inspect(|field| field.hash_field(state));
    }
}

impl<T: Field> Field for &[T] {
    #[inline]
    fn hash_field(self, state: &mut impl Hasher) {
        // Without the length, `[1]` and `[1, 0]` could be padded to the same words.
        state.write_usize(self.len());
        self.iter().for_each(|item| item.hash_field(state));
    }

    #[inline]
    fn same(self, other: Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a == b)
    }
}

impl Field for &[u8] {
    #[inline]
    fn hash_field(self, state: &mut impl Hasher) {
        state.write(self);
    }

    #[inline]
    fn same(self, other: Self) -> bool {
        same_bytes(self, other)
    }
}
