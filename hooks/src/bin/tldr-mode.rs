tenter::main!(tenter_hooks::nudges::tldr_mode);
