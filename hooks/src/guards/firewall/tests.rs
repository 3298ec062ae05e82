use std::collections::BTreeSet;
use std::fs;

use tenter::config::Settings as _;
use tenter::dirs::Dirs;

use super::inspect::{Surroundings, inspect};
use super::{Settings, rules};

#[test]
fn every_rule_stops_its_hits_and_nothing_stops_its_misses() {
    let home = tempfile::tempdir().unwrap();
    for file in [".bashrc", "project/.env", "project/.env.example", "project/src/app.js"] {
        let path = home.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "text\n").unwrap();
    }
    let mut dirs = Dirs::new(Some(&home.path().join("project")));
    dirs.home = Some(home.path().into());
    let mut settings = Settings::from_values(Default::default());
    settings.rules = rules::all().map(|rule| (rule.id.into(), super::Action::Ask)).collect();
    let around = Surroundings {
        dirs: &dirs,
        settings: &settings,
        is_past: false,
        consults_git: false,
        made: &|_| false,
    };
    let stopped_by = |line: &str| -> Vec<_> {
        inspect(line, &around).stops().iter().map(|(_, finding)| finding.rule.clone()).collect()
    };

    let (mut ids, mut faults) = (BTreeSet::new(), Vec::new());
    for rule in rules::all() {
        assert!(ids.insert(rule.id) && rule.id.contains('.'), "{} is no unique id", rule.id);
        assert!(!rule.hits.is_empty() && !rule.misses.is_empty(), "{} lacks examples", rule.id);
        let missed = rule.hits.iter().filter(|hit| !stopped_by(hit).iter().any(|id| id == rule.id));
        let wrong = missed.chain(rule.misses.iter().filter(|miss| !stopped_by(miss).is_empty()));
        faults.extend(
            wrong.map(|line| format!("{}: `{line}` is stopped by {:?}", rule.id, stopped_by(line))),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
