#![no_main]
tenter_hooks::main!(nudges::feedback_marker);
