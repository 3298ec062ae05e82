tenter::main!(tenter_hooks::nudges::chrome_ref_first);
