#![no_main]
tenter_hooks::main!(evidence::mutation_proof_gate);
