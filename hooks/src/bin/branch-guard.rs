tenter::main!(tenter_hooks::guards::branch_guard);
