#![no_main]
tenter_hooks::main!(nudges::matcha_surface);
