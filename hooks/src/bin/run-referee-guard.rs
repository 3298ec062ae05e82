#![no_main]
tenter_hooks::main!(guards::run_referee_guard);
