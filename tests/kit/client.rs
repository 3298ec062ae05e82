use std::path::PathBuf;

use serde_json::Value;

use crate::{Sandbox, skip, workspace};

/// The real Claude Code client, driven by a scripted model. See `tests/client-rig/README.md`.
pub struct Client(PathBuf);

impl Client {
    /// The client that `TENTER_TEST_CLIENT` names. Without one, the test is reported as skipped.
    pub fn find() -> Option<Self> {
        let client = std::env::var_os("TENTER_TEST_CLIENT").map(|path| Self(path.into()));
        if client.is_none() {
            skip("TENTER_TEST_CLIENT does not name a Claude Code executable");
        }
        client
    }

    /// Plays a scenario in the sandbox's project, with a copy of its `~/.claude`, and returns the report.
    /// Scripted commands really run.
    pub fn play(&self, sandbox: &Sandbox, scenario: &Value, rig_args: &[&str]) -> Value {
        sandbox.write("~/scenario.json", scenario.to_string());
        std::fs::create_dir_all(sandbox.path("~/.claude")).unwrap();
        let paths = [
            ("--client", &self.0),
            ("--project", &sandbox.project),
            ("--config-dir", &sandbox.path("~/.claude")),
        ];
        let rig = sandbox
            .program("/usr/bin/python3")
            .args([workspace().join("tests/client-rig/run"), sandbox.path("~/scenario.json")]);
        let answer = paths
            .iter()
            .fold(rig, |rig, (flag, path)| rig.args([flag]).args([path]))
            .args(rig_args)
            .run();
        assert_eq!(answer.code, 0, "{answer}");
        answer.json()
    }
}
