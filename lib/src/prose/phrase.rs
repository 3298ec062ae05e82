//! Words, and the phrases that [`Prose`](super::Prose) looks for among them.
//!
//! A hook tries hundreds of phrases on each prompt, so one that is written in lower case and without
//! apostrophes is matched as it stands, with nothing compiled or allocated.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

/// What may stand between the start of a clause and its point.
#[rustfmt::skip]
fn is_lead_in(word: &str) -> bool {
    matches!(word,
        "ok" | "okay" | "so" | "now" | "also" | "but" | "please" | "pls" | "plz" | "hey" | "hi"
        | "claude" | "can" | "could" | "would" | "will" | "you" | "u" | "i" | "id" | "we" | "need"
        | "want" | "like" | "to" | "just" | "quickly" | "briefly" | "go" | "ahead" | "lets" | "first"
        | "next" | "hmm" | "well" | "um" | "oh" | "actually" | "kindly" | "help" | "me" | "btw"
        | "maybe" | "mind" | "quick"
    )
}

/// Words are filed by their first byte, in enough drawers for each letter to have its own.
const DRAWERS: usize = 32;

#[derive(Debug, Clone, Default)]
pub(super) struct Words {
    pub list: Vec<String>,
    /// For each word, whether punctuation or a line break comes before it.
    follows_break: Vec<bool>,
    /// For each word and for the end, whether a clause starts there. Many phrases ask.
    starts_clause: OnceCell<Vec<OnceCell<bool>>>,
    /// The places of the words in each drawer.
    places: OnceCell<Vec<Vec<usize>>>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let is_break = |c| ",.;:!?()…\n\u{2013}\u{2014}，。！？".contains(c);
        let (mut words, mut word, mut is_broken) = (Self::default(), String::new(), true);
        let mut end = |word: &mut String, breaks: bool| {
            if !word.is_empty() {
                words.list.push(std::mem::take(word));
                words.follows_break.push(std::mem::take(&mut is_broken));
            }
            is_broken |= breaks;
        };
        for token in text.split_inclusive(char::is_whitespace) {
            // Most tokens are a plain word and a space.
            if let Some(plain) =
                token.strip_suffix(' ').filter(|it| it.bytes().all(|it| it.is_ascii_alphanumeric()))
            {
                end(&mut plain.to_ascii_lowercase(), false);
                continue;
            }
            let rest = token.trim_start_matches(|c: char| !c.is_alphanumeric());
            let core = rest.trim_end_matches(|c: char| !c.is_alphanumeric());
            let is_symbol = core.is_empty() && !token.trim().is_empty();
            end(&mut word, is_symbol || token[..token.len() - rest.len()].contains(is_break));
            let is_path = core.matches('/').count() > 1
                || core.contains('.') && core.replace("..", "").contains('.');
            for c in core.chars().filter(|c| !matches!(c, '\'' | '’' | '‘' | 'ʼ' | '´')) {
                if is_unspaced(c) {
                    end(&mut word, false);
                    end(&mut c.into(), false);
                } else if c.is_alphanumeric() || c == '_' || is_path {
                    word.extend(c.to_lowercase());
                } else {
                    end(&mut word, is_break(c));
                }
            }
            end(&mut word, rest[core.len()..].contains(is_break));
        }
        words
    }

    pub fn after(&self, fillers: &str) -> Self {
        let from = self.list.iter().take_while(|word| is_among(fillers, word)).count();
        Self {
            list: self.list[from..].into(),
            follows_break: self.follows_break[from..].into(),
            ..Self::default()
        }
    }

    /// Makes these match nothing, and leaves the others where they are.
    pub fn blank(&mut self, at: Range<usize>) {
        self.list[at].iter_mut().for_each(String::clear);
        self.starts_clause.take();
    }

    /// Offers each run of words that the phrase matches, until one is accepted.
    pub fn any_match(&self, phrase: &str, mut accepts: impl FnMut(Range<usize>) -> bool) -> bool {
        let phrase = plain(phrase);
        let mut tries =
            |start: usize| self.fits(&phrase, start, &mut |end| end > start && accepts(start..end));
        let first = split(phrase.strip_prefix("^ ").unwrap_or(&phrase), b' ').0;
        if matches!(first, "" | "*" | "^" | "$") || first.starts_with('[') {
            return (0..self.list.len()).any(tries);
        }
        // Most phrases fail at their first word, so its choices are read only once.
        choices(first).any(|choice| {
            let mut starts_at = |at: usize| is_like(choice, &self.list[at]) && tries(at);
            match choice.bytes().next() {
                None | Some(b'*') => (0..self.list.len()).any(starts_at),
                Some(initial) => self.places_of(initial).iter().any(|at| starts_at(*at)),
            }
        })
    }

    /// The same for the runs that start at the first word, of which it offers the end.
    pub fn opening_match(&self, phrase: &str, accepts: impl Fn(usize) -> bool) -> bool {
        self.fits(&plain(phrase), 0, &mut |end| end > 0 && accepts(end))
    }

    /// Where a word with this first byte may be.
    fn places_of(&self, initial: u8) -> &[usize] {
        let drawer = |initial: u8| usize::from(initial) % DRAWERS;
        let places = self.places.get_or_init(|| {
            let mut places = vec![Vec::new(); DRAWERS];
            for (at, word) in self.list.iter().enumerate() {
                places[drawer(word.bytes().next().unwrap_or_default())].push(at);
            }
            places
        });
        &places[drawer(initial)]
    }

    fn fits(&self, phrase: &str, at: usize, accepts: &mut dyn FnMut(usize) -> bool) -> bool {
        let (part, rest) = split(phrase, b' ');
        let takes = |part| self.list.get(at).is_some_and(|word| is_among(part, word));
        match part {
            "" if rest.is_empty() => accepts(at),
            "" => self.fits(rest, at, accepts),
            "*" => (at..=self.list.len().min(at + 3)).any(|at| self.fits(rest, at, accepts)),
            "^" => self.starts_clause(at) && self.fits(rest, at, accepts),
            "$" => self.is_at_break(at) && self.fits(rest, at, accepts),
            _ if let Some(part) = optional(part) => {
                takes(part) && self.fits(rest, at + 1, accepts) || self.fits(rest, at, accepts)
            }
            _ => takes(part) && self.fits(rest, at + 1, accepts),
        }
    }

    fn is_at_break(&self, at: usize) -> bool {
        at == 0 || self.follows_break.get(at).is_none_or(|follows| *follows)
    }

    fn starts_clause(&self, at: usize) -> bool {
        let known = self.starts_clause.get_or_init(|| vec![OnceCell::new(); self.list.len() + 1]);
        *known[at].get_or_init(|| self.follows_lead_ins(at))
    }

    fn follows_lead_ins(&self, at: usize) -> bool {
        let is_start =
            |at: usize| self.is_at_break(at) || matches!(&*self.list[at - 1], "and" | "then");
        let lead_ins = self.list[..at].iter().rev().take(8);
        let lead_ins = lead_ins.take_while(|word| is_lead_in(word)).count();
        (at - lead_ins..=at).any(is_start)
    }
}

