//! The constructors and the parser agree on which values a type holds.

use dialect_registry::{
    Attribute, BigInt, Context, FloatFormat, Type, parse_attribute, parse_type,
};

use crate::assert_refused;

#[test]
fn an_integer_fits_exactly_within_the_range_of_its_type() {
    let context = &Context::new();
    let mut ranges = vec![("index".to_owned(), BigInt::from(i64::MIN), BigInt::from(i64::MAX))];
    for width in 1..140u32 {
        let half = BigInt::from(1) << (width - 1);
        ranges.push((format!("i{width}"), -&half, &half * 2 - 1));
        ranges.push((format!("si{width}"), -&half, &half - 1));
        ranges.push((format!("ui{width}"), BigInt::ZERO, &half * 2 - 1));
    }
    for (name, least, most) in ranges {
        let ty = parse_type(context, name.as_str()).unwrap();
        for (value, fits) in [(&least - 1, false), (least, true), (&most + 1, false), (most, true)]
        {
            let made = Attribute::big_integer(ty, &value).ok();
            assert_eq!(made.is_some(), fits, "{value} : {ty}");
            assert_eq!(parse_attribute(context, format!("{value} : {ty}").as_str()).ok(), made);
            assert_eq!(
                parse_attribute(context, format!("dense<{value}> : tensor<{ty}>").as_str()).is_ok(),
                fits
            );
            if let Ok(value) = i128::try_from(&value) {
                assert_eq!(ty.check_integer(value).is_ok(), fits, "{value} : {ty}");
            }
            if let Ok(value) = i64::try_from(&value) {
                assert_eq!(Attribute::integer(ty, value).ok(), made);
            }
        }
    }
    assert_refused(
        Attribute::integer(parse_type(context, "si8").unwrap(), 200),
        "200 does not fit in 'si8'",
    );
}

#[test]
fn a_float_fits_unless_the_format_lacks_its_range_sign_or_class() {
    use FloatFormat::*;
    let context = &Context::new();
    for (format, value, nearest) in [
        (F4E2M1FN, 6.9, Some(6.0)),
        (F4E2M1FN, 7.0, None),
        (F4E2M1FN, f64::NAN, None),
        (F6E2M3FN, f64::NEG_INFINITY, None),
        (F8E4M3FN, 464.0, Some(448.0)),
        (F8E4M3FN, 465.0, None),
        (F8E4M3FN, f64::INFINITY, None),
        (F8E4M3FNUZ, -1000.0, None),
        (F8E8M0FNU, 4.0, Some(4.0)),
        (F8E8M0FNU, -2.0, None),
        (F8E8M0FNU, 1e39, None),
        (F16, 1e10, Some(f64::INFINITY)),
    ] {
        let ty = Type::float(context, format);
        let made = Attribute::float(ty, value).ok();
        assert_eq!(made.map(|made| made.as_float().unwrap().to_f64()), nearest, "{value} : {ty}");
        if value.is_finite() {
            assert_eq!(parse_attribute(context, format!("{value:.1} : {ty}").as_str()).ok(), made);
        }
    }
    assert!(
        Attribute::float(Type::float(context, F8E4M3FN), f64::NAN)
            .unwrap()
            .as_float()
            .unwrap()
            .is_nan()
    );
    assert_refused(
        Attribute::float(Type::float(context, F4E2M1FN), f64::NAN),
        "NaN does not fit in 'f4E2M1FN'",
    );
}
