#![no_main]
tenter_hooks::main!(lifecycle::tmux_name_sync);
