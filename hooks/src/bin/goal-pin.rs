#![no_main]
tenter_hooks::main!(lifecycle::goal_pin);
