#![no_main]
tenter_hooks::main!(notify::desktop_notify);
