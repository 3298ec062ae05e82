//! The conditional nudges on the model-labelled prompts in `prompts/`, which were written without
//! sight of the triggers. Each line has a `prompt` and the hooks that it `fires`.

use serde_json::Value;
use tenter_testkit::workspace;

use super::equipped;

const NUDGES: [&str; 7] = [
    "babysitting-nudge",
    "correction-detect",
    "factual-guardrail-nudge",
    "feedback-marker",
    "shadcn-nudge",
    "sofa-nudge",
    "ui-state-nudge",
];

#[test]
fn each_nudge_finds_its_own_prompts_and_leaves_the_rest() {
    let files = std::fs::read_dir(workspace().join("tests/hooks/nudges/prompts")).unwrap();
    let text: String =
        files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    let cases: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let sandbox = equipped();
    for name in NUDGES {
        let is_its = |case: &&Value| case["fires"].as_array().unwrap().contains(&name.into());
        let fires = |case: &&&Value| {
            !sandbox.hook(name).prompt(case["prompt"].as_str().unwrap()).stdout.is_empty()
        };
        let (own, rest): (Vec<_>, Vec<_>) = cases.iter().partition(is_its);
        let wrong: Vec<_> = rest.iter().filter(fires).collect();
        let missed: Vec<_> = own.iter().filter(|case| !fires(case)).collect();
        assert!(wrong.len() * 100 <= rest.len(), "{name} fires on {wrong:#?}");
        assert!(!own.is_empty() && missed.len() * 20 <= own.len(), "{name} misses {missed:#?}");
    }
}
