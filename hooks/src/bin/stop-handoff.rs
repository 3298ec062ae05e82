#![no_main]
tenter_hooks::main!(lifecycle::stop_handoff);
