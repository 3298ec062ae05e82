use std::path::{Path, PathBuf};

use tenter::git::Repo;
use tenter::ledger::{self, Ledger, Outcome, Record};
use tenter::prelude::*;
use tenter::runs::Kind;
use tenter::shell::{Arg, Flags, is_among};
use tenter::{dirs, files, text};

use super::names::{fixed_parts, is_named, may_be_in};
use super::new_tests::{self, LANGUAGES, Test};
use super::unrecorded;
use crate::pr::ask::Inquiry;
use crate::pr::reader::{Action, PrCall, pr_calls};

hook! {
    /// Lets a new test count only once it has been seen to fail.
    ///
    /// Before `gh pr create`, each test that the branch adds needs a recorded run in which it failed
    /// by name and a later one in which it passed, as comes of writing the test first. Otherwise
    /// `tenter mutate` proves it, by breaking the code for one run. It knows tests in JavaScript,
    /// TypeScript, Rust, Python, Go, C# and Java. Those that were only moved or renamed are not new.
    name: "mutation-proof-gate",
    on: &[PreToolUse.of("Bash")],
    settings: &[Settings::TABLE, ledger::Settings::TABLE],
    partners: &["evidence-recorder", "pr-gate-ack-promote"],
    example: r#"{"tool_input":{"command":"gh pr create --fill"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "mutation-proof-gate" {
        /// Globs of files, or of test names, that need no proof.
        #[project(Adds)]
        exclude: Vec<String> = Vec::new(),
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let (mut inquiry, mut example) = (Inquiry::new(ctx, &HOOK), String::new());
    for pr in pr_calls(ctx).iter().filter(|pr| pr.action == Action::Create) {
        let Some(tests) = inquiry.read("the branch's new tests", unproven(ctx, pr)) else {
            continue;
        };
        let Some(first) = tests.first() else { continue };
        example = text::quote(&first.name).into();
        let heading = format!(
            "{} never been seen to fail and then pass:",
            match tests.len() {
                1 => "A new test has".into(),
                count => format!("{count} new tests have"),
            }
        );
        let show =
            |test: &Test| files::one_line(&format!("{}: {}", test.file.display(), test.name));
        inquiry.raise(
            &pr.subject(&pr.head()?),
            &heading,
            &tests.iter().map(show).collect::<Vec<_>>(),
            10,
        );
    }
    inquiry.verdict(&format!(
        "Prove one by breaking the code that it covers, which is put back afterwards: \
         `tenter mutate --test {example} --file PATH --replace OLD NEW -- TEST_COMMAND`."
    ))
}

fn unproven(ctx: &Context, pr: &PrCall) -> Result<Vec<Test>> {
    let (repo, exclude) = (pr.repo()?, ctx.settings::<Settings>().exclude);
    let mut tests = added_tests(repo, pr)?;
    tests.retain(|test| {
        !files::matches(&exclude, &test.file)
            && !exclude.iter().any(|it| fast_glob::glob_match(it, &test.name))
    });
    if tests.is_empty() {
        return Ok(tests);
    }
    let ledger = Ledger::of(ctx, repo)?;
    let marks =
        tests.iter().filter_map(|it| fixed_parts(&it.name).into_iter().max_by_key(|it| it.len()));
    let past = unrecorded::runs(ctx, repo)?.into_iter().map(|it| it.record);
    let (passed, mut failures): (Vec<_>, Vec<_>) =
        past.partition(|it| it.outcome == Outcome::Passed);
    failures.extend(ledger.failures(&marks.collect::<Vec<_>>())?);
    failures.sort_by_key(|it| it.time);

    // Each test with its first failure. One under `tenter mutate` had its pass just before.
    let mut waiting = Vec::new();
    for test in tests {
        let is_it =
            |reported: &&String| is_named(reported, &test.name) && may_be_in(reported, &test.file);
        let reds: Vec<_> =
            failures.iter().filter_map(|run| Some((run, run.failed.iter().find(is_it)?))).collect();
        if !reds.iter().any(|(run, _)| run.is_mutation) {
            waiting.push((test, reds.first().copied()));
        }
    }
    let mut passes = passed.into_iter().filter(|it| it.kind == Kind::Test).chain(ledger.passes());
    while waiting.iter().any(|(_, red)| red.is_some())
        && let Some(pass) = passes.next()
    {
        waiting.retain(|(test, red)| {
            !red.is_some_and(|(red, name)| red.time < pass.time && covers(&pass, red, test, name))
        });
    }
    Ok(waiting.into_iter().map(|(test, _)| test).collect())
}

