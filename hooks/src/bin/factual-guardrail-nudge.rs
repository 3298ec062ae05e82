tenter::main!(tenter_hooks::nudges::factual_guardrail_nudge);
