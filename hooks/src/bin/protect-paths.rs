#![no_main]
tenter_hooks::main!(guards::protect_paths);
