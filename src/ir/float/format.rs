//! The floating-point formats and how each lays out its bits.

/// Which bit patterns are not finite numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The largest exponent holds the infinities and NaNs.
    Ieee,
    /// No infinity. All ones, with either sign, is NaN.
    NanIsAllOnes,
    /// No infinity and no negative zero, whose pattern is NaN.
    NanIsNegativeZero,
    /// Every pattern is a number.
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) width: u32,
    /// Significant bits, the leading one included.
    pub(super) precision: u32,
    pub(super) bias: i32,
    pub(super) specials: Specials,
}

macro_rules! formats {
    ($($variant:ident $keyword:literal $width:literal $precision:literal $bias:literal $specials:ident,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $keyword, "`.")] $variant,)*
        }

        impl FloatFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The format whose type is written `keyword`.
            #[inline]
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// How its type is written.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            pub(crate) fn type_name(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!("builtin.", $keyword),)*
                }
            }

            #[inline]
            pub(super) fn layout(self) -> Layout {
                match self {
                    $(Self::$variant => Layout { width: $width, precision: $precision, bias: $bias, specials: Specials::$specials },)*
                }
            }
        }
    };
}

formats! {
    // variant, keyword, width, precision, bias, specials
    F4E2M1FN "f4E2M1FN" 4 2 1 None,
    F6E2M3FN "f6E2M3FN" 6 4 1 None,
    F6E3M2FN "f6E3M2FN" 6 3 3 None,
    F8E3M4 "f8E3M4" 8 5 3 Ieee,
    F8E4M3 "f8E4M3" 8 4 7 Ieee,
    F8E4M3FN "f8E4M3FN" 8 4 7 NanIsAllOnes,
    F8E4M3FNUZ "f8E4M3FNUZ" 8 4 8 NanIsNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8 4 11 NanIsNegativeZero,
    F8E5M2 "f8E5M2" 8 3 15 Ieee,
    F8E5M2FNUZ "f8E5M2FNUZ" 8 3 16 NanIsNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8 1 127 NanIsAllOnes,
    BF16 "bf16" 16 8 127 Ieee,
    F16 "f16" 16 11 15 Ieee,
    TF32 "tf32" 19 11 127 Ieee,
    F32 "f32" 32 24 127 Ieee,
    F64 "f64" 64 53 1023 Ieee,
    F80 "f80" 80 64 16383 Ieee,
    F128 "f128" 128 113 16383 Ieee,
}

impl FloatFormat {
    /// The bits in a value.
    #[inline]
    pub fn width(self) -> u32 {
        self.layout().width
    }

    /// The significant bits in a value, the leading one included.
    pub fn precision(self) -> u32 {
        self.layout().precision
    }
}
