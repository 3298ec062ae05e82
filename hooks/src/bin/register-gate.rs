#![no_main]
tenter_hooks::main!(nudges::register_gate);
