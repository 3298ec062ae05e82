tenter::main!(tenter_hooks::nudges::auto_mode);
