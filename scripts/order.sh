#!/bin/sh
# Rewrites hooks/startup.ld from what the default guards run on everyday calls. Needs valgrind.
set -eu
cd "$(dirname "$0")/.."
script=$(CARGO_PROFILE_RELEASE_STRIP=false scripts/bench.sh --order)
printf '%s\n' "$script" >hooks/startup.ld
