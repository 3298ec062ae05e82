//! The expression of `find`, evaluated as far as a file's name and type settle it.

use std::path::Path;

use regex::RegexBuilder;
use tenter::shell::{Arg, glob, is_among, is_known};

use super::regenerable;

const WITH_VALUE: &str = "-amin -anewer -atime -cmin -cnewer -ctime -fstype -gid -group -inum -links -lname -ilname -mmin -mtime \
    -newer -newermt -newerat -newerct -perm -samefile -size -uid -used -user -xtype -context";

/// In this order, `and` is the least of its sides and `or` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(is_true: bool) -> Self {
        if is_true { Self::Yes } else { Self::No }
    }
}

enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name {
        pattern: String,
        folds_case: bool,
    },
    Path {
        pattern: String,
        folds_case: bool,
    },
    Regex(regex::Regex),
    Type(String),
    Empty,
    Prune,
    /// Prints the file, deletes it or hands it to a command.
    Act {
        succeeds: Truth,
    },
    Fixed(Truth),
}

pub struct Search<'a> {
    pub starts: Vec<&'a Arg>,
    pub depths: (usize, usize),
    pub follows_links: bool,
    test: Test,
    has_action: bool,
}

/// A file that a search comes to, under the path that it would print.
pub struct Found<'a> {
    pub printed: &'a str,
    pub entry: &'a walkdir::DirEntry,
}

#[derive(Default)]
pub struct Outcome {
    pub is_taken: bool,
    pub is_pruned: bool,
}

impl<'a> Search<'a> {
    pub fn parse(args: &'a [Arg]) -> Self {
        // BSD's may be bundled, and its `-f` only says that a path follows.
        let is_option = |word: &&Arg| {
            word.strip_prefix('-')
                .is_some_and(|rest| rest.chars().all(|it| "HLPEXdfsx".contains(it)))
        };
        let options = args.iter().take_while(is_option).count();
        let starts = args[options..].iter().take_while(|it| !it.starts_with(['-', '(', '!']));
        let mut search = Self {
            starts: starts.collect(),
            depths: (0, usize::MAX),
            follows_links: args[..options].iter().any(|it| it.contains(['H', 'L'])),
            test: Test::Fixed(Truth::Yes),
            has_action: false,
        };
        search.test = search.any(&mut &args[options + search.starts.len()..], 0);
        if !search.has_action {
            let test = std::mem::replace(&mut search.test, Test::Prune);
            search.test = Test::All(vec![test, Test::Act { succeeds: Truth::Yes }]);
        }
        search
    }

    /// Whether it can only ever take what is regenerable by name, wherever it looks.
    pub fn takes_only_junk(&self) -> bool {
        !self.judge(None).is_taken
    }

    /// With no file, one is meant of which nothing is known but that it is not junk.
    pub fn judge(&self, found: Option<&Found>) -> Outcome {
        let mut outcome = Outcome::default();
        self.test.run(found, Truth::Yes, &mut outcome);
        outcome
    }

    fn any(&mut self, words: &mut &[Arg], depth: usize) -> Test {
        let (mut choices, mut all) = (Vec::new(), Vec::new());
        while let Some(word) = words.split_off_first() {
            match word.as_str() {
                ")" => break,
                "-o" | "-or" | "," => choices.push(Test::All(std::mem::take(&mut all))),
                "-a" | "-and" => {}
                word => all.push(self.one(word, words, depth)),
            }
        }
        choices.push(Test::All(all));
        Test::Any(choices)
    }

