#![no_main]
tenter_hooks::main!(guards::pre_commit_guard);
