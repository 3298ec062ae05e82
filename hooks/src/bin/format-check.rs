#![no_main]
tenter_hooks::main!(quality::format_check);
