//! MLIR 22's real graph of dialects and extensions, for the tests, benchmarks and examples.
//!
//! `benches/peer/mlir_catalogue.cpp` recorded `mlir-22.json` from MLIR 22.1.8. Interfaces there are
//! numbers. It has no types, attributes or traits, so its dialects allow unknown ones.

#![allow(dead_code, unreachable_pub, reason = "each program uses a part")]

pub mod dialects;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dialect_registry::{
    Accepts, Context, DialectBuilder, DialectRegistry, Interface, Kind, Model, Result, Stage,
    Target,
};
use serde::Deserialize;

/// The interface with number `N`, which is its own model.
pub struct Numbered<const N: usize>;

/// MLIR's `DialectInlinerInterface`.
pub type Inliner = Numbered<0>;
/// MLIR's `InferTypeOpInterface`.
pub type InferType = Numbered<21>;

const NUMBERED: &str = "Numbered";

impl<const N: usize> Interface for Numbered<N> {
    const NAME: &'static str = NUMBERED;
    const OWNER: Option<&'static str> = match N {
        10 | 56 | 57 => Some("acc"),
        111 | 112 => Some("omp"),
        _ => None,
    };
}

impl<const N: usize> Accepts<Self> for Numbered<N> {
    fn view(model: &Self) -> &Self {
        model
    }
}

/// The models by number, ten to a row.
static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    macro_rules! rows {
        ($($tens:literal)*) => { [$(rows!(@row $tens: 0 1 2 3 4 5 6 7 8 9)),*].concat() };
        (@row $tens:literal: $($ones:literal)*) => { [$(Model::new::<Numbered<{ $tens * 10 + $ones }>>(Numbered::<{ $tens * 10 + $ones }>)),*] };
    }
    rows!(0 1 2 3 4 5 6 7 8 9 10 11 12 13)
});

/// Names with the numbers of their interfaces.
#[derive(Deserialize)]
#[serde(from = "BTreeMap<String, Vec<usize>>")]
struct Interfaces(Vec<(String, Vec<usize>)>);

impl From<BTreeMap<String, Vec<usize>>> for Interfaces {
    fn from(map: BTreeMap<String, Vec<usize>>) -> Self {
        Self(map.into_iter().collect())
    }
}

#[derive(Deserialize)]
pub struct Catalogue {
    pub dialects: Vec<DialectRecord>,
    extensions: Vec<ExtensionRecord>,
    /// What a fresh MLIR context holds after loading each dialect.
    pub after_loading: BTreeMap<String, Totals>,
    pub after_loading_all: Totals,
}

#[derive(Deserialize)]
pub struct DialectRecord {
    pub name: String,
    pub depends: Vec<String>,
    operations: Interfaces,
    interfaces: Vec<usize>,
    attaches_to_operations: Interfaces,
}

#[derive(Deserialize)]
struct ExtensionRecord {
    loads: Vec<String>,
    adds_operations: Interfaces,
    attaches_to_operations: Interfaces,
    attaches_to_dialects: Interfaces,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Totals {
    pub loaded: Vec<String>,
    pub operations: usize,
    pub operation_models: usize,
    pub dialect_models: usize,
}

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_json::from_str(include_str!("mlir-22.json")).expect("the catalogue is valid")
});

/// A registry of all 48 dialects and 92 extensions.
pub fn registry() -> DialectRegistry {
    let registry = DialectRegistry::new();
    dialects::register_dialects(&registry).expect("the namespaces are distinct");
    dialects::register_extensions(&registry);
    registry
}

fn attach(mut target: Target<'_>, numbers: &[usize]) {
    let models = &*MODELS;
    for number in numbers {
        target.attach_model(models[*number].clone());
    }
}

impl DialectRecord {
    fn initialize(&'static self, dialect: &mut DialectBuilder) {
        dialect.allow_unknown_operations().allow_unknown_types().allow_unknown_attributes();
        for (name, numbers) in &self.operations.0 {
            attach(dialect.operation(name.as_str()), numbers);
        }
        for number in &self.interfaces {
            dialect.attach_model(MODELS[*number].clone());
        }
        for (name, numbers) in &self.attaches_to_operations.0 {
            attach(dialect.on_dependency(Kind::Operation, name.as_str()), numbers);
        }
    }

    fn extend_builtin(&self, stage: &mut Stage<'_>) -> Result<()> {
        for (name, numbers) in &self.operations.0 {
            attach(stage.operation(name), numbers);
        }
        attach(stage.dialect(&self.name), &self.interfaces);
        Ok(())
    }
}

impl ExtensionRecord {
    fn apply(&'static self, stage: &mut Stage<'_>) -> Result<()> {
        for namespace in &self.loads {
            stage.load(namespace.as_str());
        }
        for (name, numbers) in &self.adds_operations.0 {
            attach(stage.add_operation(name.as_str()), numbers);
        }
        for (name, numbers) in &self.attaches_to_operations.0 {
            attach(stage.operation(name), numbers);
        }
        for (namespace, numbers) in &self.attaches_to_dialects.0 {
            attach(stage.dialect(namespace), numbers);
        }
        Ok(())
    }
}

/// Counts what `context` holds, as MLIR counted it. Nothing further loads.
pub fn totals(context: &Context) -> Result<Totals> {
    let numbered =
        |models: &[Model]| models.iter().filter(|model| model.interface_name() == NUMBERED).count();
    let dialects = context.loaded_dialects();
    let operations = context.loaded_operations()?;
    let mut totals = Totals {
        loaded: dialects.iter().map(|dialect| dialect.namespace().to_owned()).collect(),
        operations: operations.len(),
        operation_models: 0,
        dialect_models: 0,
    };
    for dialect in dialects {
        totals.dialect_models += numbered(dialect.models()?);
    }
    for operation in operations {
        let listed = operation.models()?;
        totals.operation_models += numbered(listed);
        // What an owner attaches is not listed, so ask for it if the owner is loaded.
        macro_rules! count_owned {
            ($($number:literal)*) => {$(
                if Numbered::<$number>::OWNER.and_then(|owner| context.loaded_by_name(owner)).is_some()
                    && !listed.contains(&MODELS[$number])
                {
                    totals.operation_models += usize::from(operation.has_interface::<Numbered<$number>>()?);
                }
            )*};
        }
        count_owned!(10 56 57 111 112);
    }
    Ok(totals)
}
