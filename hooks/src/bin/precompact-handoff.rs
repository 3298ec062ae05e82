#![no_main]
tenter_hooks::main!(lifecycle::precompact_handoff);
