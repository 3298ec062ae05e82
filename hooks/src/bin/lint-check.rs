tenter::main!(tenter_hooks::quality::lint_check);
