use dialect_registry::*;

use crate::{assert_prints, assert_refused};

#[test]
fn types_print_as_in_mlir() {
    let context = &Context::new();
    let (f32, i1) = (Type::f32(context), Type::i1(context));
    let function = Type::function(context, &[i1], &[]).unwrap();
    let number = |value| Attribute::integer(Type::i64(context), value).ok();
    assert_prints(Type::integer_with(context, 0, Signedness::Unsigned), "ui0");
    assert_prints(Type::function(context, &[f32, i1], &[function]), "(f32, i1) -> ((i1) -> ())");
    assert_prints(Type::scalable_vector(&[2, 4], &[false, true], f32), "vector<2x[4]xf32>");
    assert_prints(
        Type::tensor_with(&[DYNAMIC, 0], Type::complex(f32).unwrap(), number(1)),
        "tensor<?x0xcomplex<f32>, 1 : i64>",
    );
    assert_prints(Type::unranked_memref(f32, number(1)), "memref<*xf32, 1>");
    let layout = Attribute::strided(context, DYNAMIC, &[1]);
    assert_prints(
        Type::memref_with(&[4], f32, Some(layout), number(3)),
        "memref<4xf32, strided<[1], offset: ?>, 3>",
    );
}

#[test]
fn different_spellings_of_a_default_are_one_type() {
    let context = &Context::new();
    let f32 = Type::f32(context);
    let identity = Attribute::affine_map(context, 1, 0, &[AffineExpr::dim(context, 0)]).ok();
    let zero = Attribute::integer(Type::i32(context), 0).ok();
    assert_eq!(Type::memref_with(&[4], f32, identity, zero), Type::memref(&[4], f32));
    assert_eq!(Type::scalable_vector(&[4], &[false], f32), Type::vector(&[4], f32));
    assert_eq!(
        Attribute::typed_string("a", Type::none(context)),
        Ok(Attribute::string(context, "a"))
    );
}

#[test]
fn constructors_refuse_what_mlir_refuses() {
    let context = &Context::new();
    let (f32, none, unit) = (Type::f32(context), Type::none(context), Attribute::unit(context));
    let identity = Attribute::affine_map(context, 1, 0, &[AffineExpr::dim(context, 0)]).ok();
    assert_refused(Type::integer(context, 1 << 24), "limited to 16777215 bits");
    assert_refused(Type::complex(Type::index(context)), "invalid element type for complex");
    assert_refused(Type::vector(&[0], f32), "positive constant sizes");
    assert_refused(Type::vector(&[1], none), "vector elements must be");
    assert_refused(Type::tensor(&[-1], f32), "invalid tensor dimension size");
    assert_refused(Type::unranked_tensor(none), "invalid tensor element type");
    assert_refused(Type::memref(&[], none), "invalid memref element type");
    assert_refused(Type::memref_with(&[1, 1], f32, identity, None), "layout mismatch");
    assert_refused(
        Type::memref_with(&[1], f32, Some(Attribute::strided(context, 0, &[])), None),
        "number of strides",
    );
    assert_refused(Type::memref_with(&[1], f32, Some(unit), None), "not a memref layout");
    assert_refused(Type::unranked_memref(f32, Some(unit)), "unsupported memory space");
    assert_refused(Attribute::integer(f32, 1), "expected integer or index type");
    assert_refused(Attribute::float(none, 1.0), "expected floating point type");
    assert_refused(
        Attribute::affine_map(context, 1, 0, &[AffineExpr::symbol(context, 0)]),
        "only 0 symbols",
    );
    assert_refused(
        Dictionary::new(context, &[NamedAttribute::new("a", unit); 2]),
        "duplicate key 'a'",
    );
}

#[test]
fn wrapping_constructors_keep_the_low_bits_at_any_width() {
    let context = &Context::new();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let (width, unsigned, value) =
            (random.u32(2..128), random.bool(), random.i128(..) >> random.u32(..128));
        let signedness = if unsigned { Signedness::Unsigned } else { Signedness::Signless };
        let ty = Type::integer_with(context, width, signedness).unwrap();
        let top = value << (128 - width);
        let expected =
            if unsigned { (top as u128 >> (128 - width)) as i128 } else { top >> (128 - width) };
        let made = Attribute::wrapping_big_integer(ty, &value.into()).unwrap();
        assert_eq!(made.to_string(), format!("{expected} : {ty}"));
        assert_eq!(made.as_integer().unwrap().low_bits(), expected as u64);
        if let Ok(small) = i64::try_from(value) {
            assert_eq!(Attribute::wrapping_integer(ty, small), Ok(made));
        }
    }
    assert_eq!(Attribute::integer(Type::i1(context), 1), Ok(Attribute::bool(context, true)));
    assert_prints(
        Attribute::integer(Type::integer(context, Type::MAX_INTEGER_WIDTH).unwrap(), -1),
        "-1 : i16777215",
    );
}

#[test]
fn dictionaries_are_sorted_and_edited_by_name() {
    let context = &Context::new();
    let number = |value| Attribute::integer(Type::i64(context), value).unwrap();
    let entries: Vec<_> =
        (0..20).rev().map(|key| NamedAttribute::new(format!("k{key}"), number(key))).collect();
    let large = Dictionary::new(context, &entries).unwrap();
    assert!((0..20).all(|key| large.get(format!("k{key}")) == Some(number(key))));
    assert_eq!(large.without("k7").get("k7"), None);
    assert_eq!(large.without("k7").with("k7", number(7)), Ok(large));
    let small = Dictionary::empty(context)
        .with("b c", number(1))
        .unwrap()
        .with("a", Attribute::unit(context));
    assert_prints(small, r#"{a, "b c" = 1 : i64}"#);
}

#[test]
fn any_bytes_are_escaped() {
    let context = &Context::new();
    assert_eq!(
        Attribute::string(context, b"a\"\\\n\xFF~\x7F").to_string(),
        r#""a\22\\\0A\FF~\7F""#
    );
    let [root, nested] = ["a.b", "1é"].map(|name| StringAttr::new(context, name));
    assert_prints(Attribute::symbol_ref(root, &[nested]), r#"@a.b::@"1\C3\A9""#);
}

#[test]
fn locations_are_simplified_and_survive_being_attributes() {
    let context = &Context::new();
    let file = StringAttr::new(context, "f");
    let (point, unknown) = (Location::file(file, 1, 2), Location::unknown(context));
    let (short, long) =
        (Location::range(file, (1, 2), (1, 5)), Location::range(file, (1, 2), (3, 4)));
    assert_eq!(Location::range(file, (1, 2), (1, 2)), point);
    assert_eq!(Location::fused(context, &[unknown, point, point], None), Ok(point));
    let pair = Location::fused(context, &[point, short], None).unwrap();
    assert_prints(
        Location::fused(context, &[pair, short, long], None),
        r#"loc(fused["f":1:2, "f":1:2 to :5, "f":1:2 to 3:4])"#,
    );
    assert_prints(Location::fused(context, &[], Some(file.into())), r#"loc(fused<"f">[unknown])"#);
    let call = Location::call_site(Location::named(file, unknown).unwrap(), long).unwrap();
    assert_eq!(call.position().map(|position| (position.line, position.column)), Some((1, 2)));
    for location in [point, unknown, short, pair, call] {
        assert_eq!(location.to_attribute().as_location(), Some(location));
        assert_eq!(location.to_attribute().to_string(), location.to_string());
    }
}
