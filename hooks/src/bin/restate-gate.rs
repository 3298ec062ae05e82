tenter::main!(tenter_hooks::lifecycle::restate_gate);
