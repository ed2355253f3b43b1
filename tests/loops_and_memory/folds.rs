use dialect_registry::transforms::Canonicalize;

use crate::{after, body_of, context, function};

/// What is left of `body`, whose last operation defines `%r : ty`, less the use of that.
fn folded(arguments: &str, body: &str, ty: &str) -> (Vec<String>, String) {
    let text = function(arguments, &format!(r#"{body} "t.use"(%r) : ({ty}) -> ()"#));
    let mut lines = body_of(&after(Canonicalize::default(), &context(), &text));
    let used = lines.pop().unwrap().split(['(', ')']).nth(1).unwrap().to_owned();
    (lines, used)
}

/// Whether `body` comes to its argument `%m`, which has the type `ty` that `$` stands for.
fn is_identity(ty: &str, body: &str) -> bool {
    folded(&format!("%m: {ty}, %i: index"), &body.replace('$', ty), ty) == (vec![], "%arg0".into())
}

#[test]
fn ranks_and_sizes_fold_where_they_are_known() {
    let dim = |index| {
        let body = format!(
            "%m = memref.alloc(%a, %b) : memref<?x7x?xi8>  %i = arith.constant {index} : index
             %r = memref.dim %m, %i : memref<?x7x?xi8>"
        );
        folded("%a: index, %b: index", &body, "index").1
    };
    assert_eq!([0, 1, 2, 3, -1].map(dim), ["%arg0", "%c7", "%arg1", "%dim", "%dim"]);
    let rank = |ty| folded(&format!("%m: {ty}"), &format!("%r = memref.rank %m : {ty}"), "index").1;
    assert_eq!(["memref<2x?xi8>", "memref<*xi8>"].map(rank), ["%c2", "%0"]);
}

#[test]
fn views_that_change_nothing_fold() {
    for body in [
        "%u = memref.cast %m : $ to memref<*xi8>  %r = memref.cast %u : memref<*xi8> to $",
        "%r = memref.subview %m[0, 0] [2, 4] [1, 1] : $ to $",
        "%r = memref.transpose %m (i, j) -> (i, j) : $ to $",
        "%r = memref.reinterpret_cast %m to offset: [0], sizes: [2, 4], strides: [4, 1] : $ to $",
        "%u = memref.collapse_shape %m [[0, 1]] : $ into memref<8xi8>
         %r = memref.expand_shape %u [[0, 1]] output_shape [2, 4] : memref<8xi8> into $",
    ] {
        assert!(is_identity("memref<2x4xi8>", body), "{body}");
    }
}

#[test]
fn views_that_only_keep_their_type_stay() {
    let unknown = "memref<?x?xi8, strided<[?, ?], offset: ?>>";
    assert!(!is_identity(unknown, "%r = memref.transpose %m (i, j) -> (j, i) : $ to $"));
    assert!(!is_identity(unknown, "%r = memref.subview %m[0, 0] [%i, %i] [1, 1] : $ to $"));
    assert!(!is_identity(
        unknown,
        "%r = memref.reinterpret_cast %m to offset: [0], sizes: [2, 4], strides: [4, 1] : $ to $"
    ));
    assert!(!is_identity("memref<4xi8>", "%r = memref.view %m[%i][] : $ to $"));
    assert!(!is_identity(
        "memref<?x?xi8>",
        "%u = memref.collapse_shape %m [[0, 1]] : $ into memref<?xi8>
         %r = memref.expand_shape %u [[0, 1]] output_shape [%i, %i] : memref<?xi8> into $"
    ));
    // With no elements, their number does not tell the unknown size.
    assert!(!is_identity(
        "memref<0x?xi8>",
        "%u = memref.collapse_shape %m [[0, 1]] : $ into memref<?xi8>
         %r = memref.expand_shape %u [[0, 1]] output_shape [0, %i] : memref<?xi8> into $"
    ));
}

#[test]
fn a_fold_does_not_give_a_parallel_loop_a_step_that_its_verifier_refuses() {
    let context = context();
    for (step, printed) in [
        ("arith.subi %four, %four", "step (%0)"),
        ("arith.muli %n, %zero", "step (%0)"),
        ("arith.subi %zero, %four", "step (%0)"),
        ("arith.addi %four, %four", "step (%c8)"),
    ] {
        let body = format!(
            r#"%zero = arith.constant 0 : index  %four = arith.constant 4 : index
               %step = {step} : index  %lower = arith.subi %four, %four : index
               scf.parallel (%i) = (%lower) to (%n) step (%step) {{ "t.work"() : () -> () }}"#
        );
        let text =
            after(Canonicalize::default(), &context, &function("%n: index", &body)).to_string();
        assert!(text.contains(&format!("(%c0) to (%arg0) {printed}")), "{text}");
    }
}
