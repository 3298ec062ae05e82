#![no_main]
tenter_hooks::main!(guards::secret_scanner);
