tenter::main!(tenter_hooks::lifecycle::session_start_check);