fn added_tests(repo: &Repo, pr: &PrCall) -> Result<Vec<Test>> {
    let (base, head) = (pr.fork_point()?, Some(pr.head()?).filter(|_| !pr.follows_commit()));
    let diff = ["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", &base];
    let mut paths = repo.paths(diff.into_iter().chain(head.as_deref()))?;
    if head.is_none() {
        paths.extend(repo.paths(["ls-files", "-z", "--others", "--exclude-standard"])?);
    }
    paths.retain(|path| new_tests::language(path).is_some());
    let tests_at = |commit: Option<&str>| {
        let read = |path: &Path| match commit {
            Some(commit) => files::text_of(repo.file_at(commit, path)?),
            None => files::read_text(&repo.root.join(path)),
        };
        paths
            .iter()
            .flat_map(|path| new_tests::tests_in(path, &read(path).unwrap_or_default()))
            .collect()
    };
    Ok(new_tests::added(tests_at(Some(&base)), tests_at(head.as_deref())))
}

/// Whether a run that passed took in the test, which failed as `reported` in the run `red`.
fn covers(pass: &Record, red: &Record, test: &Test, reported: &str) -> bool {
    const SELECTORS: &str = "-k -t -run -p -E --test --package --filter --testNamePattern --grep";
    const EXCLUDERS: &str =
        "-skip --skip --ignore --deselect --exclude --grep-invert --testPathIgnorePatterns";
    const VALUED: &str = "-c -j -n -m -o -F -count -tags -timeout --color --config --cov --features --jobs --manifest-path \
        --maxfail --profile --project --reporter --target --tb --test-threads --timeout";
    if (&pass.dir, &pass.command) == (&red.dir, &red.command) {
        return true;
    }
    // After `--` come the flags of the runner that a wrapper starts.
    let words = shlex::split(&pass.command).into_iter().flatten().filter(|it| it != "--");
    let words: Vec<_> = words.map(Arg::from).collect();
    let program = words.first().map_or("", |it| files::name(it.as_str().as_ref()));
    let is_foreign = |it: &new_tests::Language| {
        is_among(it.runners, program)
            && !new_tests::language(&test.file).is_some_and(|own| std::ptr::eq(own, it))
    };
    let is_empty =
        pass.counts.total() > 0 && pass.counts.passed == 0 || pass.tail.contains("no tests to run");
    if LANGUAGES.iter().any(is_foreign)
        || is_empty
        || !test.file.starts_with(&pass.dir) && pass.dir != red.dir
    {
        return false;
    }
    let flags = Flags::parse(
        words.get(1..).unwrap_or_default(),
        &format!("{SELECTORS} {EXCLUDERS} {VALUED}"),
    );
    let mut places: Vec<_> = flags.operands.iter().map(|it| it.as_str()).collect();
    places.retain(|it| {
        !it.starts_with(['-', '+'])
            && !is_among("test t run nextest pytest discover verify check clean", it)
    });
    let is_named_by = |word: &str| {
        let mut choices =
            word.split(['|', ' ']).map(|it| it.trim_matches(['^', '$'])).filter(|it| it.len() > 2);
        choices.any(|it| reported.contains(it) || test.file.to_string_lossy().contains(it))
    };
    let holds_it = |place: &&str| {
        let (path, inner) =
            place.split_once("::").filter(|(it, _)| it.contains('.')).unwrap_or((place, ""));
        let path: PathBuf = dirs::normalize(&pass.dir.join(path.trim_end_matches("...")));
        (test.file.starts_with(&path) || path.ends_with(&test.file)) && reported.contains(inner)
            || is_named_by(place)
// unittest takes a module, as in `tests.test_sum`.
|| test.file.with_extension("").ends_with(place.replace('.', "/"))
    };
    // A package's name need not be its folder's, so the same one as in the failing run will do.
    let selects_it = |(flag, value): (&str, Option<&Arg>)| {
        !is_among(SELECTORS, flag)
            || value.is_none_or(|it| {
                let is_negated = it.strip_prefix("not ").map(|rest| !is_named_by(rest));
                is_negated.unwrap_or_else(|| {
                    is_named_by(it) || red.command.contains(&format!("{flag} {}", it.text))
                })
            })
    };
    (places.is_empty() || places.iter().any(holds_it))
        && flags.iter().all(selects_it)
        && !flags.values(EXCLUDERS).any(|it| holds_it(&it.as_str()))
}
