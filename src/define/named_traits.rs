//! The traits that a definition in another language can ask for.

use crate::{Effects, Error, Model, Result, SideEffects, Traits};

/// A trait as C and Python name it: a structural one, or `pure`.
///
/// ```
/// use dialect_registry::Traits;
/// use dialect_registry::define::NamedTrait;
///
/// assert_eq!(NamedTrait::find("terminator")?.traits(), Traits::TERMINATOR);
/// assert!(NamedTrait::find("pure")?.model().is_some());
/// # Ok::<(), dialect_registry::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct NamedTrait(&'static str, Traits);

const PURE: &str = "pure";

impl NamedTrait {
    /// C's `DrTrait` is an index here, so a new one goes at the end.
    pub(crate) const ALL: [Self; 10] = [
        Self(PURE, Traits::NONE),
        Self("terminator", Traits::TERMINATOR),
        Self("isolated", Traits::ISOLATED),
        Self("symbol", Traits::SYMBOL),
        Self("symbol_table", Traits::SYMBOL_TABLE),
        Self("no_terminator", Traits::NO_TERMINATOR),
        Self("single_block", Traits::SINGLE_BLOCK),
        Self("graph_regions", Traits::GRAPH_REGIONS),
        Self("commutative", Traits::COMMUTATIVE),
        Self("constant_like", Traits::CONSTANT_LIKE),
    ];

    /// The one called `name`, or an error that lists them all.
    pub fn find(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|known| known.0 == name).ok_or_else(|| {
            let known = Self::ALL.map(|known| known.0).join(", ");
            Error::new(format_args!("'{name}' is not a trait; they are {known}"))
        })
    }

    /// What it adds to the structural traits of an operation.
    pub fn traits(self) -> Traits {
        self.1
    }

    /// What it attaches to the operation.
    pub fn model(self) -> Option<Model> {
        (self.0 == PURE).then(|| Model::keyed::<dyn SideEffects>(PURE, Effects::NONE))
    }
}
