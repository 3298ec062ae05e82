#![no_main]
tenter_hooks::main!(nudges::chrome_ref_first);
