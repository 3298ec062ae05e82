tenter::main!(tenter_hooks::nudges::canary);
