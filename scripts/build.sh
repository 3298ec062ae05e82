#!/bin/sh
# Builds the release binaries and prints the folder that holds them.
set -eu
# Cargo finds .cargo/config.toml, which links statically, from the current folder.
CDPATH='' cd -- "$(dirname -- "$0")/.."
# Either of these would replace that file's flags.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin

need() {
    command -v "$1" >/dev/null && return
    echo "error: building tenter needs $2. A release archive installs without it." >&2
    exit 1
}
need cargo "Rust, from https://rustup.rs"
need "${CC:-cc}" "a C compiler"

echo "Building tenter. The first build takes a few minutes." >&2
artifacts=$(cargo build --release --locked --workspace --bins --message-format json-render-diagnostics)
printf '%s\n' "$artifacts" | sed -n 's|.*"executable":"\(.*\)/tenter".*|\1|p'
