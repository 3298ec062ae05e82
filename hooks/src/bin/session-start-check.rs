#![no_main]
tenter_hooks::main!(lifecycle::session_start_check);
