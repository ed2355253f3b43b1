//! Locations that are made from the Python call stack.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use dialect_registry::{self as lib, StringAttr};
use foldhash::HashMap;
use parking_lot::RwLock;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCode, PyFrame, PyFrameMethods, PyString};

use crate::error::Raise;
use crate::objects::add_functions;

/// Programs may compile any amount of code.
const MAX_REMEMBERED: usize = 1 << 14;

/// Whether locations come from the stack, and from how many frames at most.
pub(crate) type Settings = (bool, usize);

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static FRAME_LIMIT: AtomicUsize = AtomicUsize::new(10);

thread_local! {
    /// What a `with loc_tracebacks()` block has set, in place of the process's settings.
    static OWN: Cell<Option<Settings>> = const { Cell::new(None) };
}

/// Prefixes of file names, and whether their frames are shown. The last that matches decides.
static RULES: RwLock<Vec<(String, bool)>> = RwLock::new(Vec::new());

/// An instruction of a Python function.
struct Place {
    /// Keeps the address that is its key from being reused.
    _code: Py<PyCode>,
    function: String,
    file: String,
    start: (u32, u32),
    end: (u32, u32),
}

/// By the address of the code and the instruction's offset. Python finds one in linear time.
type Places = HashMap<(usize, usize), Arc<Place>>;
static PLACES: LazyLock<RwLock<Places>> = LazyLock::new(RwLock::default);

impl Place {
    fn of(frame: &Bound<'_, PyFrame>) -> PyResult<Arc<Self>> {
        let code = frame.code();
        let offset = frame.getattr(intern!(frame.py(), "f_lasti"))?.extract::<isize>()?.max(0);
        let key = (code.as_ptr().addr(), offset as usize);
        if let Some(place) = PLACES.read().get(&key) {
            return Ok(Arc::clone(place));
        }
        // An instruction has two bytes. Any of its numbers may be missing.
        let position = code.call_method0("co_positions")?.try_iter()?.nth(key.1 / 2).transpose()?;
        let [line, end_line, column, end_column]: [Option<u32>; 4] =
            position.map_or(Ok([None; 4]), |position| position.extract())?;
        let start = (line.unwrap_or(0), column.unwrap_or(0));
        let text = |name| {
            PyResult::Ok(code.getattr(name)?.cast::<PyString>()?.to_string_lossy().into_owned())
        };
        let place = Arc::new(Place {
            function: text("co_qualname")?,
            file: text("co_filename")?,
            start,
            end: (end_line.unwrap_or(start.0), end_column.unwrap_or(start.1)),
            _code: code.unbind(),
        });
        let mut places = PLACES.write();
        let forgotten = (places.len() >= MAX_REMEMBERED).then(|| std::mem::take(&mut *places));
        places.entry(key).or_insert_with(|| Arc::clone(&place));
        // Freeing code may run Python code.
        drop(places);
        drop(forgotten);
        Ok(place)
    }

    fn is_shown(&self) -> bool {
        let rules = RULES.read();
        rules.iter().rfind(|(prefix, _)| self.file.starts_with(prefix)).is_none_or(|rule| rule.1)
    }
}

/// The location of the running Python code: `"function"("file":range)`, called from its caller's.
#[cold]
pub(crate) fn location<'c>(
    py: Python<'_>,
    context: &'c lib::Context,
) -> PyResult<lib::Location<'c>> {
    // There is no frame if Rust calls the bindings directly.
    let innermost = py.import(intern!(py, "sys"))?.call_method0(intern!(py, "_getframe")).ok();
    let innermost = innermost.and_then(|frame| frame.cast_into::<PyFrame>().ok());
    let (mut shown, limit) = (Vec::new(), loc_tracebacks_frame_limit());
    for frame in std::iter::successors(innermost, |frame| frame.outer()) {
        if shown.len() == limit {
            break;
        }
        let place = Place::of(&frame)?;
        if place.is_shown() && !is_generated(&frame, &place)? {
            let range =
                lib::Location::range(StringAttr::new(context, &place.file), place.start, place.end);
            let name = StringAttr::new(context, &place.function);
            shown.push(lib::Location::named(name, range).or_value_error()?);
        }
    }
    let outermost = shown.pop().unwrap_or_else(|| lib::Location::unknown(context));
    let call = |caller, callee| lib::Location::call_site(callee, caller);
    shown.into_iter().rev().try_fold(outermost, call).or_value_error()
}

/// Whether a frame is of a constructor or builder that `_views.py` has made. Those have no file.
fn is_generated(frame: &Bound<'_, PyFrame>, place: &Place) -> PyResult<bool> {
    Ok(place.file == "<string>" && frame.globals().contains(intern!(frame.py(), "_GENERATED"))?)
}

/// Replaces the thread's own settings, and returns those that it had.
#[pyfunction]
pub(crate) fn swap_thread_tracebacks(settings: Option<Settings>) -> Option<Settings> {
    OWN.replace(settings)
}

#[pyfunction]
#[inline]
pub(crate) fn loc_tracebacks_enabled() -> bool {
    OWN.get().map_or_else(|| IS_ENABLED.load(Relaxed), |own| own.0)
}

#[pyfunction]
fn loc_tracebacks_frame_limit() -> usize {
    OWN.get().map_or_else(|| FRAME_LIMIT.load(Relaxed), |own| own.1)
}

/// For the rest of the thread's `with loc_tracebacks()` block, or else for the process.
#[pyfunction]
fn set_loc_tracebacks_enabled(enabled: bool) {
    match OWN.get() {
        Some((_, limit)) => OWN.set(Some((enabled, limit))),
        None => IS_ENABLED.store(enabled, Relaxed),
    }
}

/// For the rest of the thread's `with loc_tracebacks()` block, or else for the process.
#[pyfunction]
fn set_loc_tracebacks_frame_limit(limit: usize) {
    match OWN.get() {
        Some((enabled, _)) => OWN.set(Some((enabled, limit))),
        None => FRAME_LIMIT.store(limit, Relaxed),
    }
}

/// Leaves the files whose names start with `file` out of locations.
#[pyfunction]
fn register_traceback_file_exclusion(file: String) {
    add_rule(file, false);
}

/// Undoes earlier exclusions for the files whose names start with `file`.
#[pyfunction]
fn register_traceback_file_inclusion(file: String) {
    add_rule(file, true);
}

fn add_rule(prefix: String, is_shown: bool) {
    let mut rules = RULES.write();
    rules.retain(|rule| rule.0 != prefix);
    rules.push((prefix, is_shown));
}

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_functions!(module;
        swap_thread_tracebacks,
        loc_tracebacks_enabled,
        loc_tracebacks_frame_limit,
        set_loc_tracebacks_enabled,
        set_loc_tracebacks_frame_limit,
        register_traceback_file_exclusion,
        register_traceback_file_inclusion,
    );
    Ok(())
}
