tenter::main!(tenter_hooks::guards::secret_scanner);
