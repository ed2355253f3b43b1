//! The hooks of `affine`.

use super::index_list::DYNAMIC_INDEX_LIST;
use crate::Stage;

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    stage.add_directive(namespace, DYNAMIC_INDEX_LIST);
}
