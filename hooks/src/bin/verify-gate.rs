tenter::main!(tenter_hooks::quality::verify_gate);
