#![no_main]
tenter_hooks::main!(evidence::probe_recorder);
