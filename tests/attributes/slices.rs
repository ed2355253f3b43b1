//! Dense constants to and from slices.

use dialect_registry::*;

#[test]
fn numbers_come_back_as_they_went_in() -> Result<()> {
    let (context, mut rng) = (Context::new(), fastrand::Rng::with_seed(1));
    macro_rules! round_trip {
        ($($element:literal: $random:expr),*) => {$(
            for count in [0, 1, 2, 9] {
                let ty = parse_type(&context, &format!("tensor<{count}x{}>", $element))?;
                let numbers: Vec<_> = (0..count).map(|_| $random).collect();
                let dense = Attribute::dense_from_slice(ty, &numbers)?;
                assert_eq!(parse_attribute(&context, &dense.to_string())?, dense);
                let back = dense.as_dense().unwrap().to_vec();
                assert_eq!(back, Ok(numbers), "{ty}");
            }
        )*};
    }
    round_trip!("i1": rng.bool(), "i4": rng.i8(-8..8), "ui4": rng.u8(..16), "i16": rng.u16(..));
    round_trip!("si31": rng.i32(-99..99), "index": rng.i64(..), "ui64": rng.u64(..));
    round_trip!("f32": rng.f32(), "f64": rng.f64());
    Ok(())
}

#[test]
fn a_splat_takes_one_number_and_gives_all() -> Result<()> {
    let context = Context::new();
    let splat = |ty| Attribute::dense_from_slice(parse_type(&context, ty)?, &[-3i8]);
    assert_eq!(splat("vector<3xi8>")?.as_dense().unwrap().to_vec::<i8>()?, [-3; 3]);
    assert_eq!(splat("tensor<0xi8>")?.as_dense().unwrap().to_vec::<i8>()?.len(), 0);
    let huge = splat("tensor<4294967296x1073741824xi8>")?.as_dense().unwrap();
    assert!(huge.to_vec::<i8>().unwrap_err().to_string().contains("no memory"));
    Ok(())
}

#[test]
fn no_number_passes_for_another() -> Result<()> {
    let context = Context::new();
    let ty = |text| parse_type(&context, text).unwrap();
    let cause = |made: Result<Attribute>| made.unwrap_err().to_string();
    assert!(
        cause(Attribute::dense_from_slice(ty("tensor<2xf32>"), &[1i32, 2])).contains("not i32")
    );
    assert!(
        cause(Attribute::dense_from_slice(ty("tensor<2xi64>"), &[1i32, 2])).contains("not i32")
    );
    assert!(cause(Attribute::dense_from_slice(ty("tensor<1xtf32>"), &[1f32])).contains("not f32"));
    assert!(cause(Attribute::dense_from_slice(ty("tensor<1xui8>"), &[-1i8])).contains("not fit"));
    assert!(cause(Attribute::dense_from_slice(ty("tensor<1xi4>"), &[16u8])).contains("not fit"));
    assert!(
        cause(Attribute::dense_from_slice(ty("tensor<3xi8>"), &[1u8, 2])).contains("2 elements")
    );

    let dense = |text| parse_attribute(&context, text).unwrap().as_dense().unwrap();
    assert!(dense("dense<200> : tensor<1xui8>").to_vec::<i8>().is_err());
    assert!(dense("dense<-1> : tensor<1xsi8>").to_vec::<u8>().is_err());
    assert!(dense("dense<2> : tensor<1xi8>").to_vec::<bool>().is_err());
    assert_eq!(dense("dense<-1> : tensor<1xi8>").to_vec::<u8>()?, [255]);
    Ok(())
}
