tenter::main!(tenter_hooks::evidence::evidence_recorder);
