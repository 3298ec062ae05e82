tenter::main!(tenter_hooks::quality::push_gate);
