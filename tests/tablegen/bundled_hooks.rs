//! Where the bundled hooks must do better than MLIR. `.ci/checks/tablegen` covers where they agree.

use dialect_registry::{
    Attribute, Context, FloatFormat, FloatValue, Module, PrintOptions, parse_attribute,
};
use serde_json::json;

use crate::compose::Dialect;
use crate::{assert_mentions, assert_reads_as, run_cse};

/// How `text` prints, which must read back as the same operations.
#[track_caller]
fn printed(context: &Context, text: &str, options: &PrintOptions) -> String {
    let module = Module::parse(context, text).unwrap();
    let printed = module.root().to_text(options);
    assert_reads_as(&printed, &module);
    printed
}

fn after_cse(context: &Context, text: &str) -> String {
    run_cse(Module::parse(context, text).unwrap()).to_string()
}

#[test]
fn cse_keeps_a_masked_operation_under_its_mask() {
    let context = Dialect::called("vector")
        .op("mask", "%mask %passthru? =results* {region", "")
        .with("effects", json!(["Recursive"]))
        .op("yield", "%values*", "")
        .traits(&["Terminator"])
        .with("effects", json!([]))
        .op("step", "=result:i32", "attr-dict")
        .with("effects", json!([]))
        .context();
    let text = "func.func @f(%mask: i1) -> (i32, i32) {
        %bare = vector.step
        %masked = vector.mask %mask { vector.step } : i1 -> i32
        return %bare, %masked : i32, i32
    }";
    assert!(after_cse(&context, text).contains("vector.mask %arg0 { vector.step }"));
}

/// A dialect with the operation `around`, which has a region, and an `id` without effects.
fn with_region(namespace: &str, around: &str) -> Context {
    Dialect::called(namespace)
        .op(around, "{body", "$body attr-dict")
        .op("id", "=result:i32", "attr-dict")
        .with("effects", json!([]))
        .op("end", "%values*:i32", "$values attr-dict")
        .traits(&["Terminator"])
        .context()
}

#[test]
#[cfg(feature = "scf")]
fn cse_takes_only_plain_arithmetic_into_a_region_that_runs_on_other_threads() {
    let names = "acc.kernels acc.parallel acc.serial async.execute gpu.launch
        omp.parallel omp.task omp.taskloop omp.teams";
    for name in names.split_whitespace() {
        let (dialect, around) = name.split_once('.').unwrap();
        let values = |it: &str| {
            format!(
                "%sum{it} = arith.addi %x, %x : i32
                 %id{it} = {dialect}.id
                 %deep{it} = scf.if %c -> i32 {{
                   %inner = {dialect}.id
                   scf.yield %inner : i32
                 }} else {{ scf.yield %x : i32 }}
                 %held{it} = scf.if %c -> i32 {{ scf.yield %x : i32 }} else {{ scf.yield %x : i32 }}"
            )
        };
        let text = format!(
            "func.func @f(%x: i32, %c: i1) -> (i32, i32, i32, i32) {{
               {}
               {name} {{ {}  {dialect}.end %sum1, %id1, %deep1, %held1 }}
               return %sum0, %id0, %deep0, %held0 : i32, i32, i32, i32
             }}",
            values("0"),
            values("1"),
        );
        let after = after_cse(&with_region(dialect, around), &text);
        let counts = ["arith.addi", ".id", "scf.if"].map(|it| after.matches(it).count());
        assert_eq!(counts, [1, 2, 4], "{after}");
        let has_own_id = after.contains(&format!("%4 = {dialect}.id"));
        assert!(has_own_id && after.contains("scf.yield %4 :"), "{after}");
    }
}

#[test]
fn cse_takes_nothing_into_an_isolated_region_within_a_launch() {
    let text = "gpu.launch {
        %outer = gpu.id
        builtin.module { func.func @f() -> i32 { %inner = gpu.id  return %inner : i32 } }
        gpu.end %outer
    }";
    assert_eq!(after_cse(&with_region("gpu", "launch"), text).matches("gpu.id").count(), 2);
}

#[test]
fn cse_leaves_a_specialization_constant_its_operation() {
    let text = "func.func @f() -> i32 {
        %outer = spirv.id
        spirv.SpecConstantOperation { %inner = spirv.id  spirv.end %inner }
        return %outer : i32
    }";
    let after = after_cse(&with_region("spirv", "SpecConstantOperation"), text);
    assert_eq!(after.matches("spirv.id").count(), 2, "{after}");
}

fn linalg() -> Context {
    Dialect::called("linalg")
        .op("generic", "%inputs* %outputs* #indexing_maps:any #iterator_types:any =all* {body", "")
        .traits(&["OperandSegments"])
        .op("yield", "%values*", "")
        .traits(&["Terminator"])
        .with("effects", json!([]))
        .op("index", "=result:i32", "attr-dict")
        .with("effects", json!([]))
        .context()
}

