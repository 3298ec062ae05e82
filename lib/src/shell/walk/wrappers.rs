//! Programs that run the command in their arguments.

mod table;

use self::table::{IMAGES, Takes, WRAPPERS, Wrapper};
use super::{Status, Walker};
use crate::shell::unknown::{Origin, UNKNOWN};
use crate::shell::{Arg, Call, Flags, Mounts, Place, is_among};

pub fn join_words(words: &[Arg]) -> String {
    words.iter().map(Arg::as_str).collect::<Vec<_>>().join(" ")
}

impl Wrapper {
    /// The wrapper's own flags and the words after them, if this call is a use of it.
    fn read<'a>(&self, call: &'a Call) -> Option<(Flags<'a>, &'a [Arg])> {
        let (names, subcommands) = self.words.split_first()?;
        let (mut flags, mut rest) =
            Flags::leading(is_among(names, call.program()).then_some(&call.args)?, self.valued);
        for names in subcommands {
            rest = flags.read_flags(
                rest.split_first().filter(|(word, _)| is_among(names, word))?.1,
                self.valued,
            );
        }
        if let Some(dashes) = rest
            .iter()
            .position(|word| word.as_str() == "--")
            .filter(|_| self.uses_dashes && flags.separator.is_none())
        {
            return Some((flags, &rest[dashes + 1..]));
        }
        let is_past_dashes = self.uses_dashes && flags.separator.is_some();
        for _ in (0..self.operands).filter(|_| !is_past_dashes) {
            rest = rest.get(1..).unwrap_or_default();
            // The flags after an image are its entry point's.
            if !flags.has("--entrypoint") {
                rest = flags.read_flags(rest, self.valued);
            }
        }
        (!flags.has(self.unless) && !flags.has("--help")).then_some((flags, rest))
    }

    /// The tool that a container's image starts, and its arguments. `rest` lacks its first flags.
    fn image<'a>(&self, call: &'a Call, rest: &[Arg]) -> Option<(Arg, &'a [Arg])> {
        let is_docker = self.place == Place::Throwaway && !self.uses_dashes;
        let before = is_docker.then(|| &call.args[..call.args.len() - rest.len()])?;
        before.iter().enumerate().find_map(|(at, image)| {
            let name = image.split([':', '@']).next()?.trim_start_matches("docker.io/");
            let (_, tool) = IMAGES.iter().find(|(it, _)| *it == name)?;
            Some(((*tool).into(), &call.args[at + 1..]))
        })
    }
}

