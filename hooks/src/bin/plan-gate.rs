tenter::main!(tenter_hooks::quality::plan_gate);
