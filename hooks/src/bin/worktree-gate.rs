tenter::main!(tenter_hooks::guards::worktree_gate);
