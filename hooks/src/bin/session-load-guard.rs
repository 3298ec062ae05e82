tenter::main!(tenter_hooks::lifecycle::session_load_guard);
