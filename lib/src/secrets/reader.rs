//! Finds what a name is given, in any syntax.
//!
//! No language is parsed. From the name, the reader steps over punctuation and the few words that
//! syntaxes put between a name and its value, and offers whatever it comes to.

use std::ops::Range;

use super::bytes::*;

/// How far from its name a value may begin.
const REACH: usize = 160;
const LONGEST: usize = 4096;
const QUOTES: Alphabet = Alphabet::of("\"'`");

/// Words that may stand between a name and its value.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "value", "default", "string", "str", "byte", "key", "b", "r", "br", "rb", "raw", "u", "f", "l", "u8", "new", "or", "is",
    "was", "to", "as", "now", "secret", "cdata", "bearer", "token", "basic", "bot", "apikey", "await",
];

/// The ends of the names of calls that return their argument in another type, or fall back on it.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "from", "new", "some", "decode", "encode", "encoder", "hex", "unhexlify", "bytes", "string", "str", "of",
    "field", "sensitive", "secret", "password", "unwrap_or", "unwrap_or_else", "orelse", "getorelse",
];

pub struct Value {
    pub span: Range<usize>,
    pub is_quoted: bool,
    /// There is more than a space between the name and it.
    pub is_assigned: bool,
}

pub struct Reader<'a> {
    text: &'a [u8],
    name: Range<usize>,
    /// Past the end of the text when this way leads no further.
    at: usize,
    is_assigned: bool,
    has_tried_record: bool,
}

