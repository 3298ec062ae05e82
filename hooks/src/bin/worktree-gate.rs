#![no_main]
tenter_hooks::main!(guards::worktree_gate);
