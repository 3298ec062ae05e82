#![no_main]
tenter_hooks::main!(evidence::ui_state_gate);
