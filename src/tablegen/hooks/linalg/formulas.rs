//! What each named operation computes from the elements of its operands.

use super::recipe::{Recipe, Slot};
use super::scalar::Sign::{Signed, Unsigned};
use super::scalar::*;
use crate::{Attribute, Error, NamedAttribute, Result, Type};

/// The body of a family of operations. `a`, `b`… are the inputs, and `out` is the output. All but
/// the first six convert their inputs to the type of `out`.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// `a`
    Input,
    /// The operation of this name, on the float `a`.
    Unary(&'static str),
    /// `1 / a`
    Reciprocal,
    /// `a * a`
    Square,
    /// `f(a, b)`
    Binary(Binary),
    /// `a ? b : c`
    Select,
    /// `a`
    Copy(Sign),
    /// `out + a * b`
    Contraction(Sign),
    /// `out + (a - c) * (b - d)`
    Quantized,
    /// `f(out, a)`. `b` only gives the window its shape.
    Pooling(Binary, Sign),
    /// A pseudo-random number between `a` and `b`, from the seed `c` and the position.
    Random,
}

impl Formula {
    /// That of the operation `linalg.NAME`. `cast` is what its attribute of that name says.
    #[rustfmt::skip]
    pub(super) fn of_operation(name: &str, cast: Sign) -> Option<Self> {
        Some(match name {
            "fill" => Formula::Input,
            "copy" => Formula::Copy(cast),
            "matmul" | "batch_matmul" | "contract" => Formula::Contraction(cast),
            "batch_reduce_matmul" | "dot" | "matvec" | "vecmat" | "batch_matvec" | "batch_vecmat"
            | "mmt4d" | "batch_mmt4d"
            | "conv_1d" | "conv_1d_ncw_fcw" | "conv_1d_nwc_wcf"
            | "conv_2d" | "conv_2d_nchw_fchw" | "conv_2d_nhwc_fhwc" | "conv_2d_nhwc_hwcf"
            | "conv_2d_ngchw_fgchw" | "conv_2d_ngchw_gfchw" | "conv_2d_nhwgc_gfhwc"
            | "conv_3d" | "conv_3d_ncdhw_fcdhw" | "conv_3d_ndhwc_dhwcf"
            | "depthwise_conv_1d_ncw_cw" | "depthwise_conv_1d_nwc_wc" | "depthwise_conv_1d_nwc_wcm"
            | "depthwise_conv_2d_nchw_chw" | "depthwise_conv_2d_nhwc_hwc"
            | "depthwise_conv_2d_nhwc_hwcm" | "depthwise_conv_3d_ncdhw_cdhw"
            | "depthwise_conv_3d_ndhwc_dhwc" | "depthwise_conv_3d_ndhwc_dhwcm"
                => Formula::Contraction(Signed),
            "quantized_matmul" | "quantized_batch_matmul"
            | "conv_2d_nchw_fchw_q" | "conv_2d_nhwc_fhwc_q" | "conv_2d_nhwc_hwcf_q"
            | "conv_2d_ngchw_gfchw_q" | "conv_2d_nhwgc_gfhwc_q" | "conv_3d_ndhwc_dhwcf_q"
            | "depthwise_conv_2d_nhwc_hwc_q" | "depthwise_conv_2d_nhwc_hwcm_q"
                => Formula::Quantized,
            "pooling_ncw_sum" | "pooling_nwc_sum" | "pooling_nchw_sum" | "pooling_nhwc_sum"
            | "pooling_ndhwc_sum" => Formula::Pooling(ADD, Signed),
            "pooling_ncw_max" | "pooling_nwc_max" | "pooling_nchw_max" | "pooling_nhwc_max"
            | "pooling_ndhwc_max" => Formula::Pooling(MAX, Signed),
            "pooling_nwc_min" | "pooling_nhwc_min" | "pooling_ndhwc_min"
                => Formula::Pooling(MIN, Signed),
            "pooling_nwc_max_unsigned" | "pooling_nhwc_max_unsigned"
                => Formula::Pooling(MAX_UNSIGNED, Unsigned),
            "pooling_nwc_min_unsigned" | "pooling_nhwc_min_unsigned"
                => Formula::Pooling(MIN_UNSIGNED, Unsigned),
            "fill_rng_2d" => Formula::Random,
            "max" => Formula::Binary(MAX),
            "min" => Formula::Binary(MIN),
            _ => return Self::of_kind(name),
        })
    }

    /// That of a kind of `linalg.elementwise`. Most kinds are also operations.
    pub(super) fn of_kind(kind: &str) -> Option<Self> {
        Some(match kind {
            "abs" => Formula::Unary("math.absf"),
            "ceil" => Formula::Unary("math.ceil"),
            "erf" => Formula::Unary("math.erf"),
            "exp" => Formula::Unary("math.exp"),
            "floor" => Formula::Unary("math.floor"),
            "log" => Formula::Unary("math.log"),
            "negf" => Formula::Unary("arith.negf"),
            "round" => Formula::Unary("math.round"),
            "rsqrt" => Formula::Unary("math.rsqrt"),
            "sqrt" => Formula::Unary("math.sqrt"),
            "tanh" => Formula::Unary("math.tanh"),
            "reciprocal" => Formula::Reciprocal,
            "square" => Formula::Square,
            "add" => Formula::Binary(ADD),
            "sub" => Formula::Binary(SUB),
            "mul" => Formula::Binary(MUL),
            "div" => Formula::Binary(DIV),
            "div_unsigned" => Formula::Binary(DIV_UNSIGNED),
            "max_signed" => Formula::Binary(MAX),
            "min_signed" => Formula::Binary(MIN),
            "max_unsigned" => Formula::Binary(MAX_UNSIGNED),
            "min_unsigned" => Formula::Binary(MIN_UNSIGNED),
            "powf" => Formula::Binary(POWF),
            "select" => Formula::Select,
            _ => return None,
        })
    }

