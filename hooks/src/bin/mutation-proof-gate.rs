tenter::main!(tenter_hooks::evidence::mutation_proof_gate);
