#![no_main]
tenter_hooks::main!(nudges::status_shape_gate);
