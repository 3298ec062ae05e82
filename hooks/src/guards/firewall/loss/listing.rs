//! The paths that `find`, `ls` and their like would print for a later call to act on.
//!
//! Where a program's choice cannot be repeated here, more is listed and never less.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex::RegexBuilder;
use tenter::dirs::{normalize, resolve};
use tenter::shell::unknown::is_unknown;
use tenter::shell::{Arg, Call, Flags, GitCall, glob, is_among, is_known};
use walkdir::WalkDir;

use super::search::{Found, Search, unescape_groups};
use super::targets::{Target, real};
use super::zones::Zone;
use super::{Moment, regenerable};

/// These print some of the lines that they are given, unchanged.
const FILTERS: &str = "head tail sort uniq tac shuf tee cat";
const GREP_VALUED: &str =
    "-e -f -m -A -B -C -g -t --glob --type --regexp --include --exclude --exclude-dir";

#[derive(Default)]
struct Listing {
    printed: Vec<PathBuf>,
    /// Where it searches that cannot be looked through from here.
    afield: Vec<Target>,
}

impl Moment<'_> {
    /// `None` unless a word's unknown text is the output of such a program.
    pub(super) fn listed(&self, word: &Arg) -> Result<Option<Vec<Target>>> {
        let Some(producer) =
            self.line.producer(word).filter(|_| word.matches(is_unknown).count() == 1)
        else {
            return Ok(None);
        };
        let Some(Listing { printed, mut afield }) = self.listing(producer, 0)? else {
            return Ok(None);
        };
        // `find -execdir` runs its command beside each file.
        let dir =
            if is_known(&self.call.dir.to_string_lossy()) { &self.call.dir } else { &producer.dir };
        let fill = |name: &PathBuf| match word.chars().count() {
            1 => dir.join(name),
            _ => dir.join(word.replace(is_unknown, &name.to_string_lossy())),
        };
        let found = printed.iter().map(|name| real(&fill(name))).collect();
        afield.push(self.found(found));
        Ok(Some(afield))
    }

    fn listing(&self, call: &Call, depth: usize) -> Result<Option<Listing>> {
        let upstream = |text: &str| match self.line.producer(text) {
            Some(producer) if depth < 16 => self.listing(producer, depth + 1),
            _ => Ok(None),
        };
        let flags = Flags::parse(&call.args, GREP_VALUED);
        let is_grep = is_among("grep egrep rg ag", call.program());
        let searched =
            flags.operands.get(usize::from(!flags.has("-e --regexp"))..).unwrap_or_default();
        let lists_files =
            is_grep && flags.has("-l -L --files --files-with-matches --files-without-match");
        match call.program() {
            "find" | "gfind" => self.find(call, &Search::parse(&call.args), &|_| true).map(Some),
            "fd" | "fdfind" => self.fd(call).map(Some),
            "ls" => Ok(self.ls(call)),
            "git" => self.ls_files(call),
            name if is_among(FILTERS, name) => upstream(&call.input),
            _ if lists_files && !searched.iter().all(|it| is_known(it)) => upstream(&call.words()),
            _ if lists_files => {
                let mut words: Vec<_> = searched.iter().map(|&it| it.clone()).collect();
                words.extend(
                    ["-name", ".git", "-prune", "-o", "-type", "f", "-print"].map(Arg::from),
                );
                let inverts = flags.has("-L -v --files --files-without-match");
                let pattern = grep_pattern(call, &flags).filter(|_| !inverts);
                let has_match = |file: &Path| {
                    pattern.as_ref().is_none_or(|it| {
                        tenter::shell::read_script(file).is_none_or(|text| it.is_match(&text))
                    })
                };
                self.find(call, &Search::parse(&words), &has_match).map(Some)
            }
            _ if is_grep && searched.is_empty() && !flags.has("-o") => Ok(upstream(&call.input)?
                .map(|mut listing| {
                    if let Some(pattern) = grep_pattern(call, &flags) {
                        listing.printed.retain(|it| {
                            pattern.is_match(&it.to_string_lossy())
                                != flags.has("-v --invert-match")
                        });
                    }
                    listing
                })),
            _ => Ok(None),
        }
    }

    fn find(
        &self,
        call: &Call,
        search: &Search,
        is_kept: &dyn Fn(&Path) -> bool,
    ) -> Result<Listing> {
        let (mut listing, here) = (Listing::default(), Arg::from("."));
        if search.takes_only_junk() {
            return Ok(listing);
        }
        for start in search.starts.iter().copied().chain(search.starts.is_empty().then_some(&here))
        {
            let path = call.path(start);
            if !call.is_local() || !is_known(&path.to_string_lossy()) {
                let name = call
                    .args
                    .windows(2)
                    .find(|it| it[0].as_str() == "-name")
                    .filter(|_| !call.args.iter().any(|it| is_among("-o ! -not", it)));
                let path = normalize(&path).join(name.map_or("?*", |it| &it[1]));
                listing.afield.push(Target::Unseen { path, is_sweep: true });
                continue;
            }
            for path in self.spelled_out(call, start)? {
                self.walk(call, search, &path, is_kept, &mut listing)?;
            }
        }
        Ok(listing)
    }

    fn walk(
        &self,
        call: &Call,
        search: &Search,
        start: &Path,
        is_kept: &dyn Fn(&Path) -> bool,
        listing: &mut Listing,
    ) -> Result<()> {
        let root = call.dir.join(start);
        let place = if search.follows_links { resolve(&root) } else { real(&root) };
        match self.zones.of(&place.join("any")) {
            _ if self.is_moved_there(&place) => {
                listing.printed.push(start.into());
                return Ok(());
            }
            Zone::Temp | Zone::Cache => return Ok(()),
            Zone::Project(_)
                if self.is_regenerable(&place, false)
                    && self.around.settings.precious.is_empty() =>
            {
                return Ok(());
            }
            Zone::Project(_) => {}
            _ if place.is_symlink() => return Ok(()),
            _ => {
                listing.afield.push(Target::Searched(place));
                return Ok(());
            }
        }
        let walk = WalkDir::new(&root).follow_links(search.follows_links).follow_root_links(
            search.follows_links || place != tenter::dirs::resolve_parent(&root),
        );
        let mut walk = walk.max_depth(search.depths.1).into_iter();
        while let Some(entry) = walk.next() {
            self.is_in_time()?;
            let Ok(entry) = entry else { continue };
            let printed = if entry.depth() == 0 {
                start.into()
            } else {
                start.join(entry.path().strip_prefix(&root)?)
            };
            let outcome =
                search.judge(Some(&Found { printed: &printed.to_string_lossy(), entry: &entry }));
            let is_junk = regenerable::is_always(entry.file_name().as_ref());
            let is_deep_enough = entry.depth() >= search.depths.0;
            if entry.file_type().is_dir() && (is_junk || outcome.is_pruned && is_deep_enough) {
                walk.skip_current_dir();
            }
            // `rm` refuses `.`, whatever its flags.
            if outcome.is_taken
                && is_deep_enough
                && !is_junk
                && printed != Path::new(".")
                && is_kept(entry.path())
            {
                listing.printed.push(printed);
            }
        }
        Ok(())
    }

    fn fd(&self, call: &Call) -> Result<Listing> {
        let own = call.args.iter().position(|it| is_among("-x -X --exec --exec-batch", it));
        let flags = Flags::parse(
            &call.args[..own.unwrap_or(call.args.len())],
            "-d -e -E -S -t --extension --exclude --type --max-depth --changed-before --changed-within",
        );
        let mut words: Vec<_> = flags.operands.iter().skip(1).map(|&it| it.clone()).collect();
        let mut add = |more: &[&str]| words.extend(more.iter().map(|&it| Arg::from(it)));
        add(&["-mindepth", "1", "-name", ".git", "-prune", "-o"]);
        match flags.operand(0) {
            Some(pattern) if flags.has("-g --glob") => add(&["-iname", pattern]),
            Some(pattern) => add(&[
                "-iregex",
                &format!(
                    ".*/{}[^/]*",
                    pattern.strip_prefix('^').map_or(format!("[^/]*(?:{pattern})"), String::from)
                ),
            ]),
            None => {}
        }
        if let (Some(extension), 1) = (flags.value("-e --extension"), flags.count("-e --extension"))
        {
            add(&["-iname", &format!("*.{}", extension.trim_start_matches('.'))]);
        }
        add(&["-print"]);
        self.find(call, &Search::parse(&words), &|_| true)
    }

    fn ls(&self, call: &Call) -> Option<Listing> {
        let flags = Flags::parse(&call.args, "");
        let is_plain = call.is_local()
            && is_known(&call.words())
            && is_known(&call.dir.to_string_lossy())
            && !flags.has("-l -R");
        let here = Arg::from(".");
        let mut listing = Listing::default();
        for operand in is_plain
            .then_some(&flags.operands)?
            .iter()
            .copied()
            .chain(flags.operands.is_empty().then_some(&here))
        {
            for path in self.spelled_out(call, operand).ok()? {
                match std::fs::read_dir(call.dir.join(&path)).ok().filter(|_| !flags.has("-d")) {
                    Some(entries) => {
                        let names = entries.flatten().map(|it| PathBuf::from(it.file_name()));
                        listing.printed.extend(names.filter(|it| {
                            flags.has("-a -A") || !it.to_string_lossy().starts_with('.')
                        }));
                    }
                    None => listing.printed.push(path),
                }
            }
        }
        Some(listing)
    }

    fn ls_files(&self, call: &Call) -> Result<Option<Listing>> {
        let is_plain = |git: &GitCall| {
            git.subcommand == "ls-files" && call.is_local() && is_known(&call.words())
        };
        let Some(git) = GitCall::of(call).filter(is_plain) else { return Ok(None) };
        let Some(checkout) = self.checkout(&resolve(&git.dir)) else { return Ok(None) };
        let dir = git.dir.to_string_lossy();
        let args =
            ["-C", &dir, "ls-files", "-z"].into_iter().chain(git.args.iter().map(Arg::as_str));
        Ok(Some(Listing { printed: checkout.paths(args)?, afield: Vec::new() }))
    }

    /// A word as the shell hands it over, with its pattern expanded.
    fn spelled_out(&self, call: &Call, word: &Arg) -> Result<Vec<PathBuf>> {
        if !word.is_glob || !glob::is_pattern(word) {
            return Ok(vec![word.as_str().into()]);
        }
        let found =
            glob::expand(&call.path(word)).context("the pattern has too much to look through")?;
        Ok(found.iter().map(|it| it.strip_prefix(&call.dir).unwrap_or(it).into()).collect())
    }
}

fn grep_pattern(call: &Call, flags: &Flags) -> Option<regex::Regex> {
    let given: Vec<_> = flags.values("-e --regexp").map(Arg::as_str).collect();
    let patterns = if given.is_empty() { vec![flags.operand(0)?] } else { given };
    let is_basic = call.program() == "grep" && !flags.has("-E -P");
    let extended = |pattern: &&str| match is_basic {
        _ if flags.has("-F") => regex::escape(pattern),
        true => unescape_groups(pattern),
        false => (*pattern).into(),
    };
    let pattern = patterns.iter().map(extended).collect::<Vec<_>>().join("|");
    let is_exact = is_known(&pattern) && !flags.has("-w -x -f");
    RegexBuilder::new(is_exact.then_some(&pattern)?)
        .case_insensitive(flags.has("-i"))
        .multi_line(true)
        .build()
        .ok()
}
