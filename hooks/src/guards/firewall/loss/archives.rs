//! The files of the project that unpacking an archive lands on.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use tenter::dirs::{normalize, resolve};
use tenter::process;
use tenter::shell::{Arg, Call, GitCall, glob, is_known, join};

use super::super::effect::Unpack;
use super::zones::Zone;
use super::{Loss, Moment};

/// For all the archives of a line. One that takes longer holds data or a toolchain, and no copy of the work.
pub const PATIENCE: Duration = Duration::from_secs(1);

impl Moment<'_> {
    pub(super) fn unpack(&self, unpack: &Unpack) -> Result<Vec<Loss>> {
        let into = resolve(&unpack.into);
        if !self.call.is_local()
            || !matches!(self.zones.of(&into.join("any")), Zone::Project(_))
            || !into.read_dir().is_ok_and(|mut entries| entries.next().is_some())
        {
            return Ok(Vec::new());
        }
        let export = self.export_in(unpack.archive.as_deref());
        let archive = unpack.archive.as_deref().or_else(|| self.line.file(&self.call.input));
        let archive = archive.filter(|it| export.is_none() && it.is_file());
        let names = match (&export, archive) {
            (Some(_), _) if !self.around.consults_git => return Ok(vec![Loss::as_the_rule_says()]),
            (Some(git), _) => self.exported(git)?,
            (None, Some(archive)) => self.names_in(archive, unpack.is_zip),
            (None, None) => Vec::new(),
        };
        let is_file = |path: &PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file());
        let mut clashes: Vec<_> = names
            .iter()
            .filter_map(|name| Some((name, normalize(&into.join(place(unpack, name)?)))))
            .filter(|(_, path)| is_file(path))
            .collect();
        let paths: Vec<_> = clashes.iter().map(|(_, path)| path.clone()).collect();
        let unsaved = self.unsaved(&paths)?;
        let sought: HashSet<_> = unsaved.iter().collect();
        clashes.retain(|(_, path)| sought.contains(path));
        if archive.is_some_and(|it| self.has_the_same(it, unpack.is_zip, &clashes)) {
            self.prove(&into, "has only what the archive has");
            return Ok(Vec::new());
        }
        // A commit that is unpacked over its work tree is a discard. Any other archive is like `cp -r`.
        let is_discard =
            export.is_some() && self.checkout(&into).is_some_and(|it| it.tracks(&into));
        self.by_content(&unsaved, "overwrites", !is_discard)
    }

    /// Nothing, for an archive that cannot be read in time.
    fn names_in(&self, archive: &Path, is_zip: bool) -> Vec<PathBuf> {
        let (program, flag) = if is_zip { ("unzip", "-Z1") } else { ("tar", "-tf") };
        let names = self.look(Command::new(program).arg(flag).arg(archive)).unwrap_or_default();
        String::from_utf8_lossy(&names).lines().map(PathBuf::from).collect()
    }

    /// Whether these members, in the archive's order, are byte for byte the files that they land on.
    fn has_the_same(&self, archive: &Path, is_zip: bool, clashes: &[(&PathBuf, PathBuf)]) -> bool {
        const MOST_BYTES: u64 = 64 << 20;
        let size: u64 =
            clashes.iter().flat_map(|(_, path)| path.metadata()).map(|it| it.len()).sum();
        let names = clashes.iter().map(|(name, _)| name);
        if size > MOST_BYTES
            || clashes.is_empty()
            || names.clone().any(|it| it.to_string_lossy().starts_with('-'))
        {
            return false;
        }
        let (program, flag) = if is_zip { ("unzip", "-p") } else { ("tar", "-xOf") };
        let packed = self.look(Command::new(program).arg(flag).arg(archive).args(names));
        let rest = packed.as_deref().and_then(|packed| {
            clashes
                .iter()
                .try_fold(packed, |rest, (_, path)| rest.strip_prefix(&fs::read(path).ok()?[..]))
        });
        rest.is_some_and(<[u8]>::is_empty)
    }

    fn look(&self, command: &mut Command) -> Option<Vec<u8>> {
        let deadline = Instant::now() + Some(self.archive_time.get()).filter(|it| !it.is_zero())?;
        let output = process::stdout_by(deadline, command).ok();
        self.archive_time.set(deadline.saturating_duration_since(Instant::now()));
        output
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

/// Where a member goes, if it is unpacked at all.
fn place(unpack: &Unpack, name: &Path) -> Option<PathBuf> {
    let fits = |name: &Path, pattern: &Arg| {
        name.ancestors()
            .any(|it| glob::matches(pattern.trim_end_matches('/'), &it.to_string_lossy()))
    };
    // What tar excludes may start at any folder of the name.
    let starts = 0..if unpack.is_zip { 1 } else { name.iter().count() };
    let from = |start: usize| name.iter().skip(start).collect::<PathBuf>();
    let is_excluded = |pattern| starts.clone().any(|start| fits(&from(start), pattern));
    let is_wanted = unpack.members.is_empty() || unpack.members.iter().any(|it| fits(name, it));
    (is_wanted && !unpack.excluded.iter().any(is_excluded)).then(|| {
        if unpack.is_flat {
            name.file_name().unwrap_or_default().into()
        } else {
            from(unpack.strip)
        }
    })
}
