tenter::main!(tenter_hooks::guards::no_new_dep);
