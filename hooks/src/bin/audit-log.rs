tenter::main!(tenter_hooks::guards::audit_log);
