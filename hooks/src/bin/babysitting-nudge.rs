tenter::main!(tenter_hooks::nudges::babysitting_nudge);
