#![no_main]
tenter_hooks::main!(lifecycle::daydream_surface);
