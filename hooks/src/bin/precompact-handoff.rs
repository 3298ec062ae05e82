tenter::main!(tenter_hooks::lifecycle::precompact_handoff);
