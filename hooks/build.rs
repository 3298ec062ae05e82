//! Has the linker put the code that an everyday call runs side by side.
//!
//! The kernel maps a program's code in 64 KB at a time, as it is first run. Scattered over a whole
//! binary, that is half of what a hook costs.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=startup.ld");
    let var = |name| env::var(name).unwrap_or_default();
    let flags = var("CARGO_ENCODED_RUSTFLAGS");
    // The script goes by these symbol names, and not every linker that a user may choose reads it.
    let is_understood = flags.contains("symbol-mangling-version=v0")
        && !flags.contains("link")
        && var("RUSTC_LINKER").is_empty();
    if var("PROFILE") == "release" && var("CARGO_CFG_TARGET_OS") == "linux" && is_understood {
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", var("CARGO_MANIFEST_DIR"));
    }
}
