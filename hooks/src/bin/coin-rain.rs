#![no_main]
tenter_hooks::main!(notify::coin_rain);
