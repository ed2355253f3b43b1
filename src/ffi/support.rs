//! Strings, lists, results and callbacks as C passes them.

use std::ffi::{CStr, c_char, c_void};
use std::io;

use super::{IntoC, Outcome, misuse};
use crate::{c_api, c_structs, plain_arguments};

c_structs!(
    /// Bytes that somebody else owns. They need not end in a zero.
    pub struct MlirStringRef {
        pub data: *const c_char,
        pub length: usize,
    }

    /// Success, or failure if `value` is zero.
    pub struct MlirLogicalResult {
        pub value: i8,
    }
);

/// Receives text, one piece at a time. A piece is good only during the call.
pub type MlirStringCallback = Option<unsafe extern "C" fn(MlirStringRef, *mut c_void)>;

plain_arguments!(MlirStringRef);

impl MlirStringRef {
    /// The bytes.
    #[inline]
    pub unsafe fn bytes<'a>(self) -> Outcome<&'a [u8]> {
        // SAFETY: the C API's contract.
        unsafe { items(self.data.cast(), self.length as isize) }
    }

    /// The bytes, unless the pointer is null.
    #[inline]
    pub unsafe fn present<'a>(self) -> Option<&'a [u8]> {
        // SAFETY: the C API's contract.
        (!self.data.is_null())
            .then(|| unsafe { std::slice::from_raw_parts(self.data.cast(), self.length) })
    }

    /// The bytes, which must be UTF-8.
    #[inline]
    pub unsafe fn text<'a>(self) -> Outcome<&'a str> {
        // SAFETY: the C API's contract.
        let bytes = unsafe { self.bytes() }?;
        // SAFETY: as above.
        if let Some(text) = unsafe { self.ascii() } {
            return Ok(text);
        }
        str::from_utf8(bytes)
            .map_err(|_| misuse(format_args!("\"{}\" is not UTF-8", bytes.escape_ascii())))
    }

    /// Names are short and nearly always ASCII, and this test needs no call.
    #[inline]
    pub unsafe fn ascii<'a>(self) -> Option<&'a str> {
        // SAFETY: the C API's contract, and ASCII is UTF-8.
        unsafe { self.present().filter(|it| it.is_ascii()).map(|it| str::from_utf8_unchecked(it)) }
    }
}

impl IntoC<MlirStringRef> for &[u8] {
    #[inline]
    fn into_c(self) -> MlirStringRef {
        // An empty slice may have an address that garbage collectors refuse.
        let data = if self.is_empty() { c"".as_ptr() } else { self.as_ptr().cast() };
        MlirStringRef { data, length: self.len() }
    }
}

impl IntoC<MlirStringRef> for &str {
    #[inline]
    fn into_c(self) -> MlirStringRef {
        self.as_bytes().into_c()
    }
}

impl MlirLogicalResult {
    /// Whether it is success.
    pub fn succeeded(self) -> bool {
        self.value != 0
    }
}

impl IntoC<MlirLogicalResult> for bool {
    fn into_c(self) -> MlirLogicalResult {
        MlirLogicalResult { value: self.into() }
    }
}

/// A body that reaches its end has succeeded.
impl IntoC<MlirLogicalResult> for () {
    fn into_c(self) -> MlirLogicalResult {
        true.into_c()
    }
}

/// The `count` items at `first`, which may be null if there are none.
#[inline]
pub unsafe fn items<'a, T>(first: *const T, count: isize) -> Outcome<&'a [T]> {
    match count {
        // SAFETY: the C API's contract.
        1.. if !first.is_null() => Ok(unsafe { std::slice::from_raw_parts(first, count as usize) }),
        0 => Ok(&[]),
        _ => Err(bad_list(count)),
    }
}

#[cold]
fn bad_list(count: isize) -> super::Failure {
    misuse(format_args!("a list of {count} items is null or has a negative length"))
}

