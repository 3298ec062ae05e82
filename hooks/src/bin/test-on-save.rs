tenter::main!(tenter_hooks::quality::test_on_save);
