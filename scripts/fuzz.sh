#!/bin/sh
# usage: scripts/fuzz.sh shell|text SECONDS
# Fuzzes the project's parsers with libFuzzer. What it finds is saved in fuzz/target/TARGET-work.
set -eu
cd "$(dirname "$0")/../fuzz"
work=$PWD/target/$1-work

RUSTFLAGS='--cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table
    -Cllvm-args=-sanitizer-coverage-trace-compares'
# shellcheck disable=SC2086,SC2116 # to join the lines
RUSTFLAGS=$(echo $RUSTFLAGS) cargo build --bin "$1"
program=$PWD/target/$(rustc --print host-tuple)/debug/$1

mkdir -p "$work/corpus" "$work/home/project"
case $1 in
shell) jq -r '.command | @base64' ../tests/firewall/*.jsonl ;;
*) cat ../tests/hooks/*.rs ../tests/hooks/*/*.rs ../docs/*.md | jq -Rr 'select(length > 70) | @base64' | head -n 3000 ;;
esac | nl -ba | while read -r number seed; do
    echo "$seed" | base64 -d >"$work/corpus/seed-$number"
done

cd "$work/home/project"
exec env -i HOME="$work/home" "$program" "$work/corpus" -artifact_prefix="$work/" \
    -max_total_time="$2" -max_len=2048 -timeout=10 -rss_limit_mb=1024 -print_final_stats=1
