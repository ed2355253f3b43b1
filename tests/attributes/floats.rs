use dialect_registry::FloatFormat::{self, *};
use dialect_registry::FloatValue;

fn read(format: FloatFormat, text: &str) -> Option<FloatValue> {
    match text.strip_prefix("0x") {
        Some(digits) => Some(FloatValue::from_bits(format, u128::from_str_radix(digits, 16).ok()?)),
        None => FloatValue::from_decimal(format, text),
    }
}

/// The right sides are what `mlir-opt` 22 prints.
#[test]
fn values_print_as_in_mlir() {
    for (format, literal, printed) in [
        (F32, "0.1", "1.000000e-01"),
        (F32, "3.14159265", "3.14159274"),
        (F32, "0.00123456789", "0.00123456784"),
        (F32, "1.2345678e-7", "1.23456786E-7"),
        (F32, "16777216.0", "0x4B800000"),
        (F32, "3.4028235e38", "3.40282347E+38"),
        (F32, "1.0e39", "0x7F800000"),
        (F64, "-0.0", "-0.000000e+00"),
        (F64, "0.69999999999999996", "0.69999999999999996"),
        (F64, "4.9e-324", "4.940660e-324"),
        (F16, "0.1", "9.997550e-02"),
        (F128, "0x3FFB999999999999A000000000000000", "0.100000000000000005551115123125782702"),
        (F80, "1.5", "1.500000e+00"),
        (F8E4M3FNUZ, "-0.0", "0.000000e+00"),
        (F8E8M0FNU, "0.0", "5.877470e-39"),
    ] {
        assert_eq!(read(format, literal).unwrap().to_string(), printed, "{literal} : {format:?}");
    }
}

#[test]
fn every_value_reads_back_from_its_text() {
    let mut random = fastrand::Rng::with_seed(2);
    for &format in FloatFormat::ALL {
        for round in 0..if format.width() > 64 { 300 } else { 3000 } {
            let value = match round % 2 {
                _ if format.width() <= 8 => FloatValue::from_bits(format, round),
                0 => FloatValue::from_bits(format, random.u128(..)),
                _ => FloatValue::from_f64(
                    format,
                    f64::from(random.i32(..) >> random.u32(..32)) / 1000.0,
                ),
            };
            assert_eq!(read(format, &value.to_string()), Some(value));
            if !value.is_nan() {
                assert_eq!(value.convert(F128).convert(format), value);
            }
        }
    }
}

#[test]
fn rounding_agrees_with_the_hardware_and_the_standard_library() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        // Few low bits make ties common.
        let wide =
            f64::from_bits(random.u64(0x3600 << 48..0x4900 << 48) & u64::MAX << random.u32(..30));
        assert_eq!(
            FloatValue::from_f64(F80, wide).convert(F32).bits(),
            (wide as f32).to_bits().into()
        );
        let text = format!("{}.{}e{}", random.u64(..), random.u64(..), random.i32(-350..300));
        assert_eq!(
            FloatValue::from_decimal(F128, &text).unwrap().to_f64(),
            text.parse::<f64>().unwrap(),
            "{text}"
        );
    }
}

#[test]
fn a_literal_is_rounded_once() {
    let bits = |format, text: &str| FloatValue::from_decimal(format, text).unwrap().bits();
    assert_eq!(bits(F32, "7.038531e-26"), 0x15AE_43FD);
    assert_eq!(bits(F80, "9007199254740993.0"), 0x4034_8000_0000_0000_0400);
    assert_eq!(bits(F128, "0.1"), 0x3FFB_9999_9999_9999_9999_9999_9999_999A);

    // An `f64` cannot tell these literals from the point halfway between two neighbours.
    let mut random = fastrand::Rng::with_seed(4);
    for &format in FloatFormat::ALL.iter().filter(|format| format.width() <= 32) {
        for _ in 0..100 {
            let below = random.u128(..1 << (format.width() - 1));
            let [low, high] =
                [below, below + 1].map(|bits| FloatValue::from_bits(format, bits).to_f64());
            if low < high && high.is_finite() {
                let halfway = format!("{:.200}", low.midpoint(high));
                let last = halfway.rfind(|digit| !"0.".contains(digit)).unwrap();
                let (kept, nines) = (&halfway[..last], halfway[last + 1..].replace('0', "9"));
                let less = format!("{kept}{}{nines}", halfway.as_bytes()[last] - b'1');
                assert_eq!(
                    [bits(format, &less), bits(format, &format!("{halfway}1"))],
                    [below, below + 1]
                );
            }
        }
    }
}

#[test]
fn wide_formats_keep_what_an_f64_would_lose() {
    let bits = |text: &str| FloatValue::from_decimal(F128, text).unwrap().bits();
    assert_eq!(
        bits("3.14159265358979323846264338327950288"),
        0x4000_921F_B544_42D1_8469_898C_C517_01B8
    );
    assert_eq!(bits("6.5e-4966"), 1);
    assert_eq!(bits("1.0e99999999999999999999"), 0x7FFF << 112);
    assert_eq!(bits("1.0e-99999999999999999999"), 0);
    assert_eq!(bits(&format!("1.{}1", "0".repeat(20_000))), 0x3FFF << 112);
}

#[test]
fn only_literals_are_read() {
    for text in ["", "-", "inf", "nan", "+1.0", ".5", "1.0f", "1.0e"] {
        assert_eq!(FloatValue::from_decimal(F32, text), None, "{text}");
    }
    assert_eq!(FloatValue::from_decimal(F8E8M0FNU, "-1.0"), None);
}
