#![no_main]
tenter_hooks::main!(pr::pr_gate_ack_promote);
