tenter::main!(tenter_hooks::nudges::ui_state_nudge);
