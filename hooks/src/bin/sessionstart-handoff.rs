#![no_main]
tenter_hooks::main!(lifecycle::sessionstart_handoff);
