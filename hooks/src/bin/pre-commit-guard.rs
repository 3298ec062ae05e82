tenter::main!(tenter_hooks::guards::pre_commit_guard);
