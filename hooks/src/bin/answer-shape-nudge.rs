#![no_main]
tenter_hooks::main!(nudges::answer_shape_nudge);
