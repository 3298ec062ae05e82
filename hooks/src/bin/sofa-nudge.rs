#![no_main]
tenter_hooks::main!(nudges::sofa_nudge);
