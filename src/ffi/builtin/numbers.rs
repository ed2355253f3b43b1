//! C's numbers as the elements of dense attributes.

use super::not_a;
use crate::Type;
use crate::ffi::{Outcome, items};

/// A type of C that stands for an element. It has no padding.
pub(super) trait Number: Copy {
    /// The least and the greatest, unless it is a floating-point type.
    const BOUNDS: Option<[i128; 2]>;

    /// Its value, if it has [`BOUNDS`](Self::BOUNDS).
    fn to_integer(self) -> i128;

    /// An element of `width` bits from its stored bytes.
    fn read(bytes: &[u8], width: u32) -> Option<Self>;
}

macro_rules! numbers {
    ($($integer:ty)*; $($float:ty)*) => {
        $(impl Number for $integer {
            const BOUNDS: Option<[i128; 2]> = Some([Self::MIN as i128, Self::MAX as i128]);

            fn to_integer(self) -> i128 {
                self.into()
            }

            fn read(bytes: &[u8], width: u32) -> Option<Self> {
                let spare = Self::BITS - width.max(1);
                Some(Self::from_le_bytes(*bytes.first_chunk()?) << spare >> spare)
            }
        })*
        $(impl Number for $float {
            const BOUNDS: Option<[i128; 2]> = None;

            fn to_integer(self) -> i128 {
                self as i128
            }

            fn read(bytes: &[u8], _: u32) -> Option<Self> {
                Some(Self::from_le_bytes(*bytes.first_chunk()?))
            }
        })*
    };
}

numbers!(i8 u8 i16 u16 i32 u32 i64 u64; f32 f64);

/// Numbers as the bytes that the IR stores.
pub(super) unsafe fn bytes_of<'a, N: Number>(first: *const N, count: isize) -> Outcome<&'a [u8]> {
    // SAFETY: the C API's contract, and a number has no padding.
    unsafe { items(first.cast(), size_of_val(items(first, count)?) as isize) }
}

/// C's `int` booleans as the bytes that the IR stores.
pub(super) fn flags(values: &[i32]) -> Vec<u8> {
    values.iter().map(|&value| u8::from(value != 0)).collect()
}

/// Fails unless `element` is stored as `N` is. Otherwise its bits would pass for another number.
#[inline]
pub(super) fn check_layout<N: Number>(element: Type<'_>) -> Outcome {
    let (size, is_integer) = (size_of::<N>(), N::BOUNDS.is_some());
    let is_alike = match is_integer {
        true => element.integer_layout().is_some() && element.storage_size() == Some(size),
        false => element.is_float() && element.bit_width() == Some(8 * size as u32),
    };
    let kind = if is_integer { "integer" } else { "floating-point" };
    if is_alike {
        Ok(())
    } else {
        Err(not_a(&format!("{kind} elements of {size} bytes"), &element))
    }
}

/// Fails unless `element` holds each of `numbers`.
pub(super) fn check_values<N: Number>(element: Type<'_>, numbers: &[N]) -> Outcome {
    if N::BOUNDS
        .is_some_and(|bounds| bounds.iter().any(|&bound| element.check_integer(bound).is_err()))
    {
        numbers.iter().try_for_each(|number| element.check_integer(number.to_integer()))?;
    }
    Ok(())
}

/// The number at `index` among the stored `bytes`, whose layout has been checked.
#[inline]
pub(super) fn number_at<N: Number>(element: Type<'_>, bytes: &[u8], index: usize) -> Option<N> {
    // Only a signed number has a sign to extend.
    let width =
        element.integer_layout().filter(|&(_, is_unsigned)| !is_unsigned).map(|(width, _)| width);
    N::read(
        bytes.get(index.checked_mul(size_of::<N>())?..)?,
        width.unwrap_or(8 * size_of::<N>() as u32),
    )
}
