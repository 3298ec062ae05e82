tenter::main!(tenter_hooks::lifecycle::open_question);
