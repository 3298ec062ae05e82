#![no_main]
tenter_hooks::main!(guards::research_only_guard);
