//! The folders of `arith`, against Rust's own arithmetic.

use dialect_registry::{Attribute, Context, Folded, parse_attribute, parse_module};

use crate::context;

/// What the last operation of `text` folds to: a constant, or the index of an operand of the first.
fn fold_last<'c>(context: &'c Context, text: &str) -> Vec<Result<Attribute<'c>, usize>> {
    let module = parse_module(context, text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let (first, op) =
        (module.root().children().next().unwrap(), module.root().children().last().unwrap());
    let constants: Vec<_> = op.operands().map(|operand| operand.constant().unwrap()).collect();
    let resolve = |folded| match folded {
        Folded::Constant(constant) => Ok(constant),
        Folded::Value(id) => {
            let position = || first.results().position(|result| result.id() == id).unwrap();
            module.value(id).unwrap().constant().unwrap().ok_or_else(position)
        }
        update => panic!("{update:?} is no result"),
    };
    op.fold(&constants).unwrap().into_iter().map(resolve).collect()
}

fn binary<'c>(
    context: &'c Context,
    name: &str,
    a: &str,
    b: &str,
    ty: &str,
) -> Option<Attribute<'c>> {
    let text = format!(
        "%a = arith.constant {a} : {ty}  %b = arith.constant {b} : {ty}  arith.{name} %a, %b : {ty}"
    );
    fold_last(context, &text).first().map(|folded| folded.unwrap())
}

macro_rules! integers_agree {
    ($test:ident, $signed:ty, $unsigned:ty) => {
        #[test]
        fn $test() {
            let (context, mut random, ty) =
                (context(), fastrand::Rng::with_seed(1), stringify!($signed));
            let edges = [
                0,
                1,
                -1,
                2,
                -7,
                <$signed>::BITS as $signed,
                <$signed>::BITS as $signed - 1,
                <$signed>::MIN,
                <$signed>::MAX,
            ];
            let mut pick = || {
                if random.bool() {
                    edges[random.usize(..edges.len())]
                } else {
                    random.i128(..) as $signed
                }
            };
            for (a, b) in (0..120).map(|_| (pick(), pick())) {
                let (ua, ub) = (a as $unsigned, b as $unsigned);
                let amount = u32::try_from(ub).unwrap_or(u32::MAX);
                let signed = |value: Option<$unsigned>| value.map(|value| value as $signed);
                let rounded = |step: $signed, is_due: bool| {
                    Some(a.checked_div(b)? + if a % b != 0 && is_due { step } else { 0 })
                };
                for (name, wanted) in [
                    ("addi", Some(a.wrapping_add(b))),
                    ("subi", Some(a.wrapping_sub(b))),
                    ("muli", Some(a.wrapping_mul(b))),
                    ("divsi", a.checked_div(b)),
                    ("divui", signed(ua.checked_div(ub))),
                    ("remsi", (b != 0).then(|| a.wrapping_rem(b))),
                    ("remui", signed(ua.checked_rem(ub))),
                    ("ceildivui", signed((ub != 0).then(|| ua.div_ceil(ub)))),
                    ("ceildivsi", rounded(1, (a < 0) == (b < 0))),
                    ("floordivsi", rounded(-1, (a < 0) != (b < 0))),
                    ("andi", Some(a & b)),
                    ("ori", Some(a | b)),
                    ("xori", Some(a ^ b)),
                    ("shli", a.checked_shl(amount)),
                    ("shrsi", a.checked_shr(amount)),
                    ("shrui", signed(ua.checked_shr(amount))),
                    ("maxsi", Some(a.max(b))),
                    ("minsi", Some(a.min(b))),
                    ("maxui", signed(Some(ua.max(ub)))),
                    ("minui", signed(Some(ua.min(ub)))),
                    ("cmpi slt,", Some(-<$signed>::from(a < b))),
                    ("cmpi uge,", Some(-<$signed>::from(ua >= ub))),
                ] {
                    let folded = binary(&context, name, &a.to_string(), &b.to_string(), ty);
                    let folded = folded.map(|constant| constant.as_integer().unwrap().to_big());
                    assert_eq!(folded, wanted.map(Into::into), "{name} {a}, {b}");
                }
            }
        }
    };
}

integers_agree!(bytes_fold_as_rust_computes, i8, u8);
integers_agree!(words_fold_as_rust_computes, i64, u64);
integers_agree!(wide_integers_fold_as_rust_computes, i128, u128);

