#![no_main]
tenter_hooks::main!(lifecycle::restate_gate);
