#!/bin/sh
# Times the release build. Arguments keep only the rows that name one of them.
set -eu
cd "$(dirname "$0")/.."
cargo build --release --locked --bins --example bench
exec "target/$(rustc --print host-tuple)/release/examples/bench" "$@"
