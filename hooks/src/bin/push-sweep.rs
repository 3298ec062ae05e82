tenter::main!(tenter_hooks::lifecycle::push_sweep);
