#![no_main]
tenter_hooks::main!(quality::precommit_format);