#[test]
fn floats_fold_as_rust_computes() {
    let (context, mut random) = (context(), fastrand::Rng::with_seed(2));
    let edges = [
        0.0,
        -0.0,
        1.0,
        -1.5,
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        f32::from_bits(1),
    ];
    let mut pick = || {
        if random.bool() {
            edges[random.usize(..edges.len())]
        } else {
            f32::from_bits(random.u32(..))
        }
    };
    for (a, b) in (0..300).map(|_| (pick(), pick())) {
        let fold = |name| {
            binary(
                &context,
                name,
                &format!("{:#x}", a.to_bits()),
                &format!("{:#x}", b.to_bits()),
                "f32",
            )
            .unwrap()
        };
        let (greater, has_nan) =
            (if a.total_cmp(&b).is_gt() { a } else { b }, a.is_nan() || b.is_nan());
        for (name, wanted) in [
            ("addf", a + b),
            ("subf", a - b),
            ("mulf", a * b),
            ("divf", a / b),
            ("remf", a % b),
            ("maximumf", if has_nan { f32::NAN } else { greater }),
            (
                "maxnumf",
                if a.is_nan() {
                    b
                } else if b.is_nan() {
                    a
                } else {
                    greater
                },
            ),
        ] {
            let folded = fold(name).as_float().unwrap();
            assert!(
                if wanted.is_nan() {
                    folded.is_nan()
                } else {
                    folded.bits() == wanted.to_bits().into()
                },
                "{name} {a}, {b}"
            );
        }
        for (name, wanted) in [
            ("cmpf oeq,", a == b),
            ("cmpf olt,", a < b),
            ("cmpf uge,", has_nan || a >= b),
            ("cmpf une,", a != b),
        ] {
            assert_eq!(fold(name).as_bool(), Some(wanted), "{name} {a}, {b}");
        }
    }
}

#[test]
fn conversions_round_once_and_leave_poison_alone() {
    let context = context();
    for (name, input, output, wanted) in [
        ("extui", "-1 : i8", "i16", Some("255 : i16")),
        (
            "extsi",
            "dense<[-1, 2]> : vector<2xi8>",
            "vector<2xi16>",
            Some("dense<[-1, 2]> : vector<2xi16>"),
        ),
        ("trunci", "258 : i32", "i8", Some("2 : i8")),
        ("index_castui", "-1 : i32", "index", Some("4294967295 : index")),
        // Just above a tie: going through f64 would round down.
        ("sitofp", "1152921573326323713 : i64", "f32", Some("0x5D800001 : f32")),
        ("uitofp", "-1 : i128", "f64", Some("0x47F0000000000000 : f64")),
        ("sitofp", "-3 : i8", "f80", Some("-3.0 : f80")),
        ("fptosi", "-128.9 : f32", "i8", Some("-128 : i8")),
        ("fptosi", "128.0 : f32", "i8", None),
        ("fptoui", "-0.5 : f32", "i8", Some("0 : i8")),
        ("fptoui", "-1.0 : f32", "i8", None),
        ("fptoui", "0x7FC00000 : f32", "i32", None),
        ("truncf", "0.1 : f64", "f32", None),
        ("truncf %a upward", "0.1 : f64", "f32", None),
        ("truncf %a upward", "0.5 : f64", "f32", Some("0.5 : f32")),
        ("truncf", "0x7F800000 : f32", "f4E2M1FN", None),
        ("truncf", "3.5 : f32", "f8E8M0FNU", None),
        ("truncf", "4.0 : f32", "f8E8M0FNU", Some("4.0 : f8E8M0FNU")),
        ("truncf", "1.3 : f32", "f4E2M1FN", None),
        ("truncf %a to_nearest_even", "1.5 : f32", "f4E2M1FN", Some("1.5 : f4E2M1FN")),
        ("truncf %a to_nearest_even", "100.0 : f32", "f4E2M1FN", None),
        ("sitofp", "5 : i8", "f4E2M1FN", None),
        ("sitofp", "-6 : i8", "f4E2M1FN", Some("-6.0 : f4E2M1FN")),
        ("bitcast", "-1.0 : f32", "i32", Some("0xBF800000 : i32")),
        ("bitcast", "0x7FC1 : i16", "bf16", Some("0x7FC1 : bf16")),
    ] {
        let (operand, from) =
            (if name.contains('%') { "" } else { "%a" }, input.rsplit(" : ").next().unwrap());
        let folded = fold_last(
            &context,
            &format!("%a = arith.constant {input}  arith.{name} {operand} : {from} to {output}"),
        );
        let wanted =
            Vec::from_iter(wanted.map(|wanted| Ok(parse_attribute(&context, wanted).unwrap())));
        assert_eq!(folded, wanted, "{name} {input}");
    }
}

