tenter::main!(tenter_hooks::guards::env_guard);
