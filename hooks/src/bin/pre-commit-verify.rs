tenter::main!(tenter_hooks::quality::pre_commit_verify);
