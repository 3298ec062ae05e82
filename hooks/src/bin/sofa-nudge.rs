tenter::main!(tenter_hooks::nudges::sofa_nudge);
