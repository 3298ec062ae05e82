tenter::main!(tenter_hooks::evidence::probe_recorder);
