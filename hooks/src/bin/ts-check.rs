#![no_main]
tenter_hooks::main!(quality::ts_check);
