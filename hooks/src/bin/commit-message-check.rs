tenter::main!(tenter_hooks::guards::commit_message_check);
