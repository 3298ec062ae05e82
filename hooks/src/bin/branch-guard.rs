#![no_main]
tenter_hooks::main!(guards::branch_guard);
