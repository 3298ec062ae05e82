//! The files of the project that unpacking an archive lands on.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use tenter::dirs::{normalize, resolve};
use tenter::process;
use tenter::shell::{Call, GitCall, glob, is_known, join};

use super::super::effect::Unpack;
use super::zones::Zone;
use super::{Loss, Moment};

/// An archive that takes longer to list holds data or a toolchain, and no copy of the work.
const PATIENCE: Duration = Duration::from_secs(1);

impl Moment<'_> {
    pub(super) fn unpack(&self, unpack: &Unpack) -> Result<Vec<Loss>> {
        let into = resolve(&unpack.into);
        if !self.call.is_local()
            || !into.is_dir()
            || !matches!(self.zones.of(&into.join("any")), Zone::Project(_))
        {
            return Ok(Vec::new());
        }
        let export = self.export_in(unpack.archive.as_deref());
        let names = match (&export, &unpack.archive) {
            (Some(_), _) if !self.around.consults_git => return Ok(vec![Loss::as_the_rule_says()]),
            (Some(git), _) => self.exported(git)?,
            (None, Some(archive)) => names_in(archive, unpack.is_zip),
            (None, None) => Vec::new(),
        };
        let is_wanted = |name: &&PathBuf| {
            let is_it = |member: &str| {
                name.starts_with(member) || glob::matches(member, &name.to_string_lossy())
            };
            unpack.members.is_empty() || unpack.members.iter().any(|it| is_it(it))
        };
        let place = |name: &PathBuf| {
            normalize(&into.join(name.iter().skip(unpack.strip).collect::<PathBuf>()))
        };
        let is_file = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file());
        let clashes: Vec<_> = names.iter().filter(is_wanted).map(place).filter(is_file).collect();
        // A commit that is unpacked over its work tree is a discard. Any other archive is like `cp -r`.
        let is_discard =
            export.is_some() && self.checkout(&into).is_some_and(|it| it.tracks(&into));
        self.by_content(&self.unsaved(&clashes)?, "overwrites", !is_discard)
    }

    /// The earlier `git archive` whose output is this file or, with none, the call's input.
    fn export_in(&self, archive: Option<&Path>) -> Option<GitCall<'_>> {
        fn export(call: &Call) -> Option<GitCall<'_>> {
            GitCall::of(call).filter(|git| git.subcommand == "archive" && call.is_local())
        }
        let source = |call: &&Call| self.line.producer(&call.input);
        let Some(archive) = archive else {
            return std::iter::successors(source(&self.call), source).take(16).find_map(export);
        };
        self.line.calls[..self.index].iter().rev().take(256).find_map(|call| {
            let git = export(call)?;
            let named = git.flags().value("-o --output").map(|it| join(&git.dir, it));
            let mut outputs = call.redirects.iter().map(|it| call.path(&it.path)).chain(named);
            outputs.any(|it| normalize(&it) == archive).then_some(git)
        })
    }

    fn exported(&self, git: &GitCall) -> Result<Vec<PathBuf>> {
        let (flags, dir) = (git.flags(), git.dir.to_string_lossy());
        let checkout =
            self.checkout(&resolve(&git.dir)).filter(|_| is_known(&dir) && !flags.has("--remote"));
        let Some(checkout) = checkout else { return Ok(Vec::new()) };
        let list = |tree: &str| {
            let paths = flags.operands.iter().skip(1).map_while(|it| it.known());
            checkout.paths(
                ["-C", &dir, "ls-tree", "-r", "-z", "--name-only", "--", tree]
                    .into_iter()
                    .chain(paths),
            )
        };
        // The line may yet fetch or compute the commit, which will have much the same files.
        let names = list(flags.operand(0).unwrap_or("HEAD")).or_else(|_| list("HEAD"))?;
        let prefix = flags.value("--prefix").map_or("", |it| it);
        Ok(names.iter().map(|name| format!("{prefix}{}", name.display()).into()).collect())
    }
}

/// Nothing, for an archive that is not there yet or cannot be read.
fn names_in(archive: &Path, is_zip: bool) -> Vec<PathBuf> {
    let (program, flag) = if is_zip { ("unzip", "-Z1") } else { ("tar", "-tf") };
    let list = || {
        process::stdout_by(Instant::now() + PATIENCE, Command::new(program).arg(flag).arg(archive))
            .ok()
    };
    let names = archive.is_file().then(list).flatten().unwrap_or_default();
    String::from_utf8_lossy(&names).lines().map(PathBuf::from).collect()
}
