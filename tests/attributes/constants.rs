use dialect_registry::ir::{Blob, Resource};
use dialect_registry::*;

use crate::{assert_prints, assert_refused};

fn integers<'c>(
    element: Type<'c>,
    shape: &[i64],
    values: impl IntoIterator<Item = i64>,
) -> Result<Attribute<'c>> {
    let values: Vec<_> = values
        .into_iter()
        .map(|value| Attribute::wrapping_integer(element, value).unwrap())
        .collect();
    Attribute::dense(Type::tensor(shape, element)?, &values)
}

#[test]
fn dense_elements_print_as_in_mlir() {
    let context = &Context::new();
    let (i1, i3) = (Type::i1(context), Type::integer(context, 3).unwrap());
    assert_prints(
        integers(i3, &[2, 1, 2], [1, -1, 3, 4]),
        "dense<[[[1, -1]], [[3, -4]]]> : tensor<2x1x2xi3>",
    );
    assert_prints(integers(i3, &[3], [7, -1, 15]), "dense<-1> : tensor<3xi3>");
    assert_prints(integers(i3, &[2, 0], []), "dense<> : tensor<2x0xi3>");
    assert_prints(
        integers(i1, &[1 << 40, 1 << 40], [1]),
        "dense<true> : tensor<1099511627776x1099511627776xi1>",
    );
    let packed = integers(i1, &[101], 0..101).unwrap();
    assert_eq!(packed.to_string(), r#"dense<"0xAAAAAAAAAAAAAAAAAAAAAAAA0A"> : tensor<101xi1>"#);
    assert_eq!(
        Attribute::dense_from_packed_bytes(
            packed.ty().unwrap(),
            &[&[0xAA; 12][..], &[0x0A]].concat()
        ),
        Ok(packed)
    );
    assert_eq!(Attribute::i32_array(context, &[1, -2]).to_string(), "array<i32: 1, -2>");
    assert_refused(integers(i3, &[3], [1, 2]), "neither one nor all");
    assert_refused(integers(i3, &[DYNAMIC], [1]), "static shape");
    assert_refused(Attribute::dense_array(i3, &[1]), "multiple of 8");
    assert_prints(
        Attribute::dense_array(Type::integer(context, 0).unwrap(), &[0, 0]),
        "array<i0: 0, 0>",
    );
}

#[test]
fn dense_elements_give_back_what_they_were_made_of() {
    let (context, mut random) = (&Context::new(), fastrand::Rng::with_seed(5));
    for _ in 0..500 {
        let format = FloatFormat::ALL[random.usize(..FloatFormat::ALL.len())];
        let scalar = if random.bool() {
            Type::float(context, format)
        } else {
            Type::integer(context, random.u32(..140)).unwrap()
        };
        let (complex, count) = (random.bool(), random.i64(1..6));
        let mut number = || match scalar.is_float() {
            true => Attribute::from_float(context, FloatValue::from_bits(format, random.u128(..))),
            false => Attribute::wrapping_big_integer(scalar, &random.i128(..).into()).unwrap(),
        };
        let element = |_| {
            if complex {
                Attribute::array(context, &[number(), number()]).unwrap()
            } else {
                number()
            }
        };
        let elements: Vec<_> = (0..count).map(element).collect();
        let ty =
            Type::tensor(&[count], if complex { Type::complex(scalar).unwrap() } else { scalar })
                .unwrap();
        let dense = Attribute::dense(ty, &elements).unwrap().as_dense().unwrap();
        assert_eq!((0..).map_while(|index| dense.get(index)).collect::<Vec<_>>(), elements);
    }
}

#[test]
fn sparse_elements_are_zero_where_not_listed() -> Result<()> {
    let context = &Context::new();
    let (i32, i64) = (Type::i32(context), Type::i64(context));
    let (ty, values) = (Type::tensor(&[3, 4], i32)?, integers(i32, &[2], [5, 6])?);
    let sparse = Attribute::sparse(ty, integers(i64, &[2, 2], [0, 1, 2, 3])?, values)?;
    assert_eq!(sparse.to_string(), "sparse<[[0, 1], [2, 3]], [5, 6]> : tensor<3x4xi32>");
    assert_eq!(sparse.extract_element(&[2, 3])?.and_then(Attribute::as_i64), Some(6));
    assert_eq!(sparse.extract_element(&[1, 1])?.and_then(Attribute::as_i64), Some(0));
    assert_refused(sparse.extract_element(&[3, 0]), "outside the shape");
    assert_refused(
        Attribute::sparse(ty, integers(i64, &[2, 2], [0, 1, 3, 3])?, values),
        "sparse index #1 is not contained",
    );
    Ok(())
}

#[test]
fn a_resource_is_read_once_it_has_contents() -> Result<()> {
    let context = &Context::new();
    let resource = Resource::new(context, "weights");
    let constant = Attribute::dense_resource(Type::tensor(&[2], Type::i32(context))?, resource)?;
    assert_eq!(constant.decode()?, None);
    let blob = Blob { alignment: 4, bytes: vec![1, 0, 0, 0, 2, 0, 0, 0] };
    resource.set_blob(blob.clone())?;
    assert_refused(resource.set_blob(blob), "already has its contents");
    assert_eq!(constant.decode()?.unwrap().to_string(), "dense<[1, 2]> : tensor<2xi32>");
    assert_eq!(constant.extract_element(&[1])?.and_then(Attribute::as_i64), Some(2));
    Ok(())
}

/// Reads `#codec<iota>` only whole, `#codec<seven>` only by element, and `#codec<wrong>` wrongly.
struct Codec;

fn body(constant: Attribute<'_>) -> &[u8] {
    let AttributeKind::Opaque { text, .. } = constant.kind() else {
        panic!("{constant} is not opaque")
    };
    text.body
}

impl ConstantHooks for Codec {
    fn decode<'c>(&self, constant: Attribute<'c>) -> Result<Option<Attribute<'c>>> {
        let element = Type::i32(constant.context());
        match body(constant) {
            b"iota" => integers(element, &[4], 0..4).map(Some),
            b"wrong" => integers(element, &[2], 0..2).map(Some),
            _ => Ok(None),
        }
    }

    fn extract_element<'c>(
        &self,
        constant: Attribute<'c>,
        _: &[u64],
    ) -> Result<Option<Attribute<'c>>> {
        (body(constant) == b"seven")
            .then(|| Attribute::integer(Type::i32(constant.context()), 7))
            .transpose()
    }
}

