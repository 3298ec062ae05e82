#![no_main]
tenter_hooks::main!(guards::no_new_dep);
