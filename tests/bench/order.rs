//! Writes the linker script that keeps the code of everyday calls together. See `hooks/build.rs`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use tenter_testkit::{binary, workspace};

use crate::race::{Entrant, Track};
use crate::site::Site;
use crate::{EVERYDAY, bash, hooks, payload};

/// Start-up, some of which valgrind does not see, and what is marked cold although every program
/// runs it, such as a vector's growth.
const ALWAYS: &str = "*crt1.o(.text) *libgcc_eh.a:*(.text) *libc.a:strcmp-[ae]v*(.text.*)\n\
    *libc.a:dl-object.o(.text) *libc.a:dl-lookup*.o(.text) *libc.a:dl-setup_hash.o(.text)\n\
    *(.text.main .text.unlikely._R*)";

/// What nearly every call runs comes first, then what some do, then what many hooks need to act.
pub fn print(track: &Track) {
    let others = ["PreToolUse.Edit", "PreToolUse.Write", "PreToolUse.Read", "PostToolUse.Bash"];
    let others = others.map(|name| payload(track, name, json!({})));
    let inputs: Vec<_> = EVERYDAY.iter().map(|it| bash(track, it)).chain(others).collect();
    let runs = |guard: &str, inputs: &[String]| {
        functions(guard, inputs.iter().map(|it| track.enter(&track.ours(guard), it)))
    };
    let guards = ["firewall", "secret-scanner", "protect-paths", "env-guard"];
    let guards = guards.iter().flat_map(|guard| runs(guard, &inputs));

    let cases = fs::read_to_string(workspace().join("tests/firewall/everyday.jsonl")).unwrap();
    let cases = cases.lines().step_by(6).map(|it| serde_json::from_str::<Value>(it).unwrap());
    let commands: Vec<_> = cases.map(|it| bash(track, it["command"].as_str().unwrap())).collect();
    let commands = runs("firewall", &commands);

    let site = Site::new(1);
    let at_work = hooks::rows().flat_map(|&(name, _, _, set_up)| {
        let payload = set_up(site.under_way());
        let program = site.hook(name, &payload).args(hooks::args(name));
        let run = functions(name, [site.track.enter(&program, &payload)].into_iter());
        site.clear();
        run
    });
    let tiers = [
        in_at_least(commands.len() / 2, commands.clone()),
        &in_at_least(commands.len() / 20, commands) | &in_at_least(1, guards.collect()),
        in_at_least(8, at_work.collect()),
    ];

    println!("/* Made by scripts/order.sh. A stale line costs only speed. */");
    println!("SECTIONS {{ .text.everyday : {{\n{ALWAYS}");
    let mut placed = BTreeSet::new();
    for tier in tiers {
        let mut is_new = |line: &String| placed.insert(line.clone());
        for object in c_objects(track, &tier).into_iter().filter(&mut is_new) {
            println!("*libc.a:{object}(.text .text.*)");
        }
        let sections: Vec<_> = tier.iter().filter_map(|it| section(it)).filter(is_new).collect();
        println!("*(\n{}\n)", sections.join("\n"));
    }
    println!("}} }} INSERT BEFORE .text;");
}

/// The pattern for a function's section, unless it is the C library's.
fn section(function: &str) -> Option<String> {
    // Crates' hashes, and the offsets that follow from them, differ from build to build.
    static UNSTABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(Cs|B)[[:alnum:]]{0,11}_|\.llvm.*").unwrap());
    if function.starts_with("_R") {
        return Some(format!(
            ".text.{}*",
            UNSTABLE.replace_all(function, "$1*").trim_end_matches('*')
        ));
    }
    function.starts_with("git_").then(|| format!(".text.{function}"))
}

fn in_at_least(count: usize, runs: Vec<BTreeSet<String>>) -> BTreeSet<String> {
    let mut uses = BTreeMap::new();
    runs.into_iter().flatten().for_each(|name| *uses.entry(name).or_insert(0) += 1);
    uses.into_iter().filter(|(_, uses)| *uses >= count).map(|(name, _)| name).collect()
}

/// The functions of each run of a hook.
fn functions(hook: &str, runs: impl Iterator<Item = Entrant>) -> Vec<BTreeSet<String>> {
    // The compiler merges equal functions into a section that has one of their first names.
    let symbols = Command::new("nm").arg(binary(hook)).output().unwrap().stdout;
    let symbols = String::from_utf8_lossy(&symbols);
    let mut aliases = BTreeMap::<_, BTreeSet<_>>::new();
    for symbol in Regex::new(r"(?m)^(\w+) [Tt] (.+)$").unwrap().captures_iter(&symbols) {
        let [address, name] = symbol.extract().1;
        aliases.entry(address).or_default().insert(name);
    }
    let with_aliases = |run: BTreeSet<String>| {
        let used = aliases.values().filter(|names| names.iter().any(|it| run.contains(*it)));
        let firsts = used.flat_map(|names| names.iter().take(3)).map(|it| it.to_string());
        firsts.chain(run.iter().cloned()).collect()
    };
    runs.map(|it| with_aliases(it.functions())).collect()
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
