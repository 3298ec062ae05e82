//! The registry and the binaries name the same hooks. This test is also why `cargo test` builds them.

use std::collections::BTreeSet;
use std::fs;

use tenter::runner::SIGNATURE;
use tenter_testkit::{Sandbox, workspace};

#[test]
fn each_hook_has_a_binary_and_each_binary_a_hook() {
    let sources = fs::read_dir(workspace().join("hooks/src/bin")).unwrap();
    let stem = |entry: fs::DirEntry| entry.path().file_stem().unwrap().display().to_string();
    let binaries: BTreeSet<_> = sources.flatten().map(stem).collect();
    assert_eq!(binaries, tenter_hooks::all().map(|hook| hook.name.to_owned()).collect());

    let sandbox = Sandbox::new();
    for name in binaries {
        let version = sandbox.hook(&name).args(["--version"]).run().stdout;
        assert!(version.starts_with(&format!("{name}{SIGNATURE}")), "{name} says {version}");
    }
}
