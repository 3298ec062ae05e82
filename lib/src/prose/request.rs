//! Finds the request in a prompt. The client marks only long pastes, and few people fence theirs.

/// A person says what they want before a document or after it. This many bytes are read of each end.
const ENDS: usize = 700;

pub(super) fn within(text: &str) -> String {
    let is_alone = !text.trim().contains('\n');
    let own = text.lines().map(|line| own_words(line, is_alone));
    let text = own.collect::<Vec<_>>().join("\n");
    let text = text.trim();
    if text.len() <= 2 * ENDS {
        return without_strings(text);
    }
    let head = &text[..text.floor_char_boundary(ENDS)];
    let tail = &text[text.ceil_char_boundary(text.len() - ENDS)..];
    let head = head.rsplit_once(char::is_whitespace).map_or(head, |(whole, _)| whole);
    let tail = tail.split_once(char::is_whitespace).map_or(tail, |(_, whole)| whole);
    format!("{}\n{}", without_strings(head), without_strings(tail))
}

/// Nothing, if a program printed the line or would run it.
fn own_words(line: &str, is_alone: bool) -> &str {
    const LEVELS: &[&str] = &["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"];
    const STARTS: &[&str] = &[
        "$ ",
        "// ",
        "/* ",
        "--> ",
        "+++ ",
        "@@ ",
        "File \"",
        "Traceback (",
        "Caused by:",
        "npm ERR!",
        "npm WARN",
        "npm error",
        "error:",
        "error[",
        "warning:",
        "fatal:",
        "panic:",
        "thread '",
        "FAILED ",
        "FAIL ",
        "PASS ",
        "Uncaught ",
        "Exception in ",
        "{\"",
    ];
    let text = line.trim();
    let mut first = text.split_whitespace().take(4);
    let is_stamp = |token: &str| {
        let is_clock =
            |it: &[u8]| matches!(it, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9', b':']);
        token.as_bytes().windows(5).any(is_clock)
    };
    let is_level = |token: &str| LEVELS.contains(&token.trim_matches(['[', ']', ':']));
    let is_printed = STARTS.iter().any(|start| text.starts_with(start))
        || first.clone().any(|token| is_stamp(token) || token.starts_with("level="))
        || first.clone().take(if is_alone { 1 } else { 3 }).any(is_level)
        || first.next().is_some_and(|it| it.ends_with("Error:") || it.ends_with("Exception:"))
        || text.starts_with("at ") && text.ends_with(|c: char| c == ')' || c.is_ascii_digit());
    let is_code = !is_alone && text.ends_with([';', '{', '}']);
    if is_printed || is_code { "" } else { line }
}

/// What stands in double quotes is a message or a label, not the writer's own voice.
fn without_strings(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, quoted)) = rest.split_once(['"', '“'])
        && let Some((_, after)) = quoted.split_once(['"', '”'])
    {
        kept.extend([before, " "]);
        rest = after;
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logs_code_and_strings_are_not_the_request() {
        let text = "Look:\n2026-01-02T10:11:12Z who wrote\n[WARN] cite\nTypeError: no\n  at f (a.js:1)\n\
            let page = match x {\nsay “it is wrong” at last";
        assert_eq!(
            within(text).split_whitespace().collect::<Vec<_>>(),
            ["Look:", "say", "at", "last"]
        );
        assert_eq!(within("set the ERROR level at 10:30;"), "set the ERROR level at 10:30;");
    }

    #[test]
    fn a_long_text_is_read_at_its_ends() {
        let read = within(&format!("first {0} middle {0} last", "é filler".repeat(500)));
        assert!(read.starts_with("first") && read.ends_with("last") && !read.contains("middle"));
    }
}
