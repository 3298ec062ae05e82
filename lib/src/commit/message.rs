//! A call of `git commit`: its flags and its message.

use std::path::PathBuf;

use crate::context::Context;
use crate::dirs;
use crate::shell::{Call, Flags, GitCall, UNKNOWN, join, read_script};

#[derive(Debug)]
pub struct CommitCall<'a> {
    pub flags: Flags<'a>,
    call: &'a Call,
    dir: PathBuf,
}

impl<'a> CommitCall<'a> {
    /// `None` unless the call makes a commit, which a dry run does not.
    pub fn of(call: &'a Call) -> Option<Self> {
        let git = GitCall::of(call).filter(|git| git.subcommand == "commit")?;
        let flags = git.flags();
        let is_dry = flags.has("--dr[y-run] --short --porcelain --long -z --null -h --help");
        (!is_dry).then_some(Self { flags, call, dir: git.dir })
    }

    /// The message that `-m` or `-F` gives. It may hold [unknown](crate::shell::unknown) text.
    pub fn message(&self, ctx: &Context) -> Option<String> {
        let paragraphs: Vec<_> =
            self.flags.values("-m --mes[sage]").map(|it| it.as_str()).collect();
        if !paragraphs.is_empty() {
            return Some(ctx.line().text(&paragraphs.join("\n\n")));
        }
        let text = match self.flags.value("-F --fil[e]")?.as_str() {
            "-" | "/dev/stdin" => Some(ctx.line().text(&self.call.input)),
            file => {
                let path = dirs::normalize(&join(&self.dir, file));
                let order = |call: &Call| ctx.line().index_of(call);
                let mut writes = ctx.writes();
                writes.retain(|it| it.path == path && it.call.map(order) < Some(order(self.call)));
                writes.last().map_or_else(|| read_script(&path), |it| it.after().map(Into::into))
            }
        };
        Some(text.filter(|text| !text.is_empty()).unwrap_or_else(|| UNKNOWN.into()))
    }
}
