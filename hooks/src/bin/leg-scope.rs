tenter::main!(tenter_hooks::evidence::leg_scope);
