use dialect_registry::*;
use fastrand::Rng;

use crate::toy::{self, find, parse};

const BRANCHES: &str = r#""builtin.module"() ({
  "x.f"() ({
  ^bb0(%arg1: i1):
    %1:2 = "x.pair"(%arg1) <"any"> : (i1) -> (i1, i8)
    "x.br"(%1#1)[^bb2, ^bb1, ^bb2] {a = 1 : i64} : (i8) -> ()
  ^bb1(%2: i8):  // pred: ^bb0
    "x.br"()[^bb2] : () -> ()
  ^bb2:  // 3 preds: ^bb0, ^bb0, ^bb1
    "x.end"() : () -> ()
  ^bb3:  // no predecessors
    "x.end"() : () -> ()
  }, {
  }) : () -> ()
  "x.g"() ({
  ^bb0(%arg0: i1):
    %0 = "x.f"() : () -> (() -> ())
  }) : () -> ()
}) : () -> ()
"#;

#[test]
fn the_generic_form_numbers_regions_from_last_to_first() {
    let context = toy::context();
    assert_eq!(parse(&context, BRANCHES).root().to_text(&PrintOptions::GENERIC), BRANCHES);
}

#[test]
fn a_part_prints_with_the_names_it_has_in_the_whole() {
    let context = toy::context();
    let module = parse(&context, BRANCHES);
    let pair = module.op(find(&module, "x.pair")).unwrap();
    assert_eq!(
        pair.to_text(&PrintOptions::GENERIC),
        r#"%1:2 = "x.pair"(%arg1) <"any"> : (i1) -> (i1, i8)"#
    );
    assert_eq!(pair.to_string(), r#"%0:2 = "x.pair"(%arg0) <"any"> : (i1) -> (i1, i8)"#);
    assert_eq!(pair.result(1).unwrap().name(&PrintOptions::default()), "%0#1");
    assert_eq!(pair.operand(0).unwrap().to_string(), "<block argument> of type 'i1' at index: 0");
    let block = pair.block().unwrap().next().unwrap();
    assert_eq!(block.to_string(), "^bb1(%1: i8):  // pred: ^bb0\n  \"x.br\"()[^bb2] : () -> ()\n");
    let outline = PrintOptions { skip_regions: true, ..PrintOptions::default() };
    assert_eq!(pair.parent_op().unwrap().to_text(&outline), r#""x.f"() ({...}, {...}) : () -> ()"#);
}

#[test]
fn suggested_names_are_made_valid_and_unique() {
    let context = toy::context();
    let text = r#"
        %a:4 = "toy.named"() {results = ["c", "1 +", 0, ""]} : () -> (i1, i1, i1, i1)
        %b = "toy.named"(%a#2) {results = ["arg1"]} : (i1) -> i1
        "toy.named"() ({
        ^a(%x: i1, %y: i1, %z: i1):
          %c:2 = "toy.named"() {results = ["c", "arg0"]} : () -> (i1, i1)
          "toy.end"()[^b, ^c] : () -> ()
        ^b:
          "toy.end"() : () -> ()
        ^c:
          "toy.end"() : () -> ()
        }, {
          %d = "toy.named"() {results = ["c"]} : () -> i1
        }) {arguments = ["i"], blocks = ["top", "top", "bb1"]} : () -> ()"#;
    let expected = r#"module {
  %c, %_1_2B:2, %0 = toy.named()
  %arg1 = toy.named(%_1_2B#1)
  toy.named() {
  ^top(%i: i1, %arg0: i1, %arg1_0: i1):
    %c_1, %arg0_2 = named()
    "toy.end"()[^bb1, ^bb2] : () -> ()
  ^bb1:  // pred: ^top
    "toy.end"() : () -> ()
  ^bb2:  // pred: ^top
    "toy.end"() : () -> ()
  } {
    %c_0 = named()
  }
}
"#;
    assert_eq!(parse(&context, text).to_string(), expected);
}

#[test]
fn aliases_follow_the_order_of_the_form_that_is_printed() {
    let context = toy::context();
    let text = r#"module attributes {x.a = affine_map<() -> (1)>} { "x.op"() {b = affine_map<() -> (2)>} : () -> () }"#;
    let module = parse(&context, text);
    assert!(module.to_string().starts_with("#map = affine_map<() -> (1)>\n#map1 = "));
    assert!(
        module
            .root()
            .to_text(&PrintOptions::GENERIC)
            .starts_with("#map = affine_map<() -> (2)>\n#map1 = ")
    );
    assert!(
        !module
            .root()
            .to_text(&PrintOptions { local_scope: true, ..PrintOptions::default() })
            .contains('#')
    );
}

#[test]
fn locations_print_as_aliases_except_on_block_arguments() {
    let context = toy::context();
    let module = parse(
        &context,
        r#"module { "x.op"() ({ ^b(%a: i1 loc("a")): }) : () -> () loc("op") } loc(unknown)"#,
    );
    let expected = r#"#loc2 = loc("a")
module {
  "x.op"() ({
  ^bb0(%arg0: i1 loc("a")):
  }) : () -> () loc(#loc1)
} loc(#loc)
#loc = loc(unknown)
#loc1 = loc("op")
"#;
    assert_eq!(
        module.root().to_text(&PrintOptions { debug_info: true, ..PrintOptions::default() }),
        expected
    );
}

#[test]
fn ir_that_does_not_verify_prints_in_the_generic_form() {
    let context = toy::context();
    assert!(
        parse(&context, "module attributes {bad} {}")
            .to_string()
            .starts_with("\"builtin.module\"()")
    );
}

#[test]
fn a_failing_output_is_reported() {
    let context = toy::context();
    let module = parse(&context, &r#""x.op"() : () -> ()"#.repeat(10_000));
    let error =
        module.root().write_to(&mut [0; 100].as_mut_slice(), &PrintOptions::GENERIC).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
}

/// Fills `region` with valid blocks whose operations use `visible` and what they define.
fn fill<'c>(
    builder: &mut Builder<'_, 'c>,
    region: RegionId,
    visible: &[ValueId],
    depth: usize,
    rng: &mut Rng,
) {
    let context = builder.context();
    let types = ["i1", "memref<2xf32, affine_map<(d0) -> (d0 * 2)>>", "() -> ()", "!x.t<1>"]
        .map(|ty| parse_type(context, ty).unwrap());
    let some_types = |rng: &mut Rng| {
        (0..rng.usize(..3)).map(|_| *rng.choice(&types).unwrap()).collect::<Vec<_>>()
    };
    let blocks: Vec<_> = (0..rng.usize(..4))
        .map(|_| builder.start_block(BlockPoint::End(region), &some_types(rng)).unwrap())
        .collect();
    for &block in &blocks {
        let mut visible = visible.to_vec();
        visible.extend(builder.block(block).unwrap().arguments().map(Value::id));
        for remaining in (0..rng.usize(1..5)).rev() {
            builder.location = Location::file(StringAttr::new(context, "file"), rng.u32(..9), 1);
            let is_cast = remaining > 0 && rng.bool();
            let mut state =
                builder.state(if is_cast { "builtin.unrealized_conversion_cast" } else { "x.op" });
            state
                .operands
                .extend((0..rng.usize(..3)).filter_map(|_| rng.choice(&visible).copied()));
            state
                .result_types
                .extend(some_types(rng).into_iter().chain(is_cast.then_some(types[0])));
            if remaining == 0 {
                state
                    .successors
                    .extend((0..rng.usize(..3)).filter_map(|_| rng.choice(&blocks[1..]).copied()));
            }
            if rng.bool() {
                let map =
                    parse_attribute(context, &*format!("affine_map<() -> ({})>", rng.u8(..9)))
                        .unwrap();
                state = state.with_attribute("a b", map).unwrap();
            }
            while !is_cast && depth > 0 && rng.usize(..3) == 0 {
                let inner = builder.create_region();
                fill(builder, inner, &visible, depth - 1, rng);
                state.regions.push(inner);
            }
            builder.point = InsertPoint::End(block);
            let op = builder.add(&state).unwrap();
            visible.extend((0..state.result_types.len()).map(|index| op.result(index)));
        }
    }
}

fn random_module(context: &Context, seed: u64, functions: usize) -> Module<'_> {
    let (mut module, mut rng) = (Module::new(context).unwrap(), Rng::with_seed(seed));
    let end = InsertPoint::End(module.body().unwrap());
    let mut builder = module.builder(end, Location::unknown(context));
    for _ in 0..functions {
        let region = builder.create_region();
        fill(&mut builder, region, &[], 2, &mut rng);
        builder.point = end;
        builder.add(&builder.state("x.function").with_regions(&[region])).unwrap();
    }
    module
}

fn all_options() -> impl Iterator<Item = PrintOptions> {
    (0..4).map(|bits| PrintOptions {
        generic: bits & 1 != 0,
        debug_info: bits & 2 != 0,
        ..PrintOptions::default()
    })
}

#[test]
fn random_ir_reads_back_from_either_form() {
    let context = toy::context();
    let everything = PrintOptions { debug_info: true, ..PrintOptions::GENERIC };
    for seed in 0..40 {
        let module = random_module(&context, seed, seed as usize % 4);
        module.verify().unwrap();
        for options in all_options() {
            let text = module.root().to_text(&options);
            let (again, kept) = (
                parse_module(&context, &*text).unwrap(),
                PrintOptions { debug_info: options.debug_info, ..everything },
            );
            assert_eq!(again.root().to_text(&kept), module.root().to_text(&kept), "seed {seed}");
        }
    }
}

#[test]
fn printing_in_parallel_gives_the_same_bytes() {
    let context = toy::context();
    let module = random_module(&context, 1, 300);
    assert!(module.root().walk().count() > 3000);
    for options in all_options() {
        context.set_parallelism(Parallelism::Off);
        let serial = module.root().to_text(&options);
        context.set_parallelism(Parallelism::GlobalPool);
        assert!(module.root().to_text(&options) == serial);
    }
    // A part is named in one go, without the arithmetic that lets functions print independently.
    let local = PrintOptions { local_scope: true, ..PrintOptions::GENERIC };
    let names = |text: String| {
        text.split_whitespace()
            .filter(|word| word.contains('%'))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    assert!(
        names(module.root().to_text(&local))
            == names(module.root().to_text(&PrintOptions::GENERIC))
    );
}
