tenter::main!(tenter_hooks::lifecycle::reboot_stamp);
