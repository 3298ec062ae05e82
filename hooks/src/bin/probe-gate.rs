tenter::main!(tenter_hooks::evidence::probe_gate);
