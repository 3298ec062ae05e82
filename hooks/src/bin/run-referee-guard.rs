tenter::main!(tenter_hooks::guards::run_referee_guard);
