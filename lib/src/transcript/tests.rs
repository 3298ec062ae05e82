use proptest::prelude::*;
use serde_json::json;
use tempfile::NamedTempFile;

use super::*;

fn holding(text: &str) -> (Transcript, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    (Transcript::open(file.path()).unwrap(), file)
}

fn prompt(text: &str) -> String {
    format!("{}\n", json!({"type": "user", "message": {"content": text}}))
}

fn texts(rows: impl Iterator<Item = Row>) -> Vec<String> {
    rows.filter_map(Row::into_prompt).map(|prompt| prompt.text().into()).collect()
}

fn outcomes(transcript: &Transcript) -> Vec<Outcome> {
    let results = |row: Row| if let Item::Results(results) = row.item { results } else { vec![] };
    transcript.after(&mut 0).flat_map(results).map(|result| result.outcome).collect()
}

#[test]
fn a_headless_session_of_the_real_client_is_read() {
    let (transcript, _file) = holding(include_str!("../../../tests/payloads/transcript.jsonl"));
    assert_eq!(texts(transcript.after(&mut 0)), ["Add a greeting file.", "Thanks."]);
    assert_eq!(transcript.last_reply().unwrap(), "You are welcome.");
    assert_eq!(
        transcript.newest_first().find_map(Row::into_part).map(|it| it.tokens.input),
        Some(100)
    );
    assert_eq!(outcomes(&transcript), [Outcome::Succeeded, Outcome::Succeeded, Outcome::Failed]);
}

#[test]
fn in_an_interactive_session_only_what_was_typed_is_a_prompt() {
    let rows = include_str!("../../../tests/payloads/transcript-interactive.jsonl");
    let (transcript, _file) = holding(rows);
    assert_eq!(
        texts(transcript.after(&mut 0)),
        ["first prompt here", "queued prompt here", "/hello big world", "last prompt"]
    );
    assert_eq!(outcomes(&transcript), [Outcome::Refused, Outcome::Refused]);
}

#[test]
fn a_torn_row_waits_for_its_end() {
    let whole = prompt("one") + &prompt("two");
    let mut offset = 0;
    assert_eq!(texts(holding(&whole[..whole.len() - 9]).0.after(&mut offset)), ["one"]);
    assert_eq!(texts(holding(&whole).0.after(&mut offset)), ["two"]);
    assert_eq!(texts(holding(&whole).0.after(&mut offset)), [""; 0]);
    assert_eq!(texts(holding(&prompt("new")).0.after(&mut offset)), ["new"]);
}

#[test]
fn a_huge_row_is_passed_over() {
    let rows = prompt("one") + &prompt(&"x".repeat(lines::MAX_LINE)) + &prompt("two");
    let (transcript, _file) = holding(&rows);
    assert_eq!(texts(transcript.after(&mut 0)), ["one", "two"]);
    assert_eq!(texts(transcript.newest_first()), ["two", "one"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn both_directions_find_every_row_among_rubbish(
        rows in prop::collection::vec((1..70_000usize, "[ -~]{0,20}\r?\n{1,2}"), 0..8),
    ) {
        let mut wanted: Vec<_> = rows.iter().map(|(length, _)| "é".repeat(*length)).collect();
        let text: String =
            rows.iter().zip(&wanted).map(|((_, rubbish), text)| prompt(text) + rubbish).collect();
        let (transcript, _file) = holding(&text);
        prop_assert!(texts(transcript.after(&mut 0)) == wanted);
        wanted.reverse();
        prop_assert!(texts(transcript.newest_first()) == wanted);
    }
}
