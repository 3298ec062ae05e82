#![no_main]
tenter_hooks::main!(nudges::auto_mode);