    fn input_count(self) -> usize {
        use Formula::*;
        match self {
            Input | Unary(_) | Reciprocal | Square | Copy(_) => 1,
            Binary(_) | Contraction(_) | Pooling(..) => 2,
            Select | Random => 3,
            Quantized => 4,
        }
    }

    /// Adds its steps to a recipe that has only arguments.
    pub(super) fn write(self, recipe: &mut Recipe<'_, '_>) -> Result<()> {
        let (a, b, c, d, out) = (0, 1, 2, 3, self.input_count());
        if recipe.argument_count() != out + 1 {
            let (wanted, given) = (out + 1, recipe.argument_count());
            return Err(Error::new(format_args!("expects {wanted} operands, but got {given}")));
        }
        let ty = recipe.ty(out);
        recipe.yielded = match self {
            Formula::Input => a,
            Formula::Unary(name) => recipe.add(name, &[a], recipe.float_type(a)?),
            Formula::Reciprocal => {
                let one = recipe.float_constant(1.0, recipe.float_type(a)?)?;
                recipe.binary(DIV, one, a)?
            }
            Formula::Square => recipe.add("arith.mulf", &[a, a], recipe.float_type(a)?),
            Formula::Binary(function) => recipe.binary(function, a, b)?,
            Formula::Select => recipe.add("arith.select", &[a, b, c], recipe.ty(b)),
            Formula::Copy(sign) => recipe.cast(sign, a, ty)?,
            Formula::Contraction(sign) => {
                let factors = [recipe.cast(sign, a, ty)?, recipe.cast(sign, b, ty)?];
                add_product(recipe, out, factors)?
            }
            Formula::Quantized => {
                let factors = [difference(recipe, a, c, ty)?, difference(recipe, b, d, ty)?];
                add_product(recipe, out, factors)?
            }
            Formula::Pooling(function, sign) => {
                let element = recipe.cast(sign, a, ty)?;
                recipe.binary(function, out, element)?
            }
            Formula::Random => {
                let number = random(recipe, a, b, c)?;
                recipe.cast(Signed, number, ty)?
            }
        };
        match recipe.ty(recipe.yielded) {
            found if found == ty => Ok(()),
            found => Err(Error::new(format_args!("computes '{found}' for an output of '{ty}'"))),
        }
    }
}

fn add_product(recipe: &mut Recipe<'_, '_>, sum: Slot, [left, right]: [Slot; 2]) -> Result<Slot> {
    let product = recipe.binary(MUL, left, right)?;
    recipe.binary(ADD, sum, product)
}

fn difference<'c>(
    recipe: &mut Recipe<'_, 'c>,
    left: Slot,
    right: Slot,
    ty: Type<'c>,
) -> Result<Slot> {
    let (left, right) = (recipe.cast(Signed, left, ty)?, recipe.cast(Signed, right, ty)?);
    recipe.binary(SUB, left, right)
}

/// Two rounds of a linear congruential generator, scaled from 32 bits to the range.
fn random(recipe: &mut Recipe<'_, '_>, least: Slot, most: Slot, seed: Slot) -> Result<Slot> {
    let context = recipe.context();
    let (i32, i64, f64) = (Type::i32(context), Type::i64(context), Type::f64(context));
    let half_range = converted_constant(recipe, i32::MAX.into(), f64)?;
    let mut position = |dimension| {
        let dimension = NamedAttribute::new("dim", Attribute::integer(i64, dimension)?);
        let index = recipe.add_with("linalg.index", &[], [dimension], Type::index(context));
        recipe.cast(Signed, index, i32)
    };
    let (column, row) = (position(1)?, position(0)?);
    let mut state = seed;
    for coordinate in [row, column] {
        state = recipe.binary(ADD, coordinate, state)?;
        for (function, number) in [(MUL, 1_103_515_245), (ADD, 12_345)] {
            let number = converted_constant(recipe, number, i32)?;
            state = recipe.binary(function, state, number)?;
        }
    }
    let signed = recipe.cast(Signed, state, f64)?;
    let unsigned = recipe.binary(ADD, half_range, signed)?;
    let range = recipe.binary(SUB, most, least)?;
    let unit = recipe.float_constant(2.328_306_4e-10, f64)?;
    let scale = recipe.binary(MUL, range, unit)?;
    let offset = recipe.binary(MUL, unsigned, scale)?;
    recipe.binary(ADD, offset, least)
}

/// An `i64` constant, converted to `ty`.
fn converted_constant<'c>(recipe: &mut Recipe<'_, 'c>, value: i64, ty: Type<'c>) -> Result<Slot> {
    let constant = recipe.integer_constant(value, Type::i64(recipe.context()))?;
    recipe.cast(Signed, constant, ty)
}
