//! The tests that a file defines, and those that a change adds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use tenter::files;
use tenter::shell::is_among;

pub struct Language {
    extensions: &'static str,
    /// Programs that run tests of this language and no other.
    pub runners: &'static str,
    is_test_file: fn(&Path) -> bool,
    /// From the start of a line. The name is whichever group matches.
    test: LazyLock<Regex>,
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!(r"(?m-u)^[ \t]*{source}")).expect("a built-in pattern is valid")
}

pub static LANGUAGES: [Language; 5] = [
    Language {
        extensions: "js jsx mjs cjs ts tsx mts cts",
        runners: "vitest jest mocha ava node playwright bun deno",
        is_test_file: files::is_test,
        test: LazyLock::new(|| {
            pattern(
                r#"(?:it|test)(?:\.(?:only|concurrent|serial))*(?:\.each(?:\((?:[^()]|\([^()]*\))*\)|`[^`]*`))?\(\s*(?:'((?:\\.|[^'\\\n])+)'|"((?:\\.|[^"\\\n])+)"|`([^`\n]+)`)\s*,"#,
            )
        }),
    },
    Language {
        extensions: "rs",
        runners: "cargo cross",
        is_test_file: |_| true,
        test: LazyLock::new(|| {
            pattern(
                r"#\[(?:\w+::)?test(?:\([^\n]*\))?\]\s*(?:#\[[^\n]*\]\s*|//[^\n]*\s*)*(?:pub )?(?:async )?fn (\w+)",
            )
        }),
    },
    Language {
        extensions: "py",
        runners: "pytest py.test python python3 tox",
        is_test_file: |path| {
            files::is_test(path) && files::name(path) != "conftest.py" || path.ends_with("tests.py")
        },
        test: LazyLock::new(|| pattern(r"(?:@[^\n]*\s*)*(?:async )?def (test_[\w\x80-\xff]*)\(")),
    },
    Language {
        extensions: "go",
        runners: "go gotestsum",
        is_test_file: |path| files::name(path).ends_with("_test.go"),
        test: LazyLock::new(|| pattern(r"func (Test(?:[A-Z_0-9]\w*)?)\(\w+ \*testing\.T\)")),
    },
    Language {
        extensions: "cs java kt",
        runners: "dotnet mvn ./mvnw gradle ./gradlew",
        is_test_file: |_| true,
        test: LazyLock::new(|| {
            pattern(
                r"(?:\[(?:Fact|Theory|Test|TestCase|TestMethod)\b[^\n]*?\]|@(?:Test|ParameterizedTest)\b(?:\([^\n]*\))?)\s*(?:[\[@][^\n]*\s*)*(?:[\w<>]+ )+(\w+)\(",
            )
        }),
    },
];

/// With one of these among its attributes, a function is not run as a test.
const DISABLERS: [&str; 6] =
    ["#[ignore", "mark.skip(", "mark.skip\n", "fixture", "@Disabled", "Skip ="];

pub fn language(path: &Path) -> Option<&'static Language> {
    let extension = files::extension(path);
    let language = LANGUAGES.iter().find(|it| is_among(it.extensions, &extension))?;
    (files::is_source(path) && (language.is_test_file)(path)).then_some(language)
}

#[derive(Debug)]
pub struct Test {
    pub file: PathBuf,
    pub name: String,
    /// Without its name and white space.
    body: String,
}

