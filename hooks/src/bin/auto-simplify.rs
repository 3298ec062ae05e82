tenter::main!(tenter_hooks::quality::auto_simplify);
