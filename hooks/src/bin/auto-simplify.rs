#![no_main]
tenter_hooks::main!(quality::auto_simplify);
