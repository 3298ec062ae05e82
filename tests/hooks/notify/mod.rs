mod client;
mod coins;
mod desktop;
mod speech;
mod voice;

use tenter_testkit::{Program, Sandbox, wait_until};

use crate::secret_scanner::token;

/// A program that finds only the sandbox's stand-ins.
fn alone<'a>(sandbox: &'a Sandbox, name: &str) -> Program<'a> {
    sandbox.hook(name).env("PATH", sandbox.path("~/bin"))
}

/// Adds a program that writes its name, its arguments and its input to `~/calls`, then runs `rest`.
fn stand_in(sandbox: &Sandbox, name: &str, rest: &str) {
    let record = format!("echo \"{name} $(printf '<%s>' \"$@\") $(cat)\" | cat >> ~/calls");
    sandbox.write(
        format!("~/bin/{name}"),
        format!("#!/bin/bash\nPATH=/usr/bin:/bin\n{record}\n{rest}\n"),
    );
}

/// Waits for that many calls.
#[track_caller]
fn calls(sandbox: &Sandbox, count: usize) -> Vec<String> {
    let read = || std::fs::read_to_string(sandbox.path("~/calls")).unwrap_or_default();
    wait_until(|| read().matches('\n').count() >= count);
    read().lines().map(|line| line.trim_end().into()).collect()
}
