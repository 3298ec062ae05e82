#![no_main]
tenter_hooks::main!(lifecycle::reboot_stamp);
