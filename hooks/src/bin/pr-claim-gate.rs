tenter::main!(tenter_hooks::pr::pr_claim_gate);
