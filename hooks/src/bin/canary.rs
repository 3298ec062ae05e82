#![no_main]
tenter_hooks::main!(nudges::canary);
