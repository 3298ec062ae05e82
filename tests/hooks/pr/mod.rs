//! The pull request gates, with the real `gh` and a stand-in for GitHub.

mod asks;
mod claims;
mod client;
mod closing;
mod github;
mod rounds;

use tenter_testkit::Sandbox;

/// A clone of `acme/app`, on the branch `topic`.
pub fn clone(sandbox: Sandbox) -> Sandbox {
    let sandbox = sandbox.file("app.py", "x = 1\n").committed();
    sandbox.sh("git remote add origin https://github.com/acme/app.git; git update-ref refs/remotes/origin/main HEAD; git checkout -qb topic");
    sandbox
}

/// The command as the model usually writes it.
fn create(body: &str) -> String {
    format!("gh pr create --title Change --body \"$(cat <<'EOF'\n{body}\nEOF\n)\"")
}
