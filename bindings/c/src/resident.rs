//! Keeps the library mapped once it has been loaded.
//!
//! Its allocator's address space, the store of IR and the pool's threads last as long as the
//! process. Each `dlclose` would leak them, and leave the threads without their code. A linker flag
//! could say the same, but would not reach a downstream's library that has this one in it.

use std::ffi::c_void;
use std::mem::MaybeUninit;

/// Called by the loader.
#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
pub(crate) static ON_LOAD: extern "C" fn() = stay;

extern "C" fn stay() {
    let mut library = MaybeUninit::uninit();
    // SAFETY: `dladdr` fills in `library` if it succeeds, and `RTLD_NOLOAD` runs no code.
    unsafe {
        if libc::dladdr(stay as *const c_void, library.as_mut_ptr()) != 0 {
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            // It fails when this is part of the program itself, which must not see that error.
            if libc::dlopen(library.assume_init().dli_fname, flags).is_null() {
                libc::dlerror();
            }
        }
    }
}
