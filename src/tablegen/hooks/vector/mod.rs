//! The hooks of `vector`.

mod elements;
mod mask;
mod products;
mod transfer;

use super::index_list::DYNAMIC_INDEX_LIST;
use crate::define::SyntaxHook;
use crate::{Error, Result, Stage, Type, TypeKind};

pub(super) fn add(stage: &mut Stage, namespace: &str) {
    stage.add_directive(namespace, DYNAMIC_INDEX_LIST);
    let vscale = SyntaxHook::new("=_")
        .name_results(|op, hints| op.results().for_each(|result| hints.value(result, "vscale")));
    for (operation, hook) in [
        ("vector.contract", products::CONTRACT),
        ("vector.outerproduct", products::OUTER_PRODUCT),
        ("vector.from_elements", elements::FROM_ELEMENTS),
        ("vector.to_elements", elements::TO_ELEMENTS),
        ("vector.shuffle", elements::SHUFFLE),
        ("vector.mask", mask::MASK),
        ("vector.vscale", vscale),
    ] {
        stage.add_syntax(operation, hook);
    }
    transfer::add(stage);
}

/// One dimension of a vector.
#[derive(Clone, Copy)]
struct Dimension {
    size: i64,
    is_scalable: bool,
}

impl Dimension {
    fn fixed(size: i64) -> Self {
        Dimension { size, is_scalable: false }
    }
}

type Dimensions = smallvec::SmallVec<[Dimension; 6]>;

/// Those of `ty`, which must be a vector.
fn dimensions(ty: Type<'_>) -> Result<Dimensions> {
    let TypeKind::Vector { shape, scalable, .. } = ty.kind() else {
        return Err(Error::new(format_args!("expected a vector type, but found '{ty}'")));
    };
    let dimension = |(at, &size)| Dimension { size, is_scalable: scalable.get(at) == Some(&true) };
    Ok(shape.iter().enumerate().map(dimension).collect())
}

fn vector_of<'c>(dimensions: &[Dimension], element: Type<'c>) -> Result<Type<'c>> {
    let (shape, scalable): (Vec<_>, Vec<_>) =
        dimensions.iter().map(|dimension| (dimension.size, dimension.is_scalable)).unzip();
    Type::scalable_vector(&shape, &scalable, element)
}
