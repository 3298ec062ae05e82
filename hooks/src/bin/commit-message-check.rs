#![no_main]
tenter_hooks::main!(guards::commit_message_check);
