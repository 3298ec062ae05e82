tenter::main!(tenter_hooks::quality::shell_hook);
