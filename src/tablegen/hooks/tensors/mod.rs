//! The hooks of `tensor` and `bufferization`.

mod bufferization;

use super::index_list::DYNAMIC_INDEX_LIST;
use crate::define::SyntaxHook;
use crate::{NameHints, Op, Stage};

/// The operations that name their result, with the name.
const RESULT_NAMES: [(&str, &str); 17] = [
    ("tensor.cast", "cast"),
    ("tensor.collapse_shape", "collapsed"),
    ("tensor.concat", "concat"),
    ("tensor.dim", "dim"),
    ("tensor.expand_shape", "expanded"),
    ("tensor.extract", "extracted"),
    ("tensor.extract_slice", "extracted_slice"),
    ("tensor.from_elements", "from_elements"),
    ("tensor.gather", "gather"),
    ("tensor.generate", "generated"),
    ("tensor.insert", "inserted"),
    ("tensor.insert_slice", "inserted_slice"),
    ("tensor.pad", "padded"),
    ("tensor.rank", "rank"),
    ("tensor.reshape", "reshape"),
    ("tensor.scatter", "scatter"),
    ("tensor.splat", "splat"),
];

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    stage.add_directive(namespace, DYNAMIC_INDEX_LIST);
    if namespace == "bufferization" {
        return bufferization::add(stage);
    }
    for (operation, _) in RESULT_NAMES {
        stage.add_syntax(operation, SyntaxHook::new("").name_results(name_result));
    }
}

fn name_result<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    let operation = op.name().as_str();
    let entry = RESULT_NAMES.iter().find(|entry| entry.0 == operation);
    if let (Some(result), Some((_, name))) = (op.result(0), entry) {
        hints.value(result, name);
    }
}
