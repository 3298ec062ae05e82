tenter::main!(tenter_hooks::lifecycle::tmux_map);
