tenter::main!(tenter_hooks::nudges::answer_shape_nudge);
