#![no_main]
tenter_hooks::main!(lifecycle::vault_recall);
