tenter::main!(tenter_hooks::lifecycle::tmux_name_sync);
