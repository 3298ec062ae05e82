tenter::main!(tenter_hooks::lifecycle::vault_recall);