#[test]
fn cse_merges_the_positions_of_one_generic_only() {
    let head = "linalg.generic {indexing_maps = [], iterator_types = []} outs(%out : memref<i32>)";
    let text = format!(
        "func.func @f(%out: memref<i32>) {{
           {head} {{
             %outer = linalg.index
             %again = linalg.index
             {head} {{ %inner = linalg.index  linalg.yield %inner : i32 }}
             linalg.yield %outer, %again : i32, i32
           }}
           return
         }}"
    );
    let after = after_cse(&linalg(), &text);
    assert!(
        after.contains("linalg.yield %0, %0 :") && after.contains("linalg.yield %1 :"),
        "{after}"
    );
}

#[test]
fn a_generic_without_operands_reads_back() {
    let text = r#""linalg.generic"() <{indexing_maps = [], iterator_types = [],
        operandSegmentSizes = array<i32: 0, 0>}> ({ linalg.yield }) : () -> ()"#;
    assert!(printed(&linalg(), text, &PrintOptions::default()).contains(r#""linalg.generic"()"#));
}

#[test]
fn both_regions_of_a_while_get_the_same_names_from_locations() {
    let context = Dialect::called("stablehlo")
        .op("while", "%inits* =results* {cond {body", "")
        .op("return", "%values*:i1", "$values attr-dict")
        .traits(&["Terminator"])
        .context();
    let text = r#"func.func @f(%x: i1) {
        %0:2 = "stablehlo.while"(%x, %x) ({
        ^bb0(%a: i1 loc("left"), %b: i1 loc("right")): stablehlo.return %a
        }, {
        ^bb0(%a: i1 loc("right"), %b: i1 loc("left")): stablehlo.return %a, %b
        }) : (i1, i1) -> (i1, i1)
        return
    }"#;
    let options = PrintOptions { names_from_locations: true, ..PrintOptions::default() };
    assert!(printed(&context, text, &options).contains("while(%left = %arg0, %right = %arg0)"));
}

#[test]
fn a_handle_of_function_type_reads_back() {
    let format = "$x attr-dict `:` custom<SemiFunctionType>(type($x), type($y))";
    let sequence = "custom<SequenceOpOperands>($root, type($root), $more, type($more)) attr-dict";
    let context = Dialect::called("transform")
        .op("match", "%x =y*", format)
        .op("sequence", "%root? %more*", sequence)
        .traits(&["OperandSegments"])
        .context();
    let text = r#"func.func @f(%plain: i1, %function: (i1) -> i1) {
        transform.match %plain : i1
        "transform.match"(%function) : ((i1) -> i1) -> ()
        transform.sequence %plain : i1
        "transform.sequence"(%function) <{operandSegmentSizes = array<i32: 1, 0>}> : ((i1) -> i1) -> ()
        return
    }"#;
    assert_eq!(
        printed(&context, text, &PrintOptions::default()).matches("\"transform.").count(),
        2
    );
}

fn real_part(context: &Context, text: &str) -> FloatValue {
    let number = parse_attribute(context, text).unwrap_or_else(|it| panic!("{text}: {it}"));
    number.parameters_of("complex.number").unwrap()[0].as_float().unwrap()
}

#[test]
fn a_complex_number_reads_back_with_its_bits() {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    let (context, mut random) = (Dialect::called("complex").context(), fastrand::Rng::with_seed(1));
    for format in [F16, BF16, F32, F64, F80, F128] {
        let unusual = [16777216.0, -123456789.0, 1e30, f64::INFINITY, f64::NAN, -0.0, 5e-324];
        let mut parts = unusual.map(|value| FloatValue::from_f64(format, value)).to_vec();
        parts.extend((0..300).map(|_| FloatValue::from_bits(format, random.u128(..))));
        for part in parts {
            let name = context.attribute_name("complex.number");
            let both = [Attribute::from_float(&context, part); 2];
            let text = Attribute::dialect(name, &both, None).unwrap().to_string();
            assert_eq!(real_part(&context, &text).bits(), part.bits(), "{text}");
        }
    }
}

#[test]
fn a_complex_number_may_have_the_bits_that_mlir_prints_or_those_that_it_reads() {
    let context = Dialect::called("complex").context();
    let read = "#complex.number<:f32 0x4170000000000000, 0.000000e+00> : complex<f32>";
    for text in [read, "#complex.number<:f32 0x4B800000, 0.0>"] {
        assert_eq!(real_part(&context, text).to_f64(), 16777216.0);
        assert_eq!(parse_attribute(&context, text).unwrap().to_string(), read);
    }
    let long = parse_attribute(&context, "#complex.number<:f32 0x10000000000000000, 0.0>");
    assert_mentions(long.unwrap_err(), &["too many bits for 'f32' or 'f64'"]);
}
