//! What passes may do to imported operations.

use dialect_registry::Context;
use serde_json::{Value, json};

use crate::compose::Dialect;
use crate::{body_of, parse, run_cse};

fn context_with(effects: Value) -> Context {
    Dialect::new()
        .op("use", "%all*:i32", "$all attr-dict")
        .op("end", "", "attr-dict")
        .traits(&["Terminator"])
        .with("effects", json!([]))
        .op("scope", "{body", "$body attr-dict")
        .with("effects", json!(["Recursive"]))
        .op("op", "=x:i32", "attr-dict")
        .with("effects", effects)
        .context()
}

fn after_cse(context: &Context, body: &str) -> String {
    body_of(&run_cse(parse(context, body).unwrap()))
}

#[test]
fn cse_goes_by_the_effects() {
    let bodies = [
        "%0 = t.op",
        "%0 = t.op %1 = t.op t.use %0, %1",
        // `t.use` has unknown effects, so it may write.
        "%0 = t.op t.use %0 %1 = t.op t.use %1",
        "t.scope { %0 = t.op t.end }",
    ];
    for (effects, left) in [
        (json!([]), [0, 1, 1, 0]),
        (json!(["Read"]), [0, 1, 2, 0]),
        (json!(["Allocate"]), [0, 2, 2, 0]),
        (json!(["Write"]), [1, 2, 2, 1]),
        (json!(["Free"]), [1, 2, 2, 1]),
        (json!(null), [1, 2, 2, 1]),
    ] {
        let context = context_with(effects.clone());
        let count = |body| after_cse(&context, body).matches("t.op").count();
        assert_eq!(bodies.map(count), left, "{effects}");
    }
}

#[test]
fn cse_swaps_the_operands_of_a_commutative_operation_only() {
    for (traits, left) in [(&["Commutative"][..], 1), (&[], 2)] {
        let context = Dialect::new()
            .op("use", "%all*:i32", "$all attr-dict")
            .op("add", "%a:i32 %b:i32 =c:i32", "$a `,` $b attr-dict")
            .traits(traits)
            .with("effects", json!([]))
            .context();
        let body = "%0 = t.add %arg0, %arg1 %1 = t.add %arg1, %arg0 t.use %0, %1";
        assert_eq!(after_cse(&context, body).matches("t.add").count(), left);
    }
}
