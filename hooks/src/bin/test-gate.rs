#![no_main]
tenter_hooks::main!(quality::test_gate);
