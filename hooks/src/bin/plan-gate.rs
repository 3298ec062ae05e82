#![no_main]
tenter_hooks::main!(quality::plan_gate);