/// What `get` finds at `position` among `count` things.
#[inline]
pub fn nth<T>(position: isize, count: usize, get: impl FnOnce(usize) -> Option<T>) -> Outcome<T> {
    #[cold]
    fn out_of_range(position: isize, count: usize) -> super::Failure {
        misuse(format_args!("position {position} is out of range: there are {count}"))
    }
    get(position as usize).ok_or_else(|| out_of_range(position, count))
}

/// The item at `position`.
#[inline]
pub fn item_at<T: Copy>(list: &[T], position: isize) -> Outcome<T> {
    nth(position, list.len(), |index| list.get(index).copied())
}

/// A callback that must be given.
#[inline]
pub fn required<Callback>(callback: Option<Callback>) -> Outcome<Callback> {
    callback.ok_or_else(|| misuse("the callback is null"))
}

/// The pointer that goes with a callback.
#[derive(Clone, Copy)]
pub(super) struct UserData(pub(super) *mut c_void);

// SAFETY: whoever gives a callback is told from which threads it is called.
unsafe impl Send for UserData {}
// SAFETY: as for `Send`.
unsafe impl Sync for UserData {}

impl UserData {
    /// The pointer. A closure that calls this captures the wrapper, and so stays `Send`.
    pub(super) fn get(self) -> *mut c_void {
        self.0
    }
}

/// User data that is released when this drops. Safe code cannot make one:
///
/// ```compile_fail,E0133
/// drop(dialect_registry::ffi::OwnedData::new(std::ptr::null_mut(), None));
/// ```
/// ```
/// drop(unsafe { dialect_registry::ffi::OwnedData::new(std::ptr::null_mut(), None) });
/// ```
pub struct OwnedData {
    data: UserData,
    release: Option<unsafe extern "C" fn(*mut c_void)>,
}

impl OwnedData {
    /// # Safety
    /// Any thread may call `release` with `data`, once.
    pub unsafe fn new(
        data: *mut c_void,
        release: Option<unsafe extern "C" fn(*mut c_void)>,
    ) -> Self {
        OwnedData { data: UserData(data), release }
    }

    /// The pointer.
    pub fn get(&self) -> *mut c_void {
        self.data.get()
    }
}

impl Drop for OwnedData {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: whoever called `new` promised this.
            unsafe { release(self.get()) }
        }
    }
}

/// A string callback as a writer.
pub struct Sink(unsafe extern "C" fn(MlirStringRef, *mut c_void), *mut c_void);

impl Sink {
    /// One that calls `callback` with `data`.
    pub unsafe fn new(callback: MlirStringCallback, data: *mut c_void) -> Outcome<Self> {
        Ok(Sink(required(callback)?, data))
    }

    /// Like [`new`](Self::new), for errors, which must not be lost if `callback` is null.
    pub unsafe fn or_standard_error(callback: MlirStringCallback, data: *mut c_void) -> Self {
        unsafe extern "C" fn to_standard_error(text: MlirStringRef, _: *mut c_void) {
            // SAFETY: it comes from `send`. With standard error closed there is nowhere left to
            // report to.
            let _ = io::Write::write_all(
                &mut io::stderr(),
                unsafe { text.bytes() }.unwrap_or_default(),
            );
        }
        Sink(callback.unwrap_or(to_standard_error), data)
    }

    /// Sends `text` in one piece.
    pub fn send(&self, text: impl AsRef<[u8]>) {
        // SAFETY: C code gave the two together.
        unsafe { self.0(text.as_ref().into_c(), self.1) }
    }
}

impl io::Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

c_api!(
    /// Refers to a string that ends in a zero, without copying it.
    fn mlirStringRefCreateFromCString(str: *const c_char) -> MlirStringRef {
        MlirStringRef {
            data: str,
            length: if str.is_null() { 0 } else { CStr::from_ptr(str).count_bytes() },
        }
    }

    /// Whether two strings have the same bytes.
    fn mlirStringRefEqual(string: MlirStringRef, other: MlirStringRef) -> bool {
        string.bytes()? == other.bytes()?
    }
);
