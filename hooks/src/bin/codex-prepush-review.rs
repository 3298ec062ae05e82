tenter::main!(tenter_hooks::quality::codex_prepush_review);