#[test]
fn identities_fold_without_constants() {
    let context = context();
    let constant = |text| Ok(parse_attribute(&context, text).unwrap());
    for (text, wanted) in [
        ("arith.addi %x, %zero : i8", vec![Err(0)]),
        ("arith.muli %x, %zero : i8", vec![constant("0 : i8")]),
        ("%d = arith.subi %x, %y : i8  arith.addi %y, %d : i8", vec![Err(0)]),
        ("%s = arith.addi %x, %y : i8  arith.subi %s, %x : i8", vec![Err(1)]),
        ("%s = arith.xori %x, %y : i8  arith.xori %y, %s : i8", vec![Err(0)]),
        ("%w = arith.extui %x : i8 to i32  arith.trunci %w : i32 to i8", vec![Err(0)]),
        ("arith.cmpi sle, %x, %x : i8", vec![constant("true")]),
        ("arith.addui_extended %x, %zero : i8, i1", vec![Err(0), constant("false")]),
        (
            "%a = arith.constant -2 : i8  arith.mului_extended %a, %a : i8",
            vec![constant("4 : i8"), constant("252 : i8")],
        ),
        ("%c = arith.constant false  arith.select %c, %x, %y : i8", vec![Err(1)]),
        ("%z = arith.constant -0.0 : f32  arith.addf %f, %z : f32", vec![Err(2)]),
        // Each of these has an input for which the tempting answer is wrong.
        ("%z = arith.constant 0.0 : f32  arith.addf %f, %z : f32", vec![]),
        ("arith.subf %f, %f : f32", vec![]),
        ("arith.cmpf oeq, %f, %f : f32", vec![]),
        ("arith.divui %x, %x : i8", vec![]),
        ("arith.divsi %zero, %x : i8", vec![]),
        ("arith.shli %zero, %x : i8", vec![]),
        (
            "%a = arith.constant dense<[1, 0]> : vector<2xi8>  arith.divui %a, %a : vector<2xi8>",
            vec![],
        ),
    ] {
        let inputs =
            "%x, %y, %f = unrealized_conversion_cast to i8, i8, f32  %zero = arith.constant 0 : i8";
        assert_eq!(fold_last(&context, &format!("{inputs}  {text}")), wanted, "{text}");
    }
}

#[test]
fn a_result_of_megabytes_is_not_computed() {
    let context = context();
    let widen = |to: &str| {
        let (values, from) = ("0102".repeat(500), "tensor<1000xi8>");
        let text = format!(
            "%a = arith.constant dense<\"0x{values}\"> : {from}  arith.extsi %a : {from} to {to}"
        );
        fold_last(&context, &text).len()
    };
    assert_eq!((widen("tensor<1000xi64>"), widen("tensor<1000xi65536>")), (1, 0));
}

#[test]
fn tensors_fold_as_their_elements_do_at_every_width() {
    let context = context();
    let (lhs, rhs) = (["-13", "7", "15"], ["3", "4", "2"]);
    for ty in ["i5", "i24", "i64", "i127", "i128", "i129", "i200"] {
        for name in ["addi", "subi", "muli", "xori", "divui", "divsi", "shrui", "shrsi", "maxui"] {
            let [a, b] = [lhs, rhs].map(|elements| format!("dense<[{}]>", elements.join(", ")));
            let folded = binary(&context, name, &a, &b, &format!("tensor<3x{ty}>"))
                .unwrap()
                .as_dense()
                .unwrap();
            for index in 0..3 {
                assert_eq!(
                    folded.get(index as u64),
                    binary(&context, name, lhs[index], rhs[index], ty),
                    "{name} {ty}"
                );
            }
        }
        assert_eq!(binary(&context, "muli", "-5", "3", ty).unwrap().as_i64(), Some(-15));
        assert_eq!(binary(&context, "divsi", "-13", "3", ty).unwrap().as_i64(), Some(-4));
    }
}

#[test]
fn extended_results_are_right_at_the_width_of_a_word_and_beyond() {
    let context = context();
    for (name, ty, results, low, high) in [
        ("mului_extended", "i64", "i64", "1 : i64", "-2 : i64"),
        ("mulsi_extended", "i64", "i64", "1 : i64", "0 : i64"),
        ("mului_extended", "i65", "i65", "1 : i65", "-2 : i65"),
        ("addui_extended", "i64", "i64, i1", "-2 : i64", "true"),
        ("addui_extended", "i128", "i128, i1", "-2 : i128", "true"),
    ] {
        let folded = fold_last(
            &context,
            &format!("%a = arith.constant -1 : {ty}  arith.{name} %a, %a : {results}"),
        );
        assert_eq!(
            folded,
            [low, high].map(|text| Ok(parse_attribute(&context, text).unwrap())),
            "{name} {ty}"
        );
    }
}

#[test]
fn no_fold_makes_elements_too_wide_to_read_back() {
    let context = context();
    let zeros = |ty| {
        fold_last(
            &context,
            &format!("%a = unrealized_conversion_cast to {ty}  arith.subi %a, %a : {ty}"),
        )
    };
    assert_eq!(
        zeros("vector<2xi65536>"),
        [Ok(parse_attribute(&context, "dense<0> : vector<2xi65536>").unwrap())]
    );
    assert_eq!(zeros("vector<2xi65537>"), []);
}
