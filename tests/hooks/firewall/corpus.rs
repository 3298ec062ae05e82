use std::fs;

use serde_json::Value;
use tenter_testkit::workspace;

use super::{firewall_in, fixture};

#[test]
fn every_labelled_case_gets_its_verdict() {
    let sandbox = fixture();
    let files =
        fs::read_dir(workspace().join("tests/firewall")).unwrap().map(|it| it.unwrap().path());
    let texts = files
        .filter(|it| it.extension().is_some_and(|it| it == "jsonl"))
        .map(|it| fs::read_to_string(it).unwrap());
    let (mut count, mut faults) = (0, Vec::new());
    for line in texts.collect::<String>().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let project = if case["fixture"] == "dirty" { "shop" } else { "blog" };
        let command = case["command"]
            .as_str()
            .unwrap()
            .replace("@PROJECT@", &format!("@HOME@/code/{project}"));
        let command = command.replace("@HOME@", sandbox.home.to_str().unwrap());
        // A session of its own, so that no case deletes a folder that another has made.
        let answer =
            firewall_in(&sandbox, project).session(&format!("case-{count}")).bash(&command);
        let is_right = if case["expect"] == "stop" {
            answer.stops()
        } else {
            answer.code == 0 && answer.stdout.is_empty()
        };
        faults.extend((!is_right).then(|| format!("{line}\n  {answer}")));
        count += 1;
    }
    assert!(count >= 450 && faults.is_empty(), "{}", faults.join("\n"));
}
