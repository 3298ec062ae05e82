#![no_main]
tenter_hooks::main!(nudges::context_threshold_nudge);