fn split(text: &str, at: u8) -> (&str, &str) {
    text.bytes().position(|byte| byte == at).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

fn choices(mut part: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (choice, rest) = split(part, b'|');
        (!std::mem::replace(&mut part, rest).is_empty()).then_some(choice)
    })
}

fn optional(part: &str) -> Option<&str> {
    part.strip_prefix('[')?.strip_suffix(']')
}

fn is_among(part: &str, word: &str) -> bool {
    choices(part).any(|choice| is_like(choice, word))
}

#[inline(always)]
fn is_like(choice: &str, word: &str) -> bool {
    match (choice.as_bytes(), word.as_bytes()) {
        ([b'*', end @ ..], word @ [_, ..]) => word.ends_with(end),
        ([first, ..], [initial, ..]) if first != initial => false,
        ([stem @ .., b'*'], word @ [_, ..]) => word.starts_with(stem),
        (choice, word) => !word.is_empty() && choice == word,
    }
}

/// Spells a phrase's words as [`Words`] does.
fn plain(phrase: &str) -> Cow<'_, str> {
    let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b' ' | b'|' | b'*' | b'[' | b']' | b'^' | b'$');
    if phrase.bytes().all(is_plain) {
        return phrase.into();
    }
    let choice = |choice: &str, between| {
        let [before, after] =
            [choice.starts_with('*'), choice.ends_with('*')].map(|has| if has { "*" } else { "" });
        format!("{before}{}{after}", Words::of(choice).list.join(between))
    };
    let either = |part| choices(part).map(|it| choice(it, "|")).collect::<Vec<_>>().join("|");
    let part = |part| match part {
        "*" | "^" | "$" => part.into(),
        _ if let Some(part) = optional(part) => format!("[{}]", either(part)),
        _ if part.contains('|') => either(part),
        _ => choice(part, " "),
    };
    phrase.split_whitespace().map(part).collect::<Vec<String>>().join(" ").trim().to_owned().into()
}

/// Whether a character is of a script that puts no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
