tenter::main!(tenter_hooks::nudges::feedback_marker);
