#![no_main]
tenter_hooks::main!(guards::hook_edit_smoke);
