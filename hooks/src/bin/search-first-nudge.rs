#![no_main]
tenter_hooks::main!(nudges::search_first_nudge);
