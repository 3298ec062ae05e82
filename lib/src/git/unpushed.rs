//! Which commits exist only on this machine, by what the remotes were last seen to hold.

use jiff::Timestamp;

use super::Repo;

/// How a branch stands to the one it follows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upstream {
    /// Such as `origin/main`.
    pub name: String,
    pub ahead: usize,
    pub behind: usize,
}

impl Repo {
    /// The commit that a local branch is at.
    pub fn tip(&self, branch: &str) -> Option<String> {
        let name = format!("refs/heads/{branch}");
        self.loose_ref(&name).or_else(|| self.commit(&name))
    }

    /// The id in a ref's own file, which a branch has from its last move until refs are next packed.
    /// Opening the repository to ask costs a hundred system calls.
    pub fn loose_ref(&self, name: &str) -> Option<String> {
        let text = crate::files::read_text_up_to(&self.common_dir.join(name), 65)?;
        let id = text.trim_end();
        let is_id = matches!(id.len(), 40 | 64) && id.bytes().all(|it| it.is_ascii_hexdigit());
        is_id.then(|| id.into())
    }

    /// How many of a local branch's commits no remote ref holds, of those made after `since`.
    /// `None` where there is nowhere to push: no remote, or an upstream that is deleted or not tracked.
    pub fn unpushed(&self, branch: &str, since: Option<Timestamp>) -> Option<usize> {
        let tip = self.tip(branch)?;
        if self.config(&format!("branch.{branch}.remote")).is_some_and(|remote| remote != ".") {
            // No ref follows a pull request, a bare URL, or another branch of a single-branch clone, so
            // no push would ever show here.
            if self.commit(&self.upstream_ref(branch)?)? == tip {
                return Some(0);
            }
        }
        self.unpushed_from(&tip, since)
    }

    /// The same for a commit and its ancestors.
    pub fn unpushed_from(&self, tip: &str, since: Option<Timestamp>) -> Option<usize> {
        self.remote_urls().first()?;
        let since = format!("--max-age={}", since.map_or(0, Timestamp::as_second));
        self.git(["rev-list", "--count", &since, tip, "--not", "--remotes"]).ok()?.parse().ok()
    }

    pub fn upstream(&self, branch: &str) -> Option<Upstream> {
        let upstream = self.upstream_ref(branch)?;
        let range = format!("refs/heads/{branch}...{upstream}");
        let counts = self.git(["rev-list", "--left-right", "--count", &range, "--"]).ok()?;
        let (ahead, behind) = counts.split_once('\t')?;
        let name = upstream.splitn(3, '/').last()?.into();
        Some(Upstream { name, ahead: ahead.parse().ok()?, behind: behind.parse().ok()? })
    }

    /// The full name of the ref that a branch follows, which need not exist.
    fn upstream_ref(&self, branch: &str) -> Option<String> {
        let branch = format!("refs/heads/{branch}");
        let name = match self.objects() {
            Ok(objects) => {
                String::from_utf8_lossy(&objects.branch_upstream_name(&branch).ok()?).into()
            }
            Err(_) => self.git(["for-each-ref", "--format=%(upstream)", &branch]).ok()?,
        };
        Some(name).filter(|name| !name.is_empty())
    }
}
