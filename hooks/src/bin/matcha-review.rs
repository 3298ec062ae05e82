tenter::main!(tenter_hooks::quality::matcha_review);
