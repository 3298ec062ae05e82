#![no_main]
tenter_hooks::main!(notify::notify_local_tts);
