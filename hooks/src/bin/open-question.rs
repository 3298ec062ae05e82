#![no_main]
tenter_hooks::main!(lifecycle::open_question);
