//! Long and foreign things that real programs have, and small texts that stand for huge ones.

use dialect_registry::ir::AffineOp;
use dialect_registry::{
    AffineExpr, Context, Location, PrintOptions, StringAttr, parse_attribute, parse_location,
    parse_module,
};

use crate::{error, holding, reprint, reprint_with};

const WITH_LOCATIONS: PrintOptions = PrintOptions { debug_info: true, ..PrintOptions::GENERIC };

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn an_affine_sum_may_have_any_number_of_terms() {
    on_small_stack(|| {
        let (context, count) = (&Context::new(), 5000);
        let sum = |suffix: &str| joined(count, " + ", |dim| format!("d{dim}{suffix}"));
        let map = |sum: String| {
            format!("affine_map<({}) -> ({sum})>", joined(count, ", ", |dim| format!("d{dim}")))
        };
        for (written, printed) in [
            (sum(""), sum("")),
            (format!("({}) floordiv 2", sum(" * 6")), sum(" * 3")),
            (format!("(d1 + {}) mod 3", sum(" * 6")), "d1 mod 3".to_owned()),
        ] {
            assert!(
                parse_attribute(context, map(written).as_str()).unwrap().to_string()
                    == map(printed)
            );
        }
        let add = |sum, dim| {
            AffineExpr::binary(AffineOp::Add, sum, AffineExpr::dim(context, dim)).unwrap()
        };
        assert_eq!((1..5000).fold(AffineExpr::dim(context, 0), add).depth(), 2);
    });
}

#[test]
fn a_stack_of_calls_may_have_any_number_of_frames() {
    on_small_stack(|| {
        let (context, mut random) = (&Context::new(), fastrand::Rng::with_seed(5));
        let frame = |line| Location::file(StringAttr::new(context, "f"), line, 1);
        // The stack grows at the caller's end, at the callee's, or at either.
        for chance in [0.0, 1.0, 0.5] {
            let stack = (1..5000).fold(frame(0), |stack, line| match random.f64() < chance {
                true => Location::call_site(stack, frame(line)).unwrap(),
                false => Location::call_site(frame(line), stack).unwrap(),
            });
            assert_eq!(stack.position().is_some(), chance < 1.0);
            assert!(parse_location(context, stack.to_string().as_str()).unwrap() == stack);

            let text = format!(
                "module {{ module {{}} {stack} module attributes {{t.at = {stack}}} {{}} }}"
            );
            let printed =
                parse_module(context, text.as_str()).unwrap().root().to_text(&WITH_LOCATIONS);
            let module = parse_module(context, printed.as_str()).unwrap();
            assert!(module.root().children().next().unwrap().location() == stack);
        }
    });
}

#[test]
fn the_elements_of_another_dialects_type_are_kept_as_written() {
    for (written, printed) in [
        ("dense<[ 4,-9, // a comment\n 0x10]>", "dense<[4, -9, 0x10]>"),
        (
            r#"dense<[[(1.5, 2.0)], [true], ["a>\n"]]>"#,
            r#"dense<[[(1.5,2.0)], [true], ["a>\0A"]]>"#,
        ),
        ("dense<>", "dense<>"),
        ("sparse<[[0]],[7]>", "sparse<[[0]], [7]>"),
        ("dense_resource<blob>", "dense_resource<blob>"),
    ] {
        let text = reprint(holding(&format!("{written} : !d.array<3xi32>")));
        assert!(text.contains(&format!("{printed} : !d.array<3xi32>")), "{text}");
        assert_eq!(reprint(&text), text);
    }
    assert!(error(holding("dense<[1 2]> : !d.array<2xi8>")).message().contains("expected"));
    assert!(error(holding("dense<1> : i8")).message().contains("must be a shaped type"));
}

#[test]
fn elements_of_any_rank_read_back_at_any_depth() {
    for (rank, depth) in [(63, 0), (63, 500), (64, 500), (600, 0)] {
        let dense = format!(r#"dense<"0x0102"> : tensor<{}2xi8>"#, "1x".repeat(rank));
        let printed =
            reprint(holding(&format!("{}{dense}{}", "[".repeat(depth), "]".repeat(depth))));
        assert_eq!(reprint(&printed), printed);
    }
}

#[test]
fn what_aliases_expand_to_is_bounded_in_total() {
    let many = joined(10_000, ",", |_| "i1".to_owned());
    let casts = "unrealized_conversion_cast to !m\n".repeat(1000);
    let frames = joined(10_000, ",", |line| format!(r#""f":{line}:1"#));
    for (text, cause) in [
        (format!("!f = () -> ({many})\n{}", "\"t.a\"() : !f\n".repeat(1000)), "through aliases"),
        (format!("!m = memref<{}i1>\n{casts}", "1x".repeat(10_000)), "through aliases"),
        (
            format!("#l = loc(fused[{frames}])\n#m = loc(fused[{}])", ["#l"; 1000].join(",")),
            "fused locations",
        ),
    ] {
        let message = error(text).message().to_owned();
        assert!(message.contains(cause) && message.contains("64 MiB plus 32 times"), "{message}");
    }
}

#[test]
fn a_large_attribute_that_nothing_takes_apart_may_be_used_freely() {
    let text = format!(
        "#a = \"{}\"\n{}",
        "x".repeat(100_000),
        format!("{}\n", holding("#a")).repeat(5000)
    );
    let printed = reprint_with(text, &PrintOptions::default()).unwrap();
    assert!(printed.len() < 1 << 20);
    assert_eq!(reprint(&printed), printed);
}

#[test]
fn printing_without_aliases_is_bounded_in_total() {
    let print = |size, uses| {
        let text = format!(
            "#a = \"{}\"\n{}",
            "x".repeat(size),
            holding(&format!("[{}]", vec!["#a"; uses].join(",")))
        );
        let context = Context::new();
        context.allow_unregistered_dialects(true);
        let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
        parse_module(&context, text.as_str())
            .unwrap()
            .root()
            .write_to(&mut std::io::sink(), &options)
    };
    print(2000, 1000).unwrap();
    assert!(print(60_000, 3000).unwrap_err().to_string().contains("repeat too often"));
}

#[test]
fn the_name_of_an_alias_is_cut_short() {
    let name = "n".repeat(1000);
    assert!(reprint(format!("#{name} = 1\n{}", holding(&format!("#d.x<#{name}>")))).len() < 300);
}
