#!/bin/sh
# Installs tenter from a checkout or a release archive. Arguments go to `tenter install`.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

if [ -f "$here/Cargo.toml" ]; then
    binaries=$("$here/scripts/build.sh")
else
    binaries=$here/bin
fi
exec "$binaries/tenter" install "$@"