impl Iterator for Reader<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        if let Some(value) = self.step() {
            return Some(value);
        }
        if std::mem::replace(&mut self.has_tried_record, true) {
            return None;
        }
        (self.at, self.is_assigned) = (self.name.end + self.record()?, true);
        self.step()
    }
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8], name: Range<usize>) -> Self {
        let at = name.end + declaration(&text[name.end..]).unwrap_or(0);
        Self { text, name, at, is_assigned: false, has_tried_record: false }
    }

    fn step(&mut self) -> Option<Value> {
        let text = self.text;
        while self.at < self.name.end + REACH {
            let rest = text.get(self.at..)?;
            let is_attached = self.at == self.name.end
                || self.at == self.name.end + 1 && text[self.name.end] == b'\\';
            match *rest {
                [] | [b';', ..] => return None,
                [b',', next, ..] if is_attached && self.opens_row(next) => self.is_assigned = true,
                // It is one of several arguments, or a part of a path or of a longer name.
                [b',' | b')' | b'.' | b'/' | b'@' | b'#' | b'+', ..] if is_attached => return None,
                [quote, ref after @ ..] if QUOTES.has(quote) => {
                    let closes_name = is_attached && self.is_name_quoted();
                    let is_doubled =
                        after.starts_with(&[quote]) || after.starts_with(&[b'\\', quote]);
                    if !closes_name && !is_doubled {
                        return Some(self.quoted());
                    }
                }
                [b'\n', ..] | [b'\\', b'n', ..] => {
                    let line = text[self.name.end..self.at].trim_ascii_end();
                    let is_flag = text[self.name.start] == b'-' && line.ends_with(b",");
                    if !is_flag && !line.last().is_some_and(|it| b"=:([|>-\\+".contains(it)) {
                        return None;
                    }
                    self.at += usize::from(rest[0] == b'\\');
                    // After an empty value comes the next setting.
                    if opens_setting(&text[self.at + 1..]) {
                        return None;
                    }
                }
                [b',', ..] if !self.is_name_quoted() => return None,
                // A list that follows as the next argument is not the name's value.
                [b'[', ..] if text[self.name.end..self.at].contains(&b',') => return None,
                [b'=' | b':' | b'>' | b',' | b'(' | b'{', ..] => self.is_assigned = true,
                [b'<', b'/', ..] => return None,
                // Perl's and Ruby's quotes.
                [b'q', b'{' | b'(', ..] if self.is_assigned => {}
                [b'<', b'-', ..] => (self.at, self.is_assigned) = (self.at + 1, true),
                [b'%', b'3', b'D' | b'd', ..] => (self.at, self.is_assigned) = (self.at + 2, true),
                [b'.', ..] if text[self.at - 1] == b')' => {}
                [b'-', ..] if text[self.at - 1] == b':' => {}
                [b'&' | b'!', ..] if text[..self.at].ends_with(b": ") => return Some(self.bare()),
                [byte, ..] if const { WORD.and("/$.") }.has(byte) => return Some(self.bare()),
                // A sign that opens a value, and is no operator.
                [byte, ..]
                    if const { Alphabet::of("&*-+?@#!%^~") }.has(byte)
                        && bare_length(rest, 12) == 12 =>
                {
                    return Some(self.bare());
                }
                _ => {}
            }
            self.at += 1;
        }
        None
    }

    /// Whether the name is the first field of a CSV row or of a tuple.
    fn opens_row(&self, after_comma: u8) -> bool {
        match self.text[..self.name.start].last() {
            // A header that is named by a constant.
            _ if self.text[self.name.clone()] == *b"AUTHORIZATION" => after_comma == b' ',
            None | Some(b'\n') => after_comma.is_ascii_graphic(),
            Some(b'{') => after_comma == b' ',
            // The Serverless Framework's `${env:NAME, 'fallback'}`.
            Some(b':') => self.text[..self.name.start].ends_with(b"{env:"),
            _ => false,
        }
    }

    fn is_name_quoted(&self) -> bool {
        let before = &self.text[..self.name.start];
        let start = before.len() - const { DOTTED.and(":/") }.trailing(before, 64);
        before[..start].last().is_some_and(|it| QUOTES.has(*it)) || before.ends_with(b":")
    }

    /// Where the name is itself a value, as in `name: TOKEN`, how far on the record's own value is.
    fn record(&self) -> Option<usize> {
        if let Some(distance) = self.nested_value() {
            return Some(distance);
        }
        let before = &self.text[..self.name.start];
        let before = before[..before.len() - DOTTED.trailing(before, 64)].trim_ascii_end();
        if !matches!(before.last()?, b'"' | b'\'' | b'>' | b':') {
            return None;
        }
        let rest = &self.text[self.name.end..self.text.len().min(self.name.end + REACH - 16)];
        // A name that is followed by a colon has had its value.
        if rest[const { QUOTES.and(" \\") }.leading(rest, 4)..]
            .first()
            .is_none_or(|it| b":=()]".contains(it))
        {
            return None;
        }
        let is_attribute = before.ends_with(b"=\"");
        for at in 1..rest.len() {
            let word = match rest[at] {
                b'}' => return None,
                b'>' if is_attribute => return (rest[at - 1] != b'/').then_some(at + 1),
                byte if ALNUM.has(byte) && !WORD.has(rest[at - 1]) => {
                    &rest[at..at + WORD.leading(&rest[at..], 16)]
                }
                _ => continue,
            };
            let end =
                at + word.len() + const { QUOTES.and(" \\") }.leading(&rest[at + word.len()..], 16);
            if matches!(rest.get(end), Some(b':' | b'=' | b'>')) {
                if is_one_of(
                    word,
                    &[
                        "value",
                        "default",
                        "defaultvalue",
                        "envdefault",
                        "parametervalue",
                        "content",
                    ],
                ) || word == b"string" && rest[at - 1] == b'<'
                {
                    return Some(end);
                }
                if is_one_of(word, &["name", "key"]) && rest[at - 1] != b'/' {
                    return None;
                }
            }
        }
        None
    }

    /// Where the name heads an object of JSON or YAML, how far on its `default` or `value` is.
    fn nested_value(&self) -> Option<usize> {
        let rest = &self.text[self.name.end..self.text.len().min(self.name.end + REACH - 16)];
        if rest.starts_with(b"\": {") {
            let object = &rest[..memchr::memchr(b'}', rest).unwrap_or(rest.len())];
            let end =
                |field: &str| Some(memchr::memmem::find(object, field.as_bytes())? + field.len());
            return end("\"value\"").or_else(|| end("\"default\""));
        }
        matches!(rest, [b':', b'\n' | b'\r', ..]).then_some(())?;
        let indent = Alphabet::of(" ").trailing(&self.text[..self.name.start], 64);
        for line in memchr::memchr_iter(b'\n', rest) {
            let depth = Alphabet::of(" ").leading(&rest[line + 1..], 64);
            let start = (depth > indent).then_some(line + 1 + depth)?;
            let end = start + WORD.leading(&rest[start..], 16);
            if is_one_of(&rest[start..end], &["default", "value"]) {
                return Some(end);
            }
        }
        None
    }

    fn quoted(&mut self) -> Value {
        let (text, start) = (self.text, self.at + 1);
        let quote = text[self.at];
        let inside = text[start..].iter().take(LONGEST);
        let mut end =
            start + inside.take_while(|it| **it != quote && it.is_ascii_graphic()).count();
        // WordPress draws its keys from every printable character, the space included.
        if text.get(start + 64) == Some(&quote)
            && !text[start..start + 64].contains(&quote)
            && text[..self.name.start].ends_with(b"'")
        {
            end = start + 64;
        }
        let is_closed = text.get(end).is_none_or(|it| *it == quote || matches!(it, b'\n' | b'\r'));
        let is_expansion = text[start..].starts_with(b"${") && self.is_assigned;
        if !is_closed && !is_expansion {
            // `"Bearer …"` is read on, word by word.
            self.at = start;
            return self.bare();
        }
        let word = &text[start..end];
        let word = word.strip_suffix(b"\\").unwrap_or(word);
        let word = word.strip_suffix(b"\\n").unwrap_or(word);
        self.at = match word.windows(2).position(|pair| pair == b":-") {
            Some(fallback) if is_expansion => start + fallback + 2,
            _ => usize::MAX,
        };
        Value { span: start..start + word.len(), is_quoted: true, is_assigned: self.is_assigned }
    }

    fn bare(&mut self) -> Value {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let word = &rest[..WORD.leading(rest, 32)];
        let is_filler = is_one_of(word, FILLERS)
            && !rest.get(word.len()).is_some_and(|it| b"-+/.".contains(it))
            && !rest[word.len()..].starts_with(b"::");
        let mut length = if is_filler { word.len() } else { bare_length(rest, LONGEST) };
        if !is_filler && self.is_in_query(&rest[..length]) {
            length = rest[..length].iter().take_while(|it| !matches!(it, b'&' | b'#')).count();
        }
        length -= const { Alphabet::of(".:)]}") }.trailing(&rest[..length], 3);
        let onward = if is_filler { Some(length) } else { self.onward(rest, length) };
        self.at = onward.map_or(usize::MAX, |onward| start + onward.max(1));
        Value { span: start..start + length, is_quoted: false, is_assigned: self.is_assigned }
    }

    /// How far on to look if the word that opens `rest` is not the value.
    fn onward(&mut self, rest: &[u8], length: usize) -> Option<usize> {
        let (word, after) = (&rest[..length], rest[length..].trim_ascii_start());
        let next = rest.len() - after.len();
        let call = const { DOTTED.and(":") }.leading(rest, 64);
        if rest.get(call) == Some(&b'(') {
            let wraps = WRAPPERS.iter().any(|end| ends_with(&rest[..call], end));
            return wraps.then_some(call);
        }
        if !self.is_assigned {
            // `secret set NAME --body …`
            if is_one_of(word, &["body", "--secret-string"]) {
                return Some(next);
            }
            // "The token for staging is …"
            let clause = &rest[..const { URL.and(" ") }.leading(rest, 48)];
            let verb = clause.windows(4).position(|it| it == b" is ");
            let colon = rest[clause.len()..].starts_with(b": ").then_some(clause.len());
            return verb.or(colon).filter(|_| is_one_of(word, &["for", "of", "on", "in"]));
        }
        let is_scheme = ends_with(&self.text[self.name.clone()], "authorization")
            && rest.get(length) == Some(&b' ');
        // Some tags take the name of a secret that is kept elsewhere.
        let is_yaml_tag = matches!(rest.first(), Some(b'&' | b'!'))
            && !is_one_of(word, &["!secret", "!env_var", "!env", "!ref", "!include"]);
        let falls_back = ["||", "??", "?:", "or "].iter().any(|sign| starts_with(after, sign));
        (is_scheme || is_yaml_tag || falls_back || ends_with(word, "-SecureString")).then_some(next)
    }

    fn is_in_query(&self, value: &[u8]) -> bool {
        let has_next_pair = || {
            let mut pairs = value.split(|it| *it == b'&').skip(1);
            pairs.any(|pair| pair.get(const { LOWER.and("_") }.leading(pair, 32)) == Some(&b'='))
        };
        matches!(self.text[..self.name.start].last(), Some(b'?' | b'&'))
            || self.text[self.name.end..self.at] == *b"=" && has_next_pair()
    }
}

/// The length of a type or the like between a name and its `=`.
fn declaration(rest: &[u8]) -> Option<usize> {
    let alphabet = match rest {
        [b':' | b'?', ..] => const { WORD.and(":?[]<>&'|. ") },
        [b'[', ..] => const { UPPER.and("[]_ ") },
        _ if rest.starts_with(b" { get;") => const { LOWER.and("{;} ") },
        _ => return None,
    };
    let length = alphabet.leading(rest, 48);
    (rest[length..].starts_with(b"= ") && rest[..length].ends_with(b" ")).then_some(length)
}

/// Whether a line begins with a name and its value. Padded base64 has nothing after its `=`.
fn opens_setting(line: &[u8]) -> bool {
    let line = &line[const { Alphabet::of(" \t#") }.leading(line, 32)..];
    let line = line.strip_prefix(b"export ").unwrap_or(line);
    let name = &line[..DOTTED.leading(line, 64)];
    matches!(line[name.len()..], [b'=', next, ..] if const { WORD.and("/$.") }.has(next))
        && super::random::is_words(name)
}

fn bare_length(text: &[u8], most: usize) -> usize {
    const { TOKEN.and("!#$%&()*?@[]^{|}") }.leading(text, most)
}