    fn one(&mut self, word: &str, words: &mut &[Arg], depth: usize) -> Test {
        let precedes_number = words.first().is_some_and(|it| it.parse::<i64>().is_ok());
        let mut value = || words.split_off_first().map_or(String::new(), |it| it.text.clone());
        let folds_case = word.starts_with("-i");
        match word {
            _ if depth > tenter::shell::MAX_DEPTH => Test::Fixed(Truth::Maybe),
            "(" => self.any(words, depth + 1),
            "!" | "-not" => Test::Not(self.one(&value(), words, depth + 1).into()),
            "-name" | "-iname" => Test::Name { pattern: value(), folds_case },
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                Test::Path { pattern: value(), folds_case }
            }
            "-regex" | "-iregex" => {
                let pattern = format!("^(?:{})$", unescape_groups(&value()));
                RegexBuilder::new(&pattern)
                    .case_insensitive(folds_case)
                    .build()
                    .map_or(Test::Fixed(Truth::Maybe), Test::Regex)
            }
            "-type" => Test::Type(value()),
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-mindepth" | "-maxdepth" => {
                let limit =
                    if word == "-mindepth" { &mut self.depths.0 } else { &mut self.depths.1 };
                *limit = value().parse().unwrap_or(*limit);
                Test::Fixed(Truth::Yes)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let end = words
                    .iter()
                    .position(|it| is_among("; +", it))
                    .map_or(words.len(), |at| at + 1);
                (*words, self.has_action) = (&words[end..], true);
                Test::Act { succeeds: Truth::Maybe }
            }
            "-delete" | "-print" | "-print0" | "-printf" | "-ls" => {
                self.has_action = true;
                (word == "-printf").then(value);
                Test::Act { succeeds: Truth::Yes }
            }
            // With a number it is BSD's test of a file's depth.
            "-depth" if precedes_number => {
                value();
                Test::Fixed(Truth::Maybe)
            }
            "-depth" | "-xdev" | "-mount" | "-true" | "-daystart" | "-regextype" => {
                (word == "-regextype").then(value);
                Test::Fixed(Truth::Yes)
            }
            _ => {
                is_among(WITH_VALUE, word).then(value);
                Test::Fixed(Truth::Maybe)
            }
        }
    }
}

/// The groups and choices of a basic regular expression, as an extended one writes them.
pub fn unescape_groups(pattern: &str) -> String {
    ["(", ")", "|"]
        .iter()
        .fold(pattern.into(), |pattern: String, it| pattern.replace(&format!("\\{it}"), it))
}

impl Test {
    /// `reached` is whether `find` gets as far as this test.
    fn run(&self, found: Option<&Found>, reached: Truth, outcome: &mut Outcome) -> Truth {
        let not = |truth| [Truth::Yes, Truth::Maybe, Truth::No][truth as usize];
        let matches = |pattern: &str, text: &str, folds_case: bool| match folds_case {
            _ if !is_known(pattern) => Truth::Maybe,
            true => glob::matches(&pattern.to_lowercase(), &text.to_lowercase()).into(),
            false => glob::matches(pattern, text).into(),
        };
        match (self, found) {
            (Self::All(tests), _) => tests.iter().fold(Truth::Yes, |so_far, it| {
                so_far.min(it.run(found, reached.min(so_far), outcome))
            }),
            (Self::Any(tests), _) => tests.iter().fold(Truth::No, |so_far, it| {
                so_far.max(it.run(found, reached.min(not(so_far)), outcome))
            }),
            (Self::Not(test), _) => not(test.run(found, reached, outcome)),
            (Self::Fixed(truth), _) => *truth,
            (Self::Prune, _) => {
                outcome.is_pruned |= reached == Truth::Yes;
                Truth::Yes
            }
            (Self::Act { succeeds }, _) => {
                outcome.is_taken |= reached != Truth::No;
                *succeeds
            }
            (Self::Name { pattern, .. }, None) if regenerable::matches_only_junk(pattern) => {
                Truth::No
            }
            (Self::Path { pattern, .. }, None) if regenerable::is_always(pattern.as_ref()) => {
                Truth::No
            }
            // What is empty is no loss either.
            (Self::Empty, _) => Truth::No,
            (_, None) => Truth::Maybe,
            (Self::Name { pattern, folds_case }, Some(it)) => {
                let name = Path::new(it.printed)
                    .file_name()
                    .map_or(it.printed.into(), |it| it.to_string_lossy());
                matches(pattern, &name, *folds_case)
            }
            (Self::Path { pattern, folds_case }, Some(it)) => {
                matches(pattern, it.printed, *folds_case)
            }
            (Self::Regex(pattern), Some(it)) => pattern.is_match(it.printed).into(),
            (Self::Type(letters), Some(it)) => {
                let kind = it.entry.file_type();
                letters
                    .contains(if kind.is_dir() {
                        'd'
                    } else if kind.is_symlink() {
                        'l'
                    } else {
                        'f'
                    })
                    .into()
            }
        }
    }
}
