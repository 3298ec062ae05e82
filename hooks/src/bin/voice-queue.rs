tenter::main!(tenter_hooks::notify::voice_queue);
