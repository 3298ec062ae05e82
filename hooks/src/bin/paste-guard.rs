tenter::main!(tenter_hooks::guards::paste_guard);
