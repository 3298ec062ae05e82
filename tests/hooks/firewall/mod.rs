mod containers;
mod corpus;
mod git;
mod in_client;
mod limits;
mod picture;
mod settings;
mod state;
mod undo;

use tenter_testkit::{Program, Sandbox, workspace};

/// A home with a clean project, `~/code/blog`, and a dirty one, `~/code/shop`.
fn fixture() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(&std::fs::read_to_string(workspace().join("tests/firewall/fixture.sh")).unwrap());
    sandbox
}

fn firewall_in<'a>(sandbox: &'a Sandbox, project: &str) -> Program<'a> {
    let dir = sandbox.path("~/code").join(project);
    sandbox.hook("firewall").env("CLAUDE_PROJECT_DIR", &dir).dir(dir)
}

/// Pairs of a command that must stop and its nearest harmless neighbour.
#[track_caller]
fn tells_apart(firewall: &Program, pairs: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (harmful, harmless) in pairs {
        faults.extend((!firewall.bash(harmful).stops()).then(|| format!("missed: {harmful}")));
        let answer = firewall.bash(harmless);
        faults.extend(
            (answer.code != 0 || !answer.stdout.is_empty())
                .then(|| format!("{harmless}\n  {answer}")),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
