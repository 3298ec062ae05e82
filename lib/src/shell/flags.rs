//! The one flag parser.
//!
//! Flags are named in strings, with spaces between them: `"-f --for[ce]"`. Brackets hold what an
//! abbreviation may leave out. Among those that take a value, `-i?` takes only one that is attached.

use std::borrow::Cow;

use super::Arg;

#[derive(Debug, Default)]
pub struct Flags<'a> {
    given: Vec<(Cow<'a, str>, Option<Arg>)>,
    pub operands: Vec<&'a Arg>,
    /// How many operands stand before `--`, if it was given.
    pub separator: Option<usize>,
    /// Operands that follow a flag which, for all that is known, takes them as its value.
    doubtful: Vec<usize>,
}

/// Whether `flag` is one of `names`.
pub fn is_among(names: &str, flag: &str) -> bool {
    let flag = flag.as_bytes();
    let is_it = |name: &[u8]| match name.iter().position(|&byte| byte == b'[').filter(|&at| at > 0)
    {
        Some(at) => {
            flag.strip_prefix(&name[..at]).is_some_and(|more| name[at + 1..].starts_with(more))
        }
        None => name == flag,
    };
    beginning_like(names, flag).any(is_it)
}

/// Those of `names` that have the word's first byte. Every call is looked up in every table, and
/// this passes over most rows without splitting them.
pub fn beginning_like<'a>(names: &'a str, word: &[u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    // Not by `memchr`, whose first use asks the processor what it can do, which is slow in a VM.
    let (names, first) = (names.as_bytes(), word.first().copied());
    (0..names.len())
        .filter(move |&at| Some(names[at]) == first && (at == 0 || names[at - 1] == b' '))
        .filter_map(move |at| names[at..].split(|&byte| byte == b' ').next())
}

impl<'a> Flags<'a> {
    /// Reads flags wherever they stand. `valued` names those that take a value.
    pub fn parse(args: &'a [Arg], valued: &str) -> Self {
        let (mut flags, mut rest) = (Self::default(), args);
        loop {
            rest = flags.read_flags(rest, valued);
            match rest.split_first() {
                Some((operand, after)) if flags.separator.is_none() => {
                    flags.operands.push(operand);
                    rest = after;
                }
                _ => break,
            }
        }
        flags.operands.extend(rest);
        flags
    }

    /// Reads the flags before the first operand, and returns the words from there on.
    pub fn leading(args: &'a [Arg], valued: &str) -> (Self, &'a [Arg]) {
        let mut flags = Self::default();
        let rest = flags.read_flags(args, valued);
        (flags, rest)
    }

    /// Like [`leading`](Self::leading), for flags that go on after a subcommand or an operand.
    pub fn read_flags(&mut self, mut args: &'a [Arg], valued: &str) -> &'a [Arg] {
        let mut may_want_value = false;
        while let Some((word, rest)) = args.split_first() {
            if !word.starts_with('-') || word.len() == 1 {
                self.doubtful.extend(may_want_value.then_some(self.operands.len()));
                break;
            }
            args = rest;
            if word.as_str() == "--" {
                self.separator = Some(self.operands.len());
                break;
            }
            let wants_value = self.read_word(word, valued);
            if let (true, Some((_, value)), Some((next, rest))) =
                (wants_value, self.given.last_mut(), args.split_first())
            {
                (*value, args) = (Some(next.clone()), rest);
            }
            may_want_value = self.given.last().is_some_and(|(_, value)| value.is_none());
        }
        args
    }

    /// Returns whether the next word is the last flag's value.
    fn read_word(&mut self, word: &'a Arg, valued: &str) -> bool {
        let (name, value) =
            word.split_once('=').map_or((word.as_str(), None), |it| (it.0, Some(it.1)));
        let is_long = word.starts_with("--") || name.len() > 2 && is_among(valued, name);
        // After one dash it may be a bundle or a long name, so it is kept as both.
        if is_long || name.len() > 2 {
            self.given.push((name.into(), value.map(|value| word.with_text(value))));
        }
        if is_long {
            return value.is_none() && is_among(valued, name);
        }
        for (at, letter) in word.char_indices().skip(1) {
            let (flag, rest) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
            let needs_value = is_among(valued, &flag);
            let takes_rest = needs_value || letter == '=' || is_among(valued, &format!("{flag}?"));
            let value = (takes_rest && !rest.is_empty()).then(|| word.with_text(rest));
            self.given.push((flag.into(), value));
            if takes_rest {
                return needs_value && rest.is_empty();
            }
        }
        false
    }

    /// Whether one of the flags is in force, so not switched off by `=false` or a later `--no-…`.
    pub fn has(&self, names: &str) -> bool {
        let state = |(flag, value): &(Cow<str>, Option<Arg>)| {
            if is_among(names, flag) {
                return Some(!matches!(value.as_deref(), Some("false" | "none")));
            }
            is_among(names, &format!("--{}", flag.strip_prefix("--no-")?)).then_some(false)
        };
        self.given.iter().rev().find_map(state).unwrap_or(false)
    }

    /// How often any of the flags was given.
    pub fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|(flag, _)| is_among(names, flag)).count()
    }

    /// The values of the flags, in order.
    pub fn values<'s>(&'s self, names: &'s str) -> impl Iterator<Item = &'s Arg> {
        self.iter().filter(|(flag, _)| is_among(names, flag)).filter_map(|(_, value)| value)
    }

    /// The last value given.
    pub fn value<'s>(&'s self, names: &'s str) -> Option<&'s Arg> {
        self.values(names).last()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&Arg>)> {
        self.given.iter().map(|(flag, value)| (&**flag, value.as_ref()))
    }

    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).map(|arg| arg.as_str())
    }

    /// Whether an operand may really be the value of a flag that `valued` did not list.
    pub fn is_doubtful(&self, operand: usize) -> bool {
        self.doubtful.binary_search(&operand).is_ok()
    }
}
