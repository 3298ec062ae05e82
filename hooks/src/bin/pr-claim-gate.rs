#![no_main]
tenter_hooks::main!(pr::pr_claim_gate);
