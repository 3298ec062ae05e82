tenter::main!(tenter_hooks::nudges::context_threshold_nudge);
