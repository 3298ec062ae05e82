#![no_main]
tenter_hooks::main!(notify::voice_queue);
