#!/bin/sh
# Builds a release archive for this system, which installs with no Rust toolchain.
#
#   scripts/archive.sh [OUTPUT_FOLDER [FOLDER_OF_BUILT_BINARIES]]
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
output=${1:-$root/target/dist}
binaries=${2:-$("$root/scripts/build.sh")}
host=$(rustc --print host-tuple)
name=tenter-$("$binaries/tenter" --version | cut -d' ' -f2)-$host

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$output" "$stage/$name/bin"
cp "$root/install.sh" "$root/LICENSE" "$stage/$name/"
cp -R "$root/docs" "$stage/$name/"
cp "$binaries/tenter" "$stage/$name/bin/"
for source in "$root"/hooks/src/bin/*.rs; do
    hook=$binaries/$(basename "$source" .rs)
    # The manager stands in for a hook that was not built.
    if [ -f "$hook" ]; then cp "$hook" "$stage/$name/bin/"; fi
done

# The licence files of every crate that is linked, and of the C libraries inside them: libgit2 and zlib.
manifest="$root/Cargo.toml"
cargo tree --manifest-path "$manifest" --locked -p tenter -e normal,no-proc-macro --prefix none -f '{p} {l}' >"$stage/tree"
cargo metadata --manifest-path "$manifest" --locked --format-version 1 --filter-platform "$host" >"$stage/metadata"
grep -o '"manifest_path":"[^"]*"' "$stage/metadata" | cut -d'"' -f4 >"$stage/manifests"
grep -v '^tenter' "$stage/tree" | sed 's/ (\*)$//' | sort -u | while read -r crate version licence; do
    folder=$(dirname "$(grep -F "/$crate-${version#v}/Cargo.toml" "$stage/manifests")")
    printf '\n======== %s %s (%s)\n' "$crate" "$version" "$licence"
    for file in "$folder"/LICEN[CS]E* "$folder"/COPYING* "$folder"/libgit2/COPYING "$folder"/src/zlib/LICENSE; do
        if [ -f "$file" ]; then
            printf '\n-------- %s\n\n' "${file#"$folder"/}"
            cat "$file"
        fi
    done
done >"$stage/$name/THIRD-PARTY-NOTICES"

tar -czf "$output/$name.tar.gz" -C "$stage" "$name"
echo "$output/$name.tar.gz"
