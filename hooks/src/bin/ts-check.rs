tenter::main!(tenter_hooks::quality::ts_check);
