tenter::main!(tenter_hooks::pr::pr_gate_ack_promote);
