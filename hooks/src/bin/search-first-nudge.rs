tenter::main!(tenter_hooks::nudges::search_first_nudge);
