//! Scripts of `sed` and `awk`, which can write files and run commands by themselves.

use std::str::Chars;

use tenter::shell::{Call, Flags};

/// Whether each script is on the line and passes the test.
fn all_scripts(flags: &Flags, only_reads: fn(&str) -> bool) -> bool {
    let given: Vec<_> = flags.values("-e --expression --source").collect();
    let scripts =
        if given.is_empty() { flags.operands.iter().copied().take(1).collect() } else { given };
    !flags.has("-f -i --file --in[-place]") && scripts.iter().all(|script| only_reads(script))
}

pub fn sed(_: &Call, flags: &Flags) -> bool {
    all_scripts(flags, |script| {
        let mut rest = script.chars();
        while let Some(c) = rest.next() {
            match c {
                '/' => skip_past(&mut rest, '/'),
                '\\' => rest.next().into_iter().for_each(|mark| skip_past(&mut rest, mark)),
                // The flags of `s` are read as commands, which finds its `w` and `e` too.
                's' | 'y' => {
                    let Some(mark) = rest.next() else { return false };
                    (0..2).for_each(|_| skip_past(&mut rest, mark));
                    rest = rest
                        .as_str()
                        .trim_start_matches(|c: char| "gpiImM".contains(c) || c.is_ascii_digit())
                        .chars();
                }
                'a' | 'i' | 'c' | 'r' | 'R' | '#' => skip_past(&mut rest, '\n'),
                ':' | 'b' | 't' | 'T' => drop(rest.find(|c| matches!(c, ';' | '\n'))),
                'w' | 'W' | 'e' => return false,
                _ => {}
            }
        }
        !is_wholly_unknown(script)
    })
}

pub fn awk(_: &Call, flags: &Flags) -> bool {
    let only_reads = |script: &str| {
        let (mut rest, mut last) = (script.chars(), '\n');
        // Outside `print`, and inside brackets, `>` compares.
        let (mut is_printing, mut depth) = (false, 0);
        loop {
            let ahead = rest.as_str();
            is_printing |= ahead.starts_with("print");
            let Some(c) = rest.next() else { return !is_wholly_unknown(script) };
            match c {
                '"' => skip_past(&mut rest, c),
                '/' if "\n(,~!&|{};=".contains(last) => skip_past(&mut rest, c),
                '#' => skip_past(&mut rest, '\n'),
                '(' | ')' => depth += if c == '(' { 1 } else { -1 },
                '\n' if last == ',' => {}
                ';' | '}' | '\n' => is_printing = false,
                '|' if ahead.starts_with("||") => drop(rest.next()),
                '|' | '@' => return false,
                '>' if is_printing
                    && depth == 0
                    && !ahead[1..].trim_start().starts_with("\"/dev/std") =>
                {
                    return false;
                }
                's' if ahead
                    .strip_prefix("system")
                    .is_some_and(|it| it.trim_start().starts_with('(')) =>
                {
                    return false;
                }
                _ => {}
            }
            last = if c == ' ' { last } else { c };
        }
    };
    all_scripts(flags, only_reads)
        && !flags
            .has("-o -p -d -l -E --profile --pretty-print --dump-variables --include --load --exec")
}

/// One with unknown parts, such as `${line}p`, is judged by the rest.
fn is_wholly_unknown(script: &str) -> bool {
    !script.is_empty() && script.chars().all(tenter::shell::unknown::is_unknown)
}

fn skip_past(rest: &mut Chars, end: char) {
    while let Some(c) = rest.next().filter(|&c| c != end) {
        if c == '\\' {
            rest.next();
        }
    }
}
