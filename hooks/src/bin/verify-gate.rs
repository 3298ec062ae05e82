#![no_main]
tenter_hooks::main!(quality::verify_gate);
