tenter::main!(tenter_hooks::nudges::shadcn_nudge);
