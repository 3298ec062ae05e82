tenter::main!(tenter_hooks::guards::prose_guard);
