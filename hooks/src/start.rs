//! How a hook's binary starts. Rust's own `main` first reads the process's memory map, to name a
//! stack overflow should one happen, and that is a tenth of all that a hook costs.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use tenter::hook::Hook;

/// The whole of a binary, after `#![no_main]`: `tenter_hooks::main!(family::hook);`.
#[macro_export]
macro_rules! main {
    ($($module:ident)::+) => {
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C" fn main(argc: std::ffi::c_int, argv: *const *const std::ffi::c_char) -> std::ffi::c_int {
            // SAFETY: the C runtime passes these.
            unsafe { $crate::start::run(&$crate::$($module)::+::HOOK, argc, argv) }
        }
    };
}

/// # Safety
///
/// `argv` must point to `argc` strings, as it does for C's `main`.
#[allow(unsafe_code)]
pub unsafe fn run(hook: &'static Hook, argc: c_int, argv: *const *const c_char) -> c_int {
    // SAFETY: each index is below `argc`.
    let arg = |index| unsafe { CStr::from_ptr(*argv.add(index)) };
    let args = (1..argc as usize).map(|index| OsStr::from_bytes(arg(index).to_bytes()).into());
    tenter::runner::main(hook, args).into()
}
