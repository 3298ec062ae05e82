tenter::main!(tenter_hooks::quality::matcha_offload_gate);
