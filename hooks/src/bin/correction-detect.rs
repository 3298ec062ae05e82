#![no_main]
tenter_hooks::main!(nudges::correction_detect);
