tenter::main!(tenter_hooks::quality::build_check);
