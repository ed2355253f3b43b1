//! The passes that pipeline text can name.

use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::{Pass, PassOption, Pipeline, options};
use crate::{Error, Key, Result};

/// Passes and ready-made pipelines, by name. A new one is empty. Any thread may add to it at any
/// time.
///
/// ```
/// use dialect_registry::{PassRegistry, Pipeline, transforms};
///
/// let passes = PassRegistry::new();
/// passes.register(transforms::PrintOpStats::default)?;
/// passes.register_pipeline("tidy", "Clean up each function", |pipeline| {
///     pipeline.nest("func.func")?.add(transforms::Cse).map(drop)
/// })?;
/// let pipeline = Pipeline::parse("any(print-op-stats, tidy)", &passes)?;
/// assert_eq!(pipeline.to_string(), "any(print-op-stats{json=false},func.func(cse))");
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Default)]
pub struct PassRegistry(RwLock<BTreeMap<String, Registration>>);

struct Registration {
    key: Key,
    info: PassInfo,
    entry: Entry,
}

#[derive(Clone)]
pub(super) enum Entry {
    Pass(Arc<dyn Fn() -> Box<dyn Pass> + Send + Sync>),
    Pipeline(Arc<BuildPipeline>),
}

type BuildPipeline = dyn Fn(&mut Pipeline) -> Result<()> + Send + Sync;

/// What a [`PassRegistry`] knows of a pass or a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassInfo {
    /// Its name in pipeline text.
    pub name: String,
    /// What it does.
    pub description: String,
    /// Its options, with their defaults.
    pub options: Vec<PassOption>,
}

impl PassRegistry {
    /// An empty registry. See [`register_all_passes`](crate::transforms::register_all_passes).
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers the pass that `make` makes, under its [name](Pass::name). Registering the same
    /// function again is a no-op; another pass of that name is an error.
    pub fn register<P: Pass, F: Fn() -> P + Send + Sync + 'static>(&self, make: F) -> Result<()> {
        self.register_keyed(Key::for_value::<F>(), make)
    }

    /// Like [`register`](Self::register), with a key that says which registrations are the same.
    pub fn register_keyed<P: Pass>(
        &self,
        key: impl Into<Key>,
        make: impl Fn() -> P + Send + Sync + 'static,
    ) -> Result<()> {
        let mut sample = make();
        let options = options::list(&mut sample);
        let info = PassInfo {
            name: sample.name().to_owned(),
            description: sample.description().to_owned(),
            options,
        };
        self.insert(Registration {
            key: key.into(),
            info,
            entry: Entry::Pass(Arc::new(move || Box::new(make()))),
        })
    }

    /// Registers a name that stands for whatever `build` adds to the pipeline that it is written
    /// in.
    pub fn register_pipeline<F>(&self, name: &str, description: &str, build: F) -> Result<()>
    where
        F: Fn(&mut Pipeline) -> Result<()> + Send + Sync + 'static,
    {
        let info = PassInfo {
            name: name.to_owned(),
            description: description.to_owned(),
            options: Vec::new(),
        };
        self.insert(Registration {
            key: Key::for_value::<F>(),
            info,
            entry: Entry::Pipeline(Arc::new(build)),
        })
    }

    /// Everything that is registered, in order of name.
    pub fn list(&self) -> Vec<PassInfo> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .values()
            .map(|known| known.info.clone())
            .collect()
    }

    /// A refused `new` is user code, and drops after the lock does.
    fn insert(&self, new: Registration) -> Result<()> {
        let name = &new.info.name;
        let is_allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if !name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
            || !name.chars().all(is_allowed)
        {
            return Err(Error::new(format_args!(
                "{name:?} cannot name a pass: start with a letter, and go on with letters, digits, \
                 '-', '_' and '.'"
            )));
        }
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        match all.get(name) {
            Some(first) if first.key == new.key => Ok(()),
            Some(first) => Err(Error::new(format_args!(
                "two passes are called '{name}': `{}` and `{}`; rename one",
                first.key, new.key
            ))),
            None => {
                all.insert(name.clone(), new);
                Ok(())
            }
        }
    }

    pub(super) fn entry(&self, name: &str) -> Option<Entry> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(name)
            .map(|known| known.entry.clone())
    }
}
