//! Shared libraries that bring dialects, extensions and passes. `docs/plugins.md` describes the
//! ABI.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use libloading::Library;

use crate::ffi::{self, Bundle, Contents, DR_ABI_VERSION, DrPluginInfo, IntoC, Origin};
use crate::{Context, Diagnostic, DialectRegistry, PassRegistry};

const ENTRY_POINT: &str = "drGetPluginInfo";
type EntryPoint = unsafe extern "C" fn() -> *const DrPluginInfo;

/// Every plugin of the process, by key. The inner lock lets each describe itself once.
static PLUGINS: Mutex<BTreeMap<String, Arc<Mutex<Option<Plugin>>>>> = Mutex::new(BTreeMap::new());

/// A separately built library of dialects, extensions and passes. Its code stays mapped for the
/// rest of the process, and clones are cheap.
///
/// ```no_run
/// use dialect_registry::{Context, PassRegistry, Plugin};
///
/// let (context, passes) = (Context::new(), PassRegistry::new());
/// // SAFETY: the library is a plugin that we trust.
/// let plugin = unsafe { Plugin::open("libtoy.so") }?;
/// plugin.append_to(&context, &passes)?;
/// assert!(context.is_registered_operation("toy.add")?);
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Plugin(Arc<Contents>);

impl Plugin {
    /// Loads the file at `path`, which is not searched for. A plugin is identified by the key that
    /// it declares, so a second file with the same key gives the first plugin again.
    ///
    /// # Safety
    /// This runs the library's code, which must keep the rules of the C API.
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let refuse = |why: &dyn fmt::Display| {
            Diagnostic::error(format_args!("cannot load plugin '{}': {why}", path.display()))
        };
        // A bare name would send the system's loader to its search path.
        let file = path.canonicalize().map_err(|error| refuse(&error))?;
        // SAFETY: the caller trusts the library.
        let library = unsafe { Library::new(&file) }.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            refuse(&format_args!("it is not a shared library that this process can load ({cause})"))
        })?;
        // SAFETY: as above, and this is the signature of the entry point in every version.
        let entry = unsafe { library.get::<EntryPoint>(ENTRY_POINT) }
            .map(|symbol| *symbol)
            .map_err(|_| {
                refuse(&format_args!(
                    "it has no entry point '{ENTRY_POINT}'; define one with DR_DEFINE_PLUGIN"
                ))
            })?;
        // SAFETY: as above.
        let info = unsafe { read_info(entry()) }.map_err(|why| refuse(&why))?;
        // SAFETY: a plugin's key ends in a zero.
        let key = unsafe { ffi::mlirStringRefCreateFromCString(info.key).text() };
        let key = key
            .ok()
            .filter(|key| !key.is_empty())
            .ok_or_else(|| refuse(&"its key is empty or is not UTF-8"))?;
        let describe = info.describe.ok_or_else(|| refuse(&"its describe function is null"))?;

        let slot = Arc::clone(
            PLUGINS
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(key.to_owned())
                .or_default(),
        );
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = &*slot {
            return Ok(known.clone());
        }
        // Anything may hold its callbacks from here on.
        std::mem::forget(library);
        let mut bundle = Bundle::new(Origin {
            key: key.to_owned(),
            label: path.display().to_string(),
            data: None,
        });
        // SAFETY: the caller trusts the library.
        let outcome = unsafe { describe(ffi::host_table(), (&mut bundle).into_c()) };
        let contents = bundle.seal()?;
        if !outcome.succeeded() {
            return Err(refuse(&"its describe function returned failure"));
        }
        Ok(slot.insert(Plugin(Arc::new(contents))).clone())
    }

    /// The identity that it declares.
    pub fn key(&self) -> &str {
        self.0.key()
    }

    /// The namespaces of its dialects.
    pub fn dialect_names(&self) -> impl Iterator<Item = &str> {
        self.0.dialect_names()
    }

    /// The names of its passes.
    pub fn pass_names(&self) -> impl Iterator<Item = &str> {
        self.0.pass_names()
    }

    /// Registers its dialects, extensions and passes: all of them or, on an error, none. Doing so
    /// again is a no-op.
    pub fn add_to(
        &self,
        registry: &DialectRegistry,
        passes: &PassRegistry,
    ) -> Result<(), Diagnostic> {
        self.0.add_to(registry, passes)
    }

    /// Like [`add_to`](Self::add_to), for a context that exists already. Other threads may be using
    /// it.
    pub fn append_to(&self, context: &Context, passes: &PassRegistry) -> Result<(), Diagnostic> {
        self.0.append_to(context, passes)
    }
}

/// Only the version is read before it is known to be ours.
unsafe fn read_info(info: *const DrPluginInfo) -> Result<DrPluginInfo, String> {
    // SAFETY: the version comes first in every version of the struct.
    let version = *unsafe { info.cast::<u32>().as_ref() }.ok_or("its entry point returned null")?;
    if version != DR_ABI_VERSION {
        return Err(format!(
            "it was built for ABI version {version}, and this host has version {DR_ABI_VERSION}; \
             rebuild it with the host's headers"
        ));
    }
    // SAFETY: it has our layout.
    let info = unsafe { info.read() };
    match info.hostSize <= ffi::HOST_TABLE_SIZE {
        true => Ok(info),
        false => {
            Err("it needs host functions that are newer than this host; upgrade the host"
                .to_owned())
        }
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "plugin `{}`", self.key())
    }
}
