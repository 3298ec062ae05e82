#![no_main]
tenter_hooks::main!(quality::codex_prepush_review);
