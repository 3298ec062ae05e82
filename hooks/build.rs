//! Link settings that make a hook quicker on Linux.
//!
//! `startup.ld` puts the code that an everyday call runs side by side. The kernel maps code in 64 KB
//! at a time, as it is first run, and scattered over a whole binary that is half of what a hook costs.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=startup.ld");
    let var = |name| env::var(name).unwrap_or_default();
    let flags = var("CARGO_ENCODED_RUSTFLAGS");
    // The script goes by these symbol names, and not every linker that a user may choose reads it.
    let is_understood = flags.contains("symbol-mangling-version=v0")
        && !flags.contains("link")
        && var("RUSTC_LINKER").is_empty();
    if var("CARGO_CFG_TARGET_OS") != "linux" {
        return;
    }
    // Rust starts a child in another folder by the slower `fork`, unless this happens to be linked.
    println!("cargo::rustc-link-arg-bins=-Wl,-u,posix_spawn_file_actions_addchdir_np");
    if var("PROFILE") == "release" && is_understood {
        println!("cargo::rustc-link-arg-bins=-T{}/startup.ld", var("CARGO_MANIFEST_DIR"));
    }
}
