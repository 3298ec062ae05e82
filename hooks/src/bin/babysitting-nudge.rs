#![no_main]
tenter_hooks::main!(nudges::babysitting_nudge);
