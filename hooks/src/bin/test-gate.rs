tenter::main!(tenter_hooks::quality::test_gate);
