#![no_main]
tenter_hooks::main!(nudges::tldr_mode);
