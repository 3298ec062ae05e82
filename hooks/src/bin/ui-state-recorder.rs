tenter::main!(tenter_hooks::evidence::ui_state_recorder);
