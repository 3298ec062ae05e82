tenter::main!(tenter_hooks::nudges::matcha_surface);
