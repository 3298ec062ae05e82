tenter::main!(tenter_hooks::guards::hook_edit_smoke);
