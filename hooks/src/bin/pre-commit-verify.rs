#![no_main]
tenter_hooks::main!(quality::pre_commit_verify);
