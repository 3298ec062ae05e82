#![no_main]
tenter_hooks::main!(pr::pr_prior_round_gate);
