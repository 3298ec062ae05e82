#![no_main]
tenter_hooks::main!(guards::prose_guard);
