#![no_main]
tenter_hooks::main!(nudges::ui_state_nudge);
