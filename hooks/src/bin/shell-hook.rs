#![no_main]
tenter_hooks::main!(quality::shell_hook);
