//! The hooks of `transform`.

mod lists;
mod matching;
mod options;
mod sequences;
mod signatures;
mod split;

use super::index_list::DYNAMIC_INDEX_LIST;
use crate::define::SyntaxHook;
use crate::{Diagnostic, Stage, Type};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

const REPLICATE: SyntaxHook =
    SyntaxHook::new("%_ %handles* =_*").infer(|_, known| Ok(known.types("handles").collect()));

/// Such a type starts with a parenthesis, which some forms would take for their own.
fn is_function(ty: Type<'_>) -> bool {
    ty.as_function().is_some()
}

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    for directive in [
        DYNAMIC_INDEX_LIST,
        lists::PACKED_INDEX_LIST,
        lists::SCALABLE_INDEX_LIST,
        matching::DIMENSIONS,
        matching::SYMBOL_PAIRS,
        options::PASS_OPTIONS,
        options::SELECTED_REGION,
        sequences::OPERANDS,
        signatures::CONTINUOUS_TILE_SIZES,
        signatures::MULTITILE_SIZES,
        signatures::SEMI_FUNCTION,
    ] {
        stage.add_directive(namespace, directive);
    }
    stage.add_syntax("transform.foreach_match", matching::FOREACH_MATCH);
    stage.add_syntax("transform.named_sequence", sequences::NAMED_SEQUENCE);
    stage.add_syntax("transform.replicate", REPLICATE);
    stage.add_syntax("transform.structured.split", split::SPLIT);
}
