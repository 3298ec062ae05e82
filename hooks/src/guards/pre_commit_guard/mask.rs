//! Blanks out what is not code, and leaves every offset as it was.

pub struct Syntax {
    /// The start and end of each kind of comment and string. The first that fits is taken.
    pub spans: &'static [Span],
    /// `/…/` is a pattern, and `${…}` in backticks is code.
    pub is_javascript: bool,
    /// `r#"…"#` is a string, comments nest, and `'` may start a lifetime.
    pub is_rust: bool,
}

pub struct Span {
    pub start: &'static str,
    pub end: &'static str,
    pub has_escapes: bool,
    pub is_one_line: bool,
}

/// Templates within templates, past which the rest is taken as text.
const MAX_NESTING: usize = 32;

/// The text with spaces in place of its comments and strings, and of a component's markup.
pub fn code_of(text: &str, syntax: &Syntax, extension: &str) -> String {
    let mut masker = Masker { text: text.as_bytes(), code: blank(text), syntax };
    match extension {
        "vue" | "svelte" => masker.component(text),
        _ => drop(masker.code(0, text.len(), 0)),
    }
    String::from_utf8(masker.code).unwrap_or_default()
}

fn blank(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect()
}

struct Masker<'a> {
    text: &'a [u8],
    code: Vec<u8>,
    syntax: &'a Syntax,
}

impl Masker<'_> {
    /// Code stands in `<script>`, between braces, and in the value of a handler such as `@click`.
    fn component(&mut self, text: &str) {
        let end_of =
            |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |it| from + it);
        let mut at = 0;
        while at < text.len() {
            let rest = &self.text[at..];
            let is_handler = || {
                let word = text[..at].rsplit(|c: char| c.is_whitespace() || c == '"').next();
                word.is_some_and(|word| word.starts_with(['@', ':']) || word.starts_with("v-"))
            };
            at = if rest.starts_with(b"<!--") {
                end_of(at, "-->")
            } else if rest.starts_with(b"<style") {
                end_of(at, "</style")
            } else if rest.starts_with(b"<script") {
                let start = end_of(at, ">");
                self.code(start, end_of(start, "</script"), 0)
            } else if rest.starts_with(b"=\"") && is_handler() {
                self.code(at + 2, end_of(at + 2, "\""), 0)
            } else if rest[0] == b'{' && !rest.starts_with(b"{/") {
                self.code(at + 1, text.len(), 1)
            } else {
                at + 1
            };
        }
    }

    /// Copies code up to `end` or, when nested, up to the brace that closes it. Returns where it stopped.
    fn code(&mut self, mut at: usize, end: usize, nesting: usize) -> usize {
        let (mut braces, mut last) = (0, None);
        while at < end {
            let byte = self.text[at];
            let may_open = matches!(byte, b'/' | b'#' | b'"' | b'\'' | b'`' | b'r' | b'-');
            if may_open && let Some(after) = self.skip(at, end, last, nesting) {
                last = if matches!(byte, b'"' | b'\'' | b'`') { Some(at) } else { last };
                at = after;
                continue;
            }
            braces += i32::from(byte == b'{') - i32::from(byte == b'}');
            if braces < 0 && nesting > 0 {
                break;
            }
            last = if byte.is_ascii_whitespace() { last } else { Some(at) };
            self.code[at] = byte;
            at += 1;
        }
        at.min(end)
    }

    /// The end of the comment or string that starts here. `last` is the code before it.
    fn skip(
        &mut self,
        at: usize,
        end: usize,
        last: Option<usize>,
        nesting: usize,
    ) -> Option<usize> {
        let (text, rest) = (&self.text[..end], &self.text[at..end]);
        if self.syntax.is_rust && matches!(rest[0], b'r' | b'\'') {
            return rust_literal(rest).map(|length| at + length);
        }
        let Some(span) =
            self.syntax.spans.iter().find(|span| rest.starts_with(span.start.as_bytes()))
        else {
            let is_pattern = self.syntax.is_javascript
                && rest[0] == b'/'
                && expects_value(&text[..last.map_or(0, |it| it + 1)]);
            return is_pattern.then(|| at + pattern(rest));
        };
        let (mut at, mut depth) = (at + span.start.len(), 0);
        while at < end && !(span.is_one_line && text[at] == b'\n') {
            let rest = &text[at..];
            if span.has_escapes && rest[0] == b'\\' {
                at += if rest.starts_with(b"\\\r\n") { 3 } else { 2 };
            } else if rest.starts_with(span.end.as_bytes()) {
                at += span.end.len();
                if depth == 0 {
                    break;
                }
                depth -= 1;
            } else if self.syntax.is_rust && span.start == "/*" && rest.starts_with(b"/*") {
                (at, depth) = (at + 2, depth + 1);
            } else if self.syntax.is_javascript
                && span.start == "`"
                && rest.starts_with(b"${")
                && nesting < MAX_NESTING
            {
                at = self.code(at + 2, end, nesting + 1);
            } else {
                at += 1;
            }
        }
        Some(at)
    }
}

/// The length of a raw string or a character.
fn rust_literal(text: &[u8]) -> Option<usize> {
    let find = |from: usize, end: &[u8]| {
        Some(from + text.get(from..)?.windows(end.len()).position(|it| it == end)? + end.len())
    };
    match text {
        [b'\'', b'\\', ..] => find(3, b"'"),
        [b'\'', _, b'\'', ..] => Some(3),
        [b'r', rest @ ..] => {
            let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
            let end = || [b"\"", &rest[..hashes]].concat();
            (rest.get(hashes) == Some(&b'"'))
                .then(|| find(hashes + 2, &end()).unwrap_or(text.len()))
        }
        _ => None,
    }
}

/// Whether a slash after this code starts a pattern, and not a division or a closing tag.
fn expects_value(before: &[u8]) -> bool {
    before.last().is_none_or(|last| b"(,=:[!&|?;{".contains(last))
        || before.ends_with(b"=>")
        || before.ends_with(b"return")
}

fn pattern(text: &[u8]) -> usize {
    let (mut at, mut in_class) = (1, false);
    while let Some(byte) = text.get(at).filter(|&&byte| byte != b'\n') {
        match byte {
            b'\\' => at += 1,
            b'[' | b']' => in_class = *byte == b'[',
            b'/' if !in_class => return at + 1,
            _ => {}
        }
        at += 1;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::super::Language;

    proptest::proptest! {
        #[test]
        fn any_text_keeps_its_length_and_its_lines(
            text in r##"([ar/*#"'`\\{}\[\n é@]|\$\{|="|<script>|<!--){0,30}"##,
            extension in "js|vue|rs|py|go|rb|sql",
        ) {
            let code = super::code_of(&text, Language::of(&extension).syntax, &extension);
            assert_eq!(code.len(), text.len());
            assert!(code.match_indices('\n').eq(text.match_indices('\n')));
        }
    }
}
