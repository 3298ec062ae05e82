//! The same test, as source code names it and as a runner does.

use std::path::Path;

/// Whether a runner's name for a test, with its file, groups and parameters, ends in this one.
/// In `name`, a placeholder such as `%s` or `${n}` stands for any text.
pub fn is_named(reported: &str, name: &str) -> bool {
    let bare = |open| reported.split_once(open).map(|(start, _)| start);
    let is_word = !name.contains(char::is_whitespace);
    let forms = [Some(reported), bare('[').filter(|_| is_word), bare('(').filter(|_| is_word)];
    forms.into_iter().flatten().any(|form| {
        let is_path = !form.contains(' ');
        let separators = [" > ", " › ", "::", "."].into_iter().filter(|it| is_path || *it != ".");
        let starts = separators.flat_map(|it| form.match_indices(it).map(|(at, it)| at + it.len()));
        starts.chain([0]).any(|start| fits(&form[start..], name))
    })
}

/// The stretches of a name between its placeholders.
pub fn fixed_parts(name: &str) -> Vec<&str> {
    let (mut parts, mut rest) = (Vec::new(), name);
    while let Some((at, length)) = rest
        .match_indices(['%', '$'])
        .find_map(|(at, _)| Some((at, placeholder_length(&rest[at..])?)))
    {
        parts.push(&rest[..at]);
        rest = &rest[at + length..];
    }
    parts.push(rest);
    parts
}

fn placeholder_length(text: &str) -> Option<usize> {
    let (mark, rest) = text.split_at(1);
    match mark {
        "%" => rest.starts_with(['s', 'd', 'i', 'f', 'j', 'o', 'p', '#']).then_some(2),
        _ if rest.starts_with('{') => Some(text.find('}')? + 1),
        _ => {
            let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
            rest.starts_with(char::is_alphabetic).then_some(text.len() - after.len())
        }
    }
}

fn fits(text: &str, name: &str) -> bool {
    let parts = fixed_parts(name);
    let [first, middle @ .., last] = &parts[..] else { return text == name };
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let follows =
        |inner| middle.iter().try_fold(inner, |rest: &str, it| Some(rest.split_once(it)?.1));
    inner.and_then(follows).is_some()
}

/// Whether a reported test may be in this file. Only some runners say which file it is in.
pub fn may_be_in(reported: &str, file: &Path) -> bool {
    let start = reported.split("::").next().and_then(|it| it.split(" > ").next());
    // Vitest puts a project's name first.
    let named = start.filter(|it| *it != reported).map(|it| it.rsplit("| ").next().unwrap_or(it));
    let named = named.map(|it| Path::new(it.trim())).filter(|it| tenter::files::is_source(it));
    named.is_none_or(|named| {
        file.ends_with(named) || named.file_name() == file.file_name() && named.starts_with("..")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole() {
        for (reported, name) in [
            ("a.test.ts > sum > adds 2.5", "adds 2.5"),
            ("sum › adds", "adds"),
            ("tests::adds", "adds"),
            ("tests::adds", "tests::adds"),
            ("t.py::Sum::test_big[a - b]", "test_big"),
            ("App.SumTests.Adds(n: 2)", "Adds"),
            ("a.test.ts > adds 1 to 2", "adds %i to ${b}"),
        ] {
            assert!(is_named(reported, name), "{reported}");
        }
        for (reported, name) in [
            ("tests::adds_zero", "adds"),
            ("tests::re_adds", "adds"),
            ("a.test.ts > never adds", "adds"),
            ("a.test.ts > adds > zero", "adds"),
            ("TestBig/a", "TestBigger"),
            ("a.test.ts > takes 1 from 2", "adds %i to %i"),
        ] {
            assert!(!is_named(reported, name), "{reported}");
        }
        assert!(may_be_in("t/a.py::test_x", "app/t/a.py".as_ref()));
        assert!(!may_be_in("t/b.py::test_x", "t/a.py".as_ref()));
        assert!(may_be_in("tests::x", "src/a.rs".as_ref()));
    }
}
