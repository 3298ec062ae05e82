//! Writes the linker script that keeps the code of everyday calls together. See `hooks/build.rs`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;
use serde_json::{Value, json};
use tenter_testkit::{binary, workspace};

use crate::race::Track;
use crate::{EVERYDAY, bash, payload};

/// Start-up, some of which valgrind does not see, and what is marked cold although every program
/// runs it, such as a vector's growth.
const ALWAYS: &str = "*crt1.o(.text) *libgcc_eh.a:*(.text) *libc.a:strcmp-[ae]v*(.text.*)\n\
    *libc.a:dl-object.o(.text) *libc.a:dl-lookup*.o(.text) *libc.a:dl-setup_hash.o(.text)\n\
    *(.text.main .text.unlikely._R*)";

pub fn print(track: &Track) {
    let others = ["PreToolUse.Edit", "PreToolUse.Write", "PreToolUse.Read", "PostToolUse.Bash"];
    let others = others.map(|name| payload(track, name, json!({})));
    let inputs: Vec<_> = EVERYDAY.iter().map(|it| bash(track, it)).chain(others).collect();
    let mut run = BTreeSet::new();
    for guard in ["firewall", "secret-scanner", "protect-paths", "env-guard"] {
        run.extend(functions(track, guard, &inputs, 1));
    }
    let cases = fs::read_to_string(workspace().join("tests/firewall/everyday.jsonl")).unwrap();
    let cases = cases.lines().step_by(6).map(|it| serde_json::from_str::<Value>(it).unwrap());
    let inputs: Vec<_> = cases.map(|it| bash(track, it["command"].as_str().unwrap())).collect();
    run.extend(functions(track, "firewall", &inputs, inputs.len() / 20));

    println!("/* Made by scripts/order.sh. A stale line costs only speed. */");
    println!("SECTIONS {{ .text.everyday : {{\n{ALWAYS}");
    c_objects(track, &run).iter().for_each(|it| println!("*libc.a:{it}(.text .text.*)"));
    // Crates' hashes, and the offsets that follow from them, differ from build to build.
    let unstable = Regex::new(r"(Cs|B)[[:alnum:]]{0,11}_|\.llvm.*").unwrap();
    let rust = run.iter().filter(|name| name.starts_with("_R"));
    let rust: BTreeSet<_> = rust.map(|name| unstable.replace_all(name, "$1*")).collect();
    println!("*(");
    rust.iter().for_each(|name| println!(".text.{}*", name.trim_end_matches('*')));
    println!(") }} }} INSERT BEFORE .text;");
}

/// The functions that a guard runs on at least so many of the inputs.
fn functions(track: &Track, guard: &str, inputs: &[String], least: usize) -> Vec<String> {
    let mut uses = BTreeMap::new();
    for name in inputs.iter().flat_map(|it| track.enter(&track.ours(guard), it).functions()) {
        *uses.entry(name).or_insert(0) += 1;
    }
    uses.retain(|_, count| *count >= least);

    // The compiler merges equal functions into a section that has one of their first names.
    let symbols = track.sandbox.program("nm").args([binary(guard)]).run().stdout;
    let mut aliases = BTreeMap::<_, BTreeSet<_>>::new();
    for symbol in Regex::new(r"(?m)^(\w+) [Tt] (.+)$").unwrap().captures_iter(&symbols) {
        let [address, name] = symbol.extract().1;
        aliases.entry(address).or_default().insert(name);
    }
    let used = aliases.values().filter(|names| names.iter().any(|it| uses.contains_key(*it)));
    let firsts = used.flat_map(|names| names.iter().take(3)).map(|it| it.to_string());
    firsts.chain(uses.keys().cloned()).collect()
}

/// The C library has a section for each object, and of some an object for each kind of processor.
fn c_objects(track: &Track, functions: &BTreeSet<String>) -> BTreeSet<String> {
    let symbols = track.sandbox.sh("nm -A \"$(cc -print-file-name=libc.a)\" 2>/dev/null");
    let definition = Regex::new(r"(?m):([^:]+\.o):\w+ [TtWi] (.+)$").unwrap();
    let objects = definition.captures_iter(&symbols).map(|it| it.extract().1);
    let used = objects.filter(|[_, name]| functions.contains(*name));
    used.map(|[object, _]| match object.split_once("-avx") {
        Some((function, _)) => format!("{function}-[ae]v*"),
        None => object.into(),
    })
    .collect()
}
