#![no_main]
tenter_hooks::main!(quality::matcha_review);
