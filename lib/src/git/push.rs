//! Where a `git push` would send what.

use super::Repo;
use crate::shell::{self, GitCall};

#[derive(Debug, Default)]
pub struct Push {
    pub remote: String,
    /// Empty where they cannot be told, as for `--all` or outside a repository.
    pub refs: Vec<PushedRef>,
    /// `--all`, `--branches` or `--mirror`.
    pub sends_all: bool,
    /// `--mirror` or `--prune`: remote refs that are missing here are deleted.
    pub prunes: bool,
    /// `--force` or `--mirror`.
    pub forces: bool,
    pub is_dry_run: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct PushedRef {
    /// What is sent, as written. `None` deletes the destination.
    pub source: Option<String>,
    /// A branch's short name, or a full name such as `refs/tags/v1`. `HEAD` where it is not known.
    pub destination: String,
    /// Its refspec starts with `+`.
    pub is_forced: bool,
}

impl Repo {
    /// The remote that a bare `git push` on this branch goes to.
    pub fn push_remote(&self, branch: &str) -> String {
        usual_remote(Some(branch), |key| self.config(key))
    }
}

fn usual_remote(branch: Option<&str>, config: impl Fn(&str) -> Option<String>) -> String {
    let of_branch = |key| config(&format!("branch.{}.{key}", branch?));
    let for_pushes = of_branch("pushRemote").or_else(|| config("remote.pushDefault"));
    for_pushes.or_else(|| of_branch("remote")).unwrap_or_else(|| "origin".into())
}

impl GitCall<'_> {
    /// The checkout that it works in, if that can be told.
    pub fn repo(&self) -> Option<Repo> {
        let is_known = !self.is_detached_from_dir && shell::is_known(&self.dir.to_string_lossy());
        Repo::discover(is_known.then_some(&self.dir)?)
    }
    /// Reads a push. `repo` supplies the remote and the branch that the command leaves out.
    pub fn push(&self, repo: Option<&Repo>) -> Option<Push> {
        let flags = (self.subcommand == "push").then(|| self.flags())?;
        let branch = repo.and_then(Repo::branch);
        let config = |key: &str| self.config(key).map(String::from).or_else(|| repo?.config(key));
        let of_branch = |key| config(&format!("branch.{}.{key}", branch.as_ref()?));

        let named = flags.operand(0).or(flags.value("--repo").map(|it| it.as_str()));
        let is_mirror = flags.has("--mi[rror]");
        let mut push = Push {
            remote: named.map_or_else(|| usual_remote(branch.as_deref(), config), String::from),
            refs: Vec::new(),
            sends_all: is_mirror || flags.has("--al[l] --branches"),
            prunes: is_mirror || flags.has("--pru[ne]"),
            forces: is_mirror || flags.has("-f --force"),
            is_dry_run: flags.has("-n --dr[y-run]"),
        };

        let mut specs: Vec<_> = flags.operands.iter().skip(1).map(|it| it.text.clone()).collect();
        if specs.len() > 1 && specs[0] == "tag" {
            specs.splice(..2, [format!("refs/tags/{}", specs[1])]);
        }
        if specs.is_empty() && !push.sends_all && !flags.has("--tags") {
            let follows =
                matches!(config("push.default").as_deref(), Some("upstream" | "tracking"));
            let upstream = of_branch("merge").filter(|_| follows);
            specs.push(upstream.map_or("HEAD".into(), |upstream| format!("HEAD:{upstream}")));
        }
        let deletes = flags.has("-d --de[lete]");
        let read = |spec: &String| {
            let bare = spec.trim_start_matches('+');
            let (source, destination) = bare.split_once(':').unwrap_or((bare, bare));
            let destination = match (destination, &branch) {
                ("HEAD" | "@", Some(branch)) => branch,
                ("@" | "", _) => "HEAD",
                _ => destination.trim_start_matches("refs/heads/"),
            };
            let is_deletion = deletes || source.is_empty() && bare != ":";
            PushedRef {
                source: (!is_deletion).then(|| source.into()),
                destination: destination.into(),
                is_forced: spec.starts_with('+'),
            }
        };
        push.refs = specs.iter().map(read).collect();
        Some(push)
    }
}
