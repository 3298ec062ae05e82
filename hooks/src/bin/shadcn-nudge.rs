#![no_main]
tenter_hooks::main!(nudges::shadcn_nudge);
