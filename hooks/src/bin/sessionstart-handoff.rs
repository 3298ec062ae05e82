tenter::main!(tenter_hooks::lifecycle::sessionstart_handoff);
