#![no_main]
tenter_hooks::main!(quality::tdd_gate);
