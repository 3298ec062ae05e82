tenter::main!(tenter_hooks::guards::explainer_gate);
