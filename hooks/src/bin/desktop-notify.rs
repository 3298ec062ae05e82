tenter::main!(tenter_hooks::notify::desktop_notify);
