tenter::main!(tenter_hooks::lifecycle::stop_handoff);
