#![no_main]
tenter_hooks::main!(evidence::leg_scope);
