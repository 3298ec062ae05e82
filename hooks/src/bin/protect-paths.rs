tenter::main!(tenter_hooks::guards::protect_paths);
