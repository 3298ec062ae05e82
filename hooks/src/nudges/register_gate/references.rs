//! The technical references in a text: paths, file names, dotted symbols, flags, exit codes, test
//! counts and commands.

use std::collections::BTreeSet;

const PROGRAMS: &[&str] =
    &["git", "cargo", "npm", "pnpm", "yarn", "pip", "uv", "docker", "kubectl", "terraform", "gh"];

const SUBCOMMANDS: &[&str] = &[
    "add", "apply", "build", "check", "checkout", "ci", "clippy", "commit", "compose", "diff",
    "fetch", "fmt", "get", "install", "log", "merge", "plan", "pr", "pull", "push", "rebase",
    "reset", "run", "stash", "status", "sync", "test",
];

const FOLDERS: &[&str] =
    &["src", "lib", "app", "bin", "tests", "docs", "scripts", "packages", "crates"];

/// Words with a dot that name nothing in the code.
const ORDINARY: &[&str] = &["node.js", "next.js", "vue.js", "asp.net", ".net", "ph.d"];

/// Each one once, in order. Two mentions of one file are one reference, whatever their lines.
pub fn within(markdown: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in markdown.lines() {
        for (place, piece) in line.split('`').enumerate() {
            let is_command = piece.starts_with(|c: char| c.is_ascii_lowercase() || c == '.');
            match place % 2 {
                1 if is_command && piece.trim().contains(' ') => {
                    found.push(piece.trim().to_owned())
                }
                _ => in_plain_text(piece, &mut found),
            }
        }
    }
    let mut seen = BTreeSet::new();
    let last_part = |it: &str| it.trim_end_matches('/').rsplit('/').next().map(str::to_owned);
    found.retain(|it| seen.insert(last_part(it)));
    found
}

fn in_plain_text(text: &str, found: &mut Vec<String>) {
    let tokens = text.split(|c: char| c.is_whitespace() || "()[]".contains(c));
    let tokens = tokens
        .map(|it| it.trim_matches(|c| "*\"'“”‘’,;:!?".contains(c)).trim_end_matches(['.', '*']));
    let tokens: Vec<_> = tokens.filter(|it| !it.is_empty() && !it.contains("://")).collect();
    let is_count = |it: &str| it.split('/').all(|part| part.parse::<u32>().is_ok());
    let mut rest = &tokens[..];
    while let [first, ..] = rest {
        let length = match (&*first.to_lowercase(), &rest[1..]) {
            ("exit" | "exits" | "exited", after) => {
                let between =
                    after.iter().take_while(|it| ["with", "code", "status"].contains(it)).count();
                if after.get(between).is_some_and(|it| is_count(it)) { between + 2 } else { 0 }
            }
            (_, ["tests" | "test" | "passed" | "failed" | "passing" | "failing", ..])
                if is_count(first) =>
            {
                2
            }
            (_, ["unit" | "new" | "integration", "tests", ..]) if is_count(first) => 3,
            (program, [verb, ..]) if PROGRAMS.contains(&program) && SUBCOMMANDS.contains(verb) => 2,
            _ => 0,
        };
        found.extend(if length > 0 { Some(rest[..length].join(" ")) } else { single(first) });
        rest = &rest[length.max(1)..];
    }
}

fn single(token: &str) -> Option<String> {
    let place = token
        .split("#L")
        .next()?
        .trim_end_matches(|c: char| c.is_ascii_digit() || ":-".contains(c));
    let token = if token[place.len()..].starts_with([':', '#']) { place } else { token };
    let name = token.trim_start_matches('-');
    let is_flag = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && (token.starts_with("--") || token.starts_with('-') && name.len() <= 3);
    let is_name = |part: &str| part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let is_dotted = token.rsplit_once('.').is_some_and(|(stem, end)| {
        // "e.g" and "U.S" are abbreviations, and "v1.x" is a version.
        is_name(end)
            && !stem.ends_with('.')
            && (end.len() > 1 || stem.len() > 2 && !stem.contains('.'))
    });
    let is_path = token.split_once('/').is_some_and(|(first, rest)| {
        token.contains(char::is_alphabetic)
            && (FOLDERS.contains(&first)
                || ["", ".", "..", "~"].contains(&first)
                || rest.is_empty()
                || token.ends_with('/')
                || token.contains('_'))
    });
    let is_ordinary = ORDINARY.contains(&&*token.to_lowercase())
        || [".com", ".org"].iter().any(|end| token.ends_with(end));
    (!is_ordinary && (is_flag || is_dotted || is_path || token.contains("::")))
        .then(|| token.into())
}

#[cfg(test)]
mod tests {
    use super::within;

    #[test]
    fn each_kind_counts_and_one_file_counts_once() {
        let text = "See `src/a.rs:12`, [a.rs](src/a.rs#L40) and src/a.rs:3:9. Call os.path.join() or Foo::new \
            with --force. It exited with code 2; 41 tests ran. Run `make all -j4`, then cargo test in /etc/app.";
        let expected = [
            "src/a.rs",
            "os.path.join",
            "Foo::new",
            "--force",
            "exited with code 2",
            "41 tests",
            "make all -j4",
            "cargo test",
            "/etc/app",
        ];
        assert_eq!(within(text), expected);
    }

    #[test]
    fn ordinary_writing_has_none() {
        let text = "It is read/write and/or 3.5 times faster, e.g. in the U.S. on 1/2/2026 at 10:30, i.e. \
            24/7... on Node.js v2.1 - see https://a.dev/b.html. Git is fine, so exit when `true`. A well-known -5.";
        assert_eq!(within(text), [""; 0]);
    }
}
