tenter::main!(tenter_hooks::lifecycle::daydream);
