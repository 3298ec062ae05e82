#![no_main]
tenter_hooks::main!(guards::env_guard);
