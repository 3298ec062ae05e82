tenter::main!(tenter_hooks::notify::coin_rain);
