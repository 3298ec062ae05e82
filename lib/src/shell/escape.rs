//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

const LETTERS: &[(char, char)] = &[
    ('a', '\x07'),
    ('b', '\x08'),
    ('e', '\x1b'),
    ('f', '\x0c'),
    ('n', '\n'),
    ('r', '\r'),
    ('t', '\t'),
    ('v', '\x0b'),
    ('\\', '\\'),
    ('\'', '\''),
    ('"', '"'),
];

pub fn decode(mut text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once('\\') {
        let (c, length) = escape(after).unwrap_or(('\\', 0));
        decoded += before;
        decoded.push(c);
        text = &after[length..];
    }
    decoded + text
}

/// What the text after a backslash stands for, and how much of it.
fn escape(text: &str) -> Option<(char, usize)> {
    let (skip, radix, most) = match text.chars().next()? {
        'x' => (1, 16, 2),
        'u' => (1, 16, 4),
        'U' => (1, 16, 8),
        '0'..='7' => (0, 8, 3),
        letter => return LETTERS.iter().find(|it| it.0 == letter).map(|it| (it.1, 1)),
    };
    let end = skip + text[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    Some((char::from_u32(u32::from_str_radix(&text[skip..end], radix).ok()?)?, end))
}
