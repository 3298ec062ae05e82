use std::net::{TcpListener, TcpStream};

use super::*;

/// The only programs on its `PATH` are git and the stand-ins in `~/bin`.
fn check(sandbox: &Sandbox, settings: &str) -> Answer {
    sandbox.write(SETTINGS, format!("[session-start-check]\n{settings}"));
    sandbox.sh("mkdir -p ~/bin; ln -sf \"$(command -v git)\" ~/bin/git");
    sandbox.hook("session-start-check").env("PATH", sandbox.path("~/bin")).session_start("startup")
}

#[test]
fn the_note_says_what_the_project_has_and_lacks() {
    let says = |text: &str| format!("#!/bin/sh\necho '{text}'");
    let sandbox = Sandbox::new()
        .file("package.json", r#"{"devDependencies": {"a": "1"}}"#)
        .file("pyproject.toml", "")
        .file("go.mod", "")
        .file(".env.example", format!("KEY={}", token()))
        .file("~/bin/node", says("v22.1.0"))
        .file("~/bin/go", says("go version go1.23.2 linux/amd64"))
        .file("~/bin/gh", says(&format!("Token: {}", token())))
        .file("~/bin/docker", "#!/bin/sh\nexit 1")
        .committed();
    assert!(
        !["Docker", "gh:"]
            .iter()
            .any(|it| note(&check(&sandbox, "ports = []\ntimeout = 20")).contains(it))
    );
    sandbox.sh("git remote add origin git@github.com:a/b.git; git update-ref refs/remotes/origin/main HEAD
        git branch -qu origin/main; git commit -q --allow-empty -m More; git rev-parse HEAD > .git/MERGE_HEAD; touch Dockerfile");
    insta::assert_snapshot!(check(&sandbox, "ports = []\ntimeout = 20\nrequire = ['node', 'just']"), @r"
    note [session-start-check] Branch: main, with a merge in progress; 1 uncommitted file; 1 ahead of and 0 behind origin/main
    Toolchains: node 22.1.0, python3 not installed, go 1.23.2
    Dependencies: no node_modules, no virtual environment here
    There is a .env.example but no .env
    Docker: not reachable
    gh: logged in
    Required but not installed: just
    notice [session-start-check] Required but not installed: just
    ");
    sandbox.sh("mkdir node_modules .venv; touch .env");
    assert!(
        !["Dependencies", ".env"]
            .iter()
            .any(|it| note(&check(&sandbox, "ports = []")).contains(it))
    );
}

#[test]
fn checks_run_side_by_side_and_a_slow_one_is_unknown() {
    // Each of the two answers only once the other has started.
    let meets = |own, other| {
        format!(
            "#!/bin/sh\n: > ~/{own}\nuntil [ -e ~/{other} ]; do /bin/sleep 0.05; done\necho 1.2"
        )
    };
    let sandbox = Sandbox::new()
        .file("~/bin/node", meets("node", "docker"))
        .file("~/bin/docker", meets("docker", "node"))
        .file("~/bin/rustc", "#!/bin/sh\nexec /bin/sleep 600");
    sandbox.sh("touch package.json Cargo.toml compose.yaml");
    check(&sandbox, "ports = []\ntimeout = 5")
        .assert_says("node 1.2, rustc unknown\nDocker: running");
}

#[test]
fn an_outbound_connection_is_not_a_listener() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let outbound = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let ports = [listener.local_addr(), outbound.local_addr()].map(|it| it.unwrap().port());
    let said = note(&check(&Sandbox::new(), &format!("ports = {ports:?}\ntimeout = 20")));
    assert!(
        said.contains(&format!("Ports with a listener: {}", ports[0])) && !said.contains("), "),
        "{said}"
    );
    assert!(
        !cfg!(target_os = "linux") || said.ends_with(&format!("pid {})", std::process::id())),
        "{said}"
    );
}
