tenter::main!(tenter_hooks::guards::require_agent_model);
