tenter::main!(tenter_hooks::lifecycle::goal_pin);
