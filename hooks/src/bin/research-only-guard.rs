tenter::main!(tenter_hooks::guards::research_only_guard);
