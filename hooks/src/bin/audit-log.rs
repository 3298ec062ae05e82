#![no_main]
tenter_hooks::main!(guards::audit_log);
