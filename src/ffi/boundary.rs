//! How a Rust body becomes a C function.

use std::fmt::Display;
use std::io::Write;

use crate::core::error::catch_panic;
use crate::{Context, Diagnostic, Error};

/// What the body of a C function gives.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a C function failed.
pub enum Failure {
    /// The call was wrong. The message gets the name of the function.
    Call(Error),
    /// The input was wrong, and the diagnostic says where.
    Input(Diagnostic),
}

impl From<Error> for Failure {
    #[inline]
    fn from(error: Error) -> Self {
        Failure::Call(error)
    }
}

impl From<Diagnostic> for Failure {
    #[inline]
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::Input(diagnostic)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        misuse(error)
    }
}

impl Failure {
    /// The failure as `function` reports it.
    #[cold]
    pub fn in_function(self, function: &str) -> Diagnostic {
        match self {
            Failure::Call(error) => {
                Diagnostic::from(error).with_prefix(format_args!("{function}: "))
            }
            Failure::Input(diagnostic) => diagnostic,
        }
    }
}

/// A failure that is the caller's mistake.
#[cold]
#[inline(never)]
pub fn misuse(message: impl Display) -> Failure {
    Failure::Call(Error::new(message))
}

/// Whatever a C function can take. A failure is reported to the first argument that can take it.
pub trait Argument: Copy {
    /// Takes the diagnostic out of `pending`, if this argument knows where it should go.
    #[allow(unused_variables)]
    unsafe fn report(self, pending: &mut Option<Diagnostic>) {}
}

/// [`Argument::report`] for what belongs to a context.
pub fn report_to(context: Option<&Context>, pending: &mut Option<Diagnostic>) {
    if let Some(context) = context
        && let Some(diagnostic) = pending.take()
    {
        context.emit(diagnostic);
    }
}

impl<T> Argument for *const T {}
impl<T> Argument for *mut T {}
impl<Callback: Copy> Argument for Option<Callback> {}

/// Makes types [arguments](Argument) that take no reports.
#[doc(hidden)]
#[macro_export]
macro_rules! plain_arguments {
    ($($ty:ty),*) => { $(impl $crate::ffi::Argument for $ty {})* };
}
plain_arguments!(bool, i8, u8, i32, u32, i64, u64, isize, usize, f32, f64);

/// Turns what a body gives into what the C function returns.
pub trait IntoC<C> {
    /// The value as C sees it.
    fn into_c(self) -> C;
}

impl<T> IntoC<T> for T {
    #[inline]
    fn into_c(self) -> T {
        self
    }
}

impl IntoC<isize> for usize {
    #[inline]
    fn into_c(self) -> isize {
        self as isize
    }
}

/// Runs the body of `function`. If it fails or panics, C gets a null, zero or failed value.
#[inline]
pub fn guarded<T: Default>(
    function: &'static str,
    body: impl FnOnce() -> Outcome<T>,
    report: impl Fn(&mut Option<Diagnostic>),
) -> T {
    let failure = match catch_panic(body) {
        Ok(Ok(value)) => return value,
        Ok(Err(failure)) => failure,
        Err(panicked) => Failure::Call(panicked),
    };
    fail(function, failure, &report);
    T::default()
}

#[cold]
#[inline(never)]
fn fail(function: &str, failure: Failure, report: &dyn Fn(&mut Option<Diagnostic>)) {
    let mut pending = Some(failure.in_function(function));
    // A handler written in Rust may panic too, and has then had its diagnostic.
    drop(catch_panic(|| report(&mut pending)));
    if let Some(diagnostic) = pending {
        // With standard error closed there is nowhere left to report to.
        let _ = std::io::stderr().write_all(format!("{diagnostic}\n").as_bytes());
    }
}

/// Defines C functions. A body may use `?`, and may give anything that is [`IntoC`] of its result.
///
/// For a function that takes a few nanoseconds, the stack frame that failure needs is most of the
/// cost. `#[quick(EXPRESSION)]` is tried first, outside that frame: it gives what the body would,
/// or gives up with `?` having changed nothing. It must not panic.
///
/// A name that is not MLIR's or ours is refused, since its symbol could take the place of any
/// other:
///
/// ```compile_fail,E0080
/// dialect_registry::c_api!(fn drand48() {});
/// ```
/// ```
/// dialect_registry::c_api!(fn drSample() {});
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! c_api {
    ($(
        $(#[doc = $doc:literal])* $(#[cfg($cfg:meta)])? $(#[quick($quick:expr)])?
        fn $name:ident($($argument:ident: $ty:ty),* $(,)?) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[cfg($cfg)])?
        $crate::c_symbol! {
            $name
            $(#[doc = $doc])*
            #[allow(unused_unsafe, unused_variables)]
            #[allow(clippy::macro_metavars_in_unsafe, clippy::unit_arg, clippy::needless_question_mark)]
            pub unsafe extern "C" fn $name($($argument: $ty),*) $(-> $result)? {
                $(#[doc = stringify!($quick)] #[inline(never)])?
                unsafe extern "C" fn in_full($($argument: $ty),*) $(-> $result)? {
                    // SAFETY: the caller keeps the C API's contract, which is all that bodies rely
                    // on.
                    unsafe {
                        $crate::ffi::guarded(
                            stringify!($name),
                            move || Ok($crate::ffi::IntoC::into_c($body)),
                            move |pending| { $($crate::ffi::Argument::report($argument, pending);)* },
                        )
                    }
                }
                // SAFETY: as above.
                unsafe {
                    $(if let Some(value) = $crate::ffi::attempt(|| Some($quick)) {
                        return $crate::ffi::IntoC::into_c(value);
                    })?
                    in_full($($argument),*)
                }
            }
        }
    )*};
}

/// Calls `quick`, which is a closure so that it can use `?`.
#[inline]
pub fn attempt<T>(quick: impl FnOnce() -> Option<T>) -> Option<T> {
    quick()
}

/// Stops the build unless `name` belongs to the C API.
pub const fn check_symbol(name: &str) {
    let is_ours = matches!(
        name.as_bytes(),
        [b'm', b'l', b'i', b'r', b'A'..=b'Z', ..] | [b'd', b'r', b'A'..=b'Z', ..]
    );
    assert!(is_ours, "the name of a C function must start with `mlir` or `dr` and a capital");
}

/// Only the C library gives the functions MLIR's symbols, so that a Rust program can link MLIR too.
#[cfg(feature = "c-symbols")]
#[doc(hidden)]
#[macro_export]
macro_rules! c_symbol {
    ($name:ident $function:item) => {
        #[unsafe(export_name = stringify!($name))]
        $function
        const _: () = $crate::ffi::check_symbol(stringify!($name));
    };
}

#[cfg(not(feature = "c-symbols"))]
#[doc(hidden)]
#[macro_export]
macro_rules! c_symbol {
    ($name:ident $function:item) => {
        $function
        const _: () = $crate::ffi::check_symbol(stringify!($name));
    };
}

/// Defines structs that C passes by value. Their default is all zeros.
#[doc(hidden)]
#[macro_export]
macro_rules! c_structs {
    ($($item:item)*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default)]
        #[allow(missing_docs)]
        $item
    )*};
}
