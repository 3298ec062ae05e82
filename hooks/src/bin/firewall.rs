tenter::main!(tenter_hooks::guards::firewall);
