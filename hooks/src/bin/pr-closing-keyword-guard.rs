tenter::main!(tenter_hooks::pr::pr_closing_keyword_guard);
