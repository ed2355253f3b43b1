//! Rust's numbers as the elements of dense constants.

use std::borrow::Cow;

use super::{Attribute, DenseElements};
use crate::ir::uniquer::ensure;
use crate::ir::{FloatFormat, Signedness, Type, TypeKind};
use crate::{Error, Result};

/// `bool`, an integer of up to 64 bits, `f32` or `f64`: what a dense constant goes
/// [from](Attribute::dense_from_slice) and [to](DenseElements::to_vec).
pub trait Number: Layout {}

pub(crate) use sealed::Layout;

mod sealed {
    use crate::ir::Type;

    /// How a [`Number`](super::Number) is stored.
    pub trait Layout: bytemuck::NoUninit {
        /// The least and the greatest, unless it is a floating-point type.
        const BOUNDS: Option<[i128; 2]>;

        /// Whether an element of this type is stored as it is.
        fn is_layout_of(element: Type<'_>) -> bool;

        /// Its value, if it has [`BOUNDS`](Self::BOUNDS).
        fn to_integer(self) -> i128;

        /// From its stored bytes. A signed number takes its sign from below the `spare` top bits.
        fn read(bytes: &[u8], spare: u32) -> Self;
    }
}

macro_rules! number {
    ($number:ty, $bounds:expr, |$element:ident| $is_layout:expr, |$read:ident, $spare:pat_param| $extend:expr) => {
        impl Number for $number {}

        impl Layout for $number {
            const BOUNDS: Option<[i128; 2]> = $bounds;

            #[inline]
            fn is_layout_of($element: Type<'_>) -> bool {
                $is_layout
            }

            fn to_integer(self) -> i128 {
                self as i128
            }

            #[inline]
            fn read(bytes: &[u8], $spare: u32) -> Self {
                let $read = Self::from_le_bytes(bytes.try_into().expect("the bytes of one element"));
                $extend
            }
        }
    };
    ($($integer:ty)*) => {$(
        number!(
            $integer,
            Some([Self::MIN as i128, Self::MAX as i128]),
            |it| it.integer_layout().is_some() && it.storage_size() == Some(size_of::<Self>()),
            |bits, spare| bits << spare >> spare
        );
    )*};
}

number!(i8 u8 i16 u16 i32 u32 i64 u64);
number!(f32, None, |it| it.kind() == TypeKind::Float(FloatFormat::F32), |value, _| value);
number!(f64, None, |it| it.kind() == TypeKind::Float(FloatFormat::F64), |value, _| value);

impl Number for bool {}

impl Layout for bool {
    const BOUNDS: Option<[i128; 2]> = Some([0, 1]);

    fn is_layout_of(element: Type<'_>) -> bool {
        element.is_i1()
    }

    fn to_integer(self) -> i128 {
        self.into()
    }

    #[inline]
    fn read(bytes: &[u8], _: u32) -> Self {
        bytes[0] != 0
    }
}

impl<'c> Attribute<'c> {
    /// `dense<..> : ty` from all its elements in row-major order, or from one for a splat.
    ///
    /// `N` must be of the elements' kind and size, such as `i64` for `index` and `i8` for `i4`, and
    /// each number must [fit](Type::check_integer). Other formats go through
    /// [bytes](Self::dense_from_bytes).
    ///
    /// ```
    /// use dialect_registry::{Attribute, Context, Type};
    ///
    /// let context = Context::new();
    /// let matrix = Type::tensor(&[2, 2], Type::i32(&context))?;
    /// let constant = Attribute::dense_from_slice(matrix, &[1, 2, 3, -4])?;
    /// assert_eq!(constant.to_string(), "dense<[[1, 2], [3, -4]]> : tensor<2x2xi32>");
    /// assert_eq!(constant.as_dense().unwrap().to_vec::<i32>()?, [1, 2, 3, -4]);
    /// assert!(Attribute::dense_from_slice(matrix, &[0.5f32]).is_err());
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    pub fn dense_from_slice<N: Number>(ty: Type<'c>, numbers: &[N]) -> Result<Self> {
        check_layout::<N>(ty.element_or_self())?;
        check_values(ty.element_or_self(), numbers)?;
        super::elements::check_count(ty, numbers.len())?;
        Self::dense_from_bytes(ty, &stored_bytes(numbers))
    }
}

impl DenseElements<'_> {
    /// All the elements in row-major order, also of a splat. `N` is as for
    /// [`dense_from_slice`](Attribute::dense_from_slice), and has the sign of a type that has one.
    pub fn to_vec<N: Number>(self) -> Result<Vec<N>> {
        let element = self.element_type();
        check_layout::<N>(element)?;
        if let TypeKind::Integer { signedness, .. } = element.kind() {
            let is_signed = N::BOUNDS.is_some_and(|[least, _]| least < 0);
            let other = if is_signed { Signedness::Unsigned } else { Signedness::Signed };
            ensure!(signedness != other, "{}", mismatch::<N>(element));
        }
        let count = usize::try_from(self.len()).unwrap_or(usize::MAX);
        let (mut numbers, spare) = (Vec::new(), spare_bits::<N>(element));
        numbers.try_reserve_exact(count).map_err(|_| {
            Error::new(format_args!("no memory for all elements of '{}'; use `get`", self.ty()))
        })?;
        let mut stored = self.bytes.chunks_exact(size_of::<N>()).map(|it| N::read(it, spare));
        match self.is_splat() {
            true => numbers.extend(stored.next().into_iter().cycle().take(count)),
            false => numbers.extend(stored),
        }
        Ok(numbers)
    }
}

/// Numbers as the little-endian bytes that the IR stores.
pub(crate) fn stored_bytes<N: Number>(numbers: &[N]) -> Cow<'_, [u8]> {
    let mut bytes = Cow::Borrowed(bytemuck::cast_slice(numbers));
    if cfg!(target_endian = "big") {
        bytes.to_mut().chunks_exact_mut(size_of::<N>()).for_each(<[u8]>::reverse);
    }
    bytes
}

/// Fails unless `element` is stored as `N` is. Otherwise its bits would pass for another number.
#[inline]
pub(crate) fn check_layout<N: Number>(element: Type<'_>) -> Result<()> {
    if N::is_layout_of(element) { Ok(()) } else { Err(mismatch::<N>(element)) }
}

#[cold]
fn mismatch<N>(element: Type<'_>) -> Error {
    Error::new(format_args!(
        "elements of '{element}' are not {}; use numbers of their kind and size, or bytes",
        std::any::type_name::<N>()
    ))
}

/// Fails unless `element` holds each of `numbers`.
fn check_values<N: Number>(element: Type<'_>, numbers: &[N]) -> Result<()> {
    let fits = |number| element.check_integer(number);
    if N::BOUNDS.is_some_and(|bounds| bounds.into_iter().try_for_each(fits).is_err()) {
        numbers.iter().try_for_each(|number| fits(number.to_integer()))?;
    }
    Ok(())
}

/// How many top bits of an `N` are only the sign of an `element`.
#[inline]
pub(crate) fn spare_bits<N>(element: Type<'_>) -> u32 {
    let signed = element.integer_layout().filter(|&(_, is_unsigned)| !is_unsigned);
    signed.map_or(0, |(width, _)| 8 * size_of::<N>() as u32 - width.max(1))
}
