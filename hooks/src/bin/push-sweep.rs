#![no_main]
tenter_hooks::main!(lifecycle::push_sweep);
