//! Making the lists a `Sequence` and the attributes a `Mapping`, which is what `match` asks for.

use pyo3::prelude::*;

const SEQUENCES: [&str; 7] = [
    "BlockArgumentList",
    "BlockList",
    "OpOperandList",
    "OpResultList",
    "OpSuccessors",
    "OperationList",
    "RegionSequence",
];

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // Python has this loaded from the start, unlike `collections.abc`, which only passes it on.
    let protocols = module.py().import("_collections_abc")?;
    let sequence = protocols.getattr("Sequence")?;
    for name in SEQUENCES {
        let class = sequence.call_method1("register", (module.getattr(name)?,))?;
        for method in ["count", "index"] {
            class.setattr(method, sequence.getattr(method)?)?;
        }
    }
    let attributes = module.getattr("OpAttributeMap")?;
    protocols.getattr("Mapping")?.call_method1("register", (attributes,)).map(drop)
}
