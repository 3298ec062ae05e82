tenter::main!(tenter_hooks::quality::format_check);
