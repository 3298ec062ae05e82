#![no_main]
tenter_hooks::main!(lifecycle::session_load_guard);