impl Walker<'_> {
    pub(super) fn wrapper(&mut self, call: &Call) -> Option<Status> {
        match call.program() {
            "xargs" | "gxargs" | "parallel" => return self.xargs(call),
            "find" | "gfind" | "fd" | "fdfind" => return self.find(call),
            _ => {}
        }
        let (wrapper, (flags, words)) =
            WRAPPERS.iter().find_map(|it| Some((it, it.read(call)?)))?;
        let (entrypoint, words) = match flags.value("--entrypoint") {
            None if let Some((tool, args)) = wrapper.image(call, words) => (Some(tool), args),
            given => (given.filter(|it| !it.is_empty()).cloned(), words),
        };
        let mut words: Vec<_> = entrypoint.into_iter().chain(words.iter().cloned()).collect();
        if call.program() == "hatch" {
            drop_environment(&mut words);
        }
        let words = &words[..];
        if wrapper.takes == Takes::Builtin {
            return Some(self.nested(|walker| walker.call(words.to_vec())));
        }
        let texts: Vec<_> = match wrapper.takes {
            _ if flags.has(wrapper.script) => flags
                .values(wrapper.script)
                .map(|text| format!("{} {}", text.text, join_words(words)))
                .collect(),
            Takes::Text if words.is_empty() => vec![self.line.text(&call.input)],
            Takes::Text
                if wrapper.place == Place::Local
                    && words.len() > 1
                    && words.iter().any(|it| it.contains(' '))
                    && !words[0].contains(' ') =>
            {
                Vec::new()
            }
            Takes::Text => vec![join_words(words)],
            Takes::TextOrWords if words.len() == 1 => vec![join_words(words)],
            Takes::EachText => words.iter().map(|word| word.text.clone()).collect(),
            Takes::Words if words.is_empty() && flags.has("-i -s --login --shell") => {
                vec![self.line.text(&call.input)]
            }
            _ if words.is_empty() || wrapper.takes == Takes::Nothing => return None,
            _ => Vec::new(),
        };
        let is_mounted = wrapper.place == Place::Throwaway
            && flags.has("-v --volume --mount --volumes-from --privileged --device");
        let place = if is_mounted { Place::Remote } else { wrapper.place };
        let mounts = is_mounted.then(|| Mounts::of(call, &flags)).flatten();
        Some(self.elsewhere(place, mounts, |walker| {
            if let Some(dir) = flags.value(wrapper.chdir) {
                walker.scope.set_dir(walker.path(dir).to_string_lossy());
            }
            if wrapper.roams {
                walker.scope.set_dir(UNKNOWN);
            }
            if texts.is_empty() {
                return walker.exec(words.to_vec());
            }
            texts.iter().fold(Status::Unknown, |_, text| walker.shell(text, Vec::new()))
        }))
    }

    /// A program that is not in the table, for which the reader's caller sees a call in the arguments.
    pub(super) fn guessed_wrapper(&mut self, call: &Call) -> Option<Status> {
        match &call.args[(self.unwrap)(call)?..] {
            [text] if text.contains(' ') => self.shell(text, Vec::new()),
            words => self.exec(words.to_vec()),
        };
        // It is only a guess, so the program still counts as doing its own work.
        None
    }

    fn elsewhere(
        &mut self,
        place: Place,
        mounts: Option<Mounts>,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        let (outer, place_changes) = (self.scope.process, place != Place::Local);
        let status = self.subshell(|walker| {
            if !place_changes {
                return walk(walker);
            }
            walker.scope.process = outer.elsewhere();
            walker.scope.set_dir(UNKNOWN);
            walker
                .framed(|frame| (frame.place, frame.mounts) = (place, mounts.map(Into::into)), walk)
        });
        self.scope.process = outer;
        status
    }

    /// Runs words as a program of its own. Leading `NAME=value` words go into its environment.
    pub(super) fn exec(&mut self, mut words: Vec<Arg>) -> Status {
        self.subshell(|walker| {
            let is_setting = |word: &&Arg| {
                word.as_str() == "-"
                    || word.split_once('=').is_some_and(|(name, _)| !name.contains('/'))
            };
            for word in words.drain(..words.iter().take_while(is_setting).count()) {
                word.split_once('=')
                    .inspect(|&(name, value)| walker.scope.set(name, [value.into()], true));
            }
            walker.nested(|walker| walker.call(words))
        })
    }

    fn xargs(&mut self, call: &Call) -> Option<Status> {
        const VALUED: &str = "-a -d -E -I -J -L -n -P -R -S -s -j -N -i? -l? -e? --arg-file --delimiter --max-args --max-chars --max-procs --jobs --process-slot-var \
            -C --basefile --block --colsep --delay --env --halt --header --joblog --load --memfree --nice --results --retries --sshlogin \
            --sshloginfile --tagstring --timeout --tmpdir --wd --workdir";
        let (flags, words) = Flags::leading(&call.args, VALUED);
        let is_parallel = call.program() == "parallel";
        let mut groups = words.split(|word| word.as_str() == ":::");
        let (words, listed) = (groups.next()?, groups.flatten().cloned().collect::<Vec<_>>());
        let marker = flags
            .value("-I -J -i --replace")
            .map(Arg::as_str)
            .or((is_parallel || flags.has("-i --replace")).then_some("{}"));
        let input = match flags.value("-a --arg-file") {
            Some(file) => self.contents(file),
            None => call.input.to_string(),
        };
        let by_line = marker.is_some() || flags.has("-0 -d --null --delimiter");
        let input = self.line.text(&input);
        let items = input.split(|c: char| c == '\n' || c == '\0' || !by_line && c.is_whitespace());
        let items = items
            .filter(|item| !item.is_empty())
            .map(|item| Arg { text: item.trim_matches(['"', '\'']).into(), is_glob: true });
        let mut items = if listed.is_empty() { items.collect() } else { listed };
        if items.is_empty() {
            items.push(UNKNOWN.into());
        }
        if words.is_empty() && !is_parallel || flags.has("--dry-run") {
            return None;
        }
        let marker = marker.filter(|marker| words.iter().any(|word| word.contains(marker)));
        let one_by_one = marker.is_some() || is_parallel;
        for items in items.chunks(if one_by_one { 1 } else { items.len() }) {
            let words = match marker {
                Some(marker) => substitute(words, marker, &items[0]),
                None => [words, items].concat(),
            };
            let run = |walker: &mut Self| {
                if is_parallel {
                    walker.shell(&join_words(&words), Vec::new())
                } else {
                    walker.exec(words)
                }
            };
            self.framed(|frame| frame.input = "".into(), run);
            if self.fuel == 0 {
                break;
            }
        }
        Some(Status::Unknown)
    }

    /// Each action becomes a call on one unknown word, which stands for whatever the search finds.
    fn find(&mut self, call: &Call) -> Option<Status> {
        let is_fd = call.program().starts_with("fd");
        let runs = if is_fd { "-x -X --exec --exec-batch" } else { "-exec -execdir -ok -okdir" };
        let mut rest = &call.args[..];
        let found = Arg { text: self.unknown(Origin::Output(self.frame.parent?)), is_glob: true };
        while let Some(word) = rest.split_off_first() {
            let action = if word.as_str() == "-delete" {
                vec!["rm".into(), "-d".into(), found.clone()]
            } else if is_among(runs, word) {
                let end = rest.iter().position(|word| matches!(word.as_str(), ";" | "+"));
                let words = rest.split_off(..end.unwrap_or(rest.len()))?;
                let implied =
                    (is_fd && !words.iter().any(|word| word.contains('{'))).then(|| found.clone());
                // These stand for a part of what is found, such as its folder.
                let part = |word: Arg| match is_fd && is_among("{.} {/} {//} {/.}", &word) {
                    true => UNKNOWN.into(),
                    false => word,
                };
                substitute(words, "{}", &found).into_iter().map(part).chain(implied).collect()
            } else {
                continue;
            };
            let index = self.line.calls.len();
            self.maybe(|walker| {
                if word.ends_with("dir") {
                    walker.scope.set_dir(UNKNOWN);
                }
                walker.exec(action)
            });
            self.line.calls.get_mut(index).into_iter().for_each(|call| call.is_implied = true);
        }
        None
    }
}

/// Hatch takes `+variable=value`, then `environment:program`.
fn drop_environment(words: &mut Vec<Arg>) {
    words.drain(..words.iter().take_while(|word| word.starts_with(['+', '-'])).count());
    if let Some(first) = words.first_mut() {
        *first = first.with_text(first.rsplit(':').next().unwrap_or_default());
    }
}

fn substitute(words: &[Arg], marker: &str, item: &Arg) -> Vec<Arg> {
    let fill = |word: &Arg| match word.matches(marker).count() {
        1..=16 => item.with_text(word.replace(marker, item)),
        _ => word.clone(),
    };
    words.iter().map(fill).collect()
}
