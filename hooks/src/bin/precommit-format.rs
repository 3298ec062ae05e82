tenter::main!(tenter_hooks::quality::precommit_format);
