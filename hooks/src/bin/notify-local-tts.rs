tenter::main!(tenter_hooks::notify::notify_local_tts);
