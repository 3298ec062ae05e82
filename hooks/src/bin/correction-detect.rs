tenter::main!(tenter_hooks::nudges::correction_detect);
