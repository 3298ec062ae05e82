#![no_main]
tenter_hooks::main!(guards::require_agent_model);
