#![no_main]
tenter_hooks::main!(quality::lint_check);
