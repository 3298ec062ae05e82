#![no_main]
tenter_hooks::main!(quality::build_check);
