#![no_main]
tenter_hooks::main!(nudges::factual_guardrail_nudge);
