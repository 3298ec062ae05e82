tenter::main!(tenter_hooks::nudges::register_gate);
