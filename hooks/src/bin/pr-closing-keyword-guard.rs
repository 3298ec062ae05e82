#![no_main]
tenter_hooks::main!(pr::pr_closing_keyword_guard);
