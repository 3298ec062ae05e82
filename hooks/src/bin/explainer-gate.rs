#![no_main]
tenter_hooks::main!(guards::explainer_gate);
