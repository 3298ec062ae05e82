#![no_main]
tenter_hooks::main!(guards::firewall);
