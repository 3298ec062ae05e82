#![no_main]
tenter_hooks::main!(quality::push_gate);
