#![no_main]
tenter_hooks::main!(evidence::evidence_recorder);
