tenter::main!(tenter_hooks::nudges::status_shape_gate);
