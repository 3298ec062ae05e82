tenter::main!(tenter_hooks::quality::tdd_gate);
