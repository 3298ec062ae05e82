tenter::main!(tenter_hooks::pr::pr_prior_round_gate);