#[test]
fn a_dialect_reads_its_opaque_constants() -> Result<()> {
    let registry = DialectRegistry::new();
    registry.insert_dynamic("codec", |codec| {
        codec.allow_unknown_attributes();
        codec.attach::<dyn ConstantHooks>(Codec);
        Ok(())
    })?;
    let context = &Context::with_registry(&registry)?;
    context.allow_unregistered_dialects(true);
    let ty = Type::tensor(&[4], Type::i32(context))?;
    let constant = |dialect, body: &str| {
        Attribute::opaque(StringAttr::new(context, dialect), body.as_bytes(), &[], Some(ty))
    };
    assert_eq!(
        constant("codec", "iota")?.decode()?.unwrap().to_string(),
        "dense<[0, 1, 2, 3]> : tensor<4xi32>"
    );
    assert_eq!(
        constant("codec", "iota")?.extract_element(&[2])?.and_then(Attribute::as_i64),
        Some(2)
    );
    assert_eq!(
        constant("codec", "seven")?.extract_element(&[2])?.and_then(Attribute::as_i64),
        Some(7)
    );
    assert_eq!(constant("codec", "seven")?.decode()?, None);
    assert_eq!(constant("stranger", "iota")?.extract_element(&[2])?, None);
    assert_refused(constant("codec", "wrong")?.decode(), "dense elements of the same type");
    Ok(())
}
