#![no_main]
tenter_hooks::main!(guards::paste_guard);