pub fn tests_in(file: &Path, text: &str) -> Vec<Test> {
    let Some(language) = language(file) else { return Vec::new() };
    let text = without_long_literals(text.trim_start_matches('\u{feff}'));
    let test = |found: regex::bytes::Captures| {
        let (whole, name) = (found.get(0)?, found.iter().skip(1).flatten().next()?);
        let attributes = text.get(whole.start()..name.start())?;
        let indent = |line: &str| line.len() - line.trim_start().len();
        let depth = indent(&text[whole.start()..]);
        let mut lines = text.get(name.end()..)?.lines();
        let first = lines.next()?;
        let is_inside = |line: &&str| {
            indent(line) > depth
                || line.trim().is_empty()
                || line.trim_start().starts_with(['{', ')'])
        };
        let body =
            [first].into_iter().chain(lines.take_while(is_inside)).flat_map(str::split_whitespace);
        (!DISABLERS.iter().any(|it| attributes.contains(it))).then(|| Test {
            file: file.into(),
            name: text[name.range()].replace("\\'", "'").replace("\\\"", "\""),
            body: body.collect(),
        })
    };
    language.test.captures_iter(text.as_bytes()).filter_map(test).collect()
}

/// Code in a block comment or in a string of several lines defines no test.
fn without_long_literals(text: &str) -> String {
    const PAIRS: [(&str, &str); 4] =
        [("\"\"\"", "\"\"\""), ("'''", "'''"), ("r#\"", "\"#"), ("/*", "*/")];
    let mut closer = None;
    let keep = |line: &str| {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            // Kept as part of a body, but no longer at the start of a line.
            return format!(" ~{line}");
        }
        let is_open = |(open, end): &&(&str, &str)| {
            let after = line
                .split_once(open)
                .filter(|(before, _)| *open != "/*" || before.trim().is_empty());
            after.is_some_and(|(_, rest)| !rest.contains(end))
        };
        closer = PAIRS.iter().find(is_open).map(|(_, end)| *end);
        format!("\n{line}")
    };
    text.lines().map(keep).collect()
}

/// The tests that are not old ones, be it in another file or under another name.
pub fn added(mut old: Vec<Test>, mut new: Vec<Test>) -> Vec<Test> {
    let likenesses: [fn(&Test, &Test) -> bool; 4] = [
        |a, b| a.name == b.name && a.body == b.body,
        |a, b| a.name == b.name && a.file == b.file,
        |a, b| a.name == b.name,
        |a, b| a.body == b.body,
    ];
    for is_like in likenesses {
        new.retain(|test| {
            old.iter().position(|it| is_like(it, test)).map(|at| old.remove(at)).is_none()
        });
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(file: &str, text: &str) -> String {
        tests_in(file.as_ref(), text).iter().map(|it| &*it.name).collect::<Vec<_>>().join(",")
    }

    #[test]
    fn tests_are_found_in_each_language_and_lookalikes_are_not() {
        let js = "it('isn\\'t', f)\n  test.each([f(1)])(\n\"n %i\", f)\n// it('a', f)\nit.skip('b', f)\n/*\nit('c', f)\n*/\nre.test('d', 1)";
        assert_eq!(names("a.test.ts", js), "isn't,n %i");
        assert_eq!(names("a.ts", js), "");
        let rust = "#[test]\r\n#[should_panic]\r\nfn a() {}\n#[tokio::test] async fn b() {}\n#[test]\n#[ignore]\nfn c() {}\nfn d() {}";
        assert_eq!(names("a.rs", rust), "a,b");
        let python = "def test_a():\n  s = '''\ndef test_b(): ...\n'''\n@pytest.fixture\ndef test_db(): ...\nclass T:\n  async def test_c(self): ...";
        assert_eq!(names("test_a.py", python), "test_a,test_c");
        assert_eq!(
            names(
                "a_test.go",
                "func TestA(t *testing.T) {}\nfunc TestMain(m *testing.M) {}\nfunc Testify(t *testing.T) {}"
            ),
            "TestA"
        );
        assert_eq!(
            names(
                "A.cs",
                "[Theory]\n[InlineData(1)]\npublic async Task Adds(int n) {}\n[TestClass]\nclass B() {}"
            ),
            "Adds"
        );
        assert_eq!(names("A.java", "  @Test\n  @DisplayName(\"x\")\n  void adds() {}"), "adds");
    }
}
