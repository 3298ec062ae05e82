use tenter_testkit::wait_until;

use super::*;

fn vault() -> Sandbox {
    Sandbox::new()
        .file(SETTINGS, "[vault-recall]\ndirs = ['~/Notes', '~/gone']\nstop_words = ['Boats']")
        .file("~/Notes/db.md", "# Postgres replica\nThe private body.\n## Failover drill")
        .file("~/Notes/Steuer.MD", "\u{feff}---\r\naliases: [Налоги, декларация]\r\n---\r\n")
        .file("~/Notes/boat.md", "## Drill\n")
        .file("~/Notes/Archive/old.md", "# Postgres replica")
        .file("~/Notes/.trash/old.md", "# Postgres replica")
}

/// The names of the notes that a prompt brings up in a session of its own.
fn offered(sandbox: &Sandbox, prompt: &str) -> Vec<String> {
    let session = format!("{:?}", SystemTime::now());
    let said = note(&sandbox.hook("vault-recall").session(&session).prompt(prompt));
    said.lines()
        .skip(1)
        .map(|line| line.split_once("/Notes/").unwrap().1.split_once(':').unwrap().0.into())
        .collect()
}

#[test]
fn a_note_needs_two_words_or_a_rare_one_in_its_title() {
    let sandbox = vault();
    sandbox.sh("cd ~/Notes; ln -s . loop; ln -s nowhere dead.md; ln -s db.md same.md; mkfifo pipe.md; printf '\\377\\0' > bytes.md");
    assert_eq!(offered(&sandbox, "When was the last failover drill?").len(), 1);
    sandbox.sh("rm ~/Notes/same.md");
    for (prompt, expected) in [
        ("How did we set up the replicas?", &["db.md"][..]),
        ("Когда декларация и налоги?", &["Steuer.MD"]),
        ("Is there a failover anywhere?", &[]),
        ("Show me the private body", &[]),
        ("What about the boat then?", &[]),
        ("postgres", &[]),
        ("<task-notification>Postgres replica</task-notification>", &[]),
    ] {
        assert_eq!(offered(&sandbox, prompt), expected, "{prompt}");
    }
}

#[test]
fn a_note_is_offered_once_and_without_its_body() {
    let sandbox = vault();
    let ask = || sandbox.hook("vault-recall").prompt("Set up a Postgres replica");
    assert!(note(&ask()).ends_with("/Notes/db.md: Postgres replica"));
    ask().assert_silent();
    Sandbox::new().hook("vault-recall").prompt("Set up a Postgres replica").assert_silent();
}

#[test]
fn the_index_follows_the_notes_and_ties_go_by_path() {
    let sandbox = vault();
    let ask = || offered(&sandbox, "Plan the garden irrigation");
    assert!(ask().is_empty());
    for name in ["d", "b", "a", "c"] {
        sandbox.write(format!("~/Notes/{name}.md"), "# Garden irrigation");
    }
    assert_eq!(ask(), ["a.md", "b.md", "c.md"]);
    sandbox.sh("cd ~/Notes; rm a.md; echo '# Other' > b.md; echo '## Plan' >> d.md");
    assert_eq!(ask(), ["d.md", "c.md"]);
    sandbox.sh("for index in ~/.local/state/tenter/vault/*.index; do echo torn > \"$index\"; done");
    assert_eq!(ask(), ["d.md", "c.md"]);
}

#[test]
fn ten_thousand_notes_are_indexed_in_the_background() {
    let sandbox = vault();
    for n in 0..10_000 {
        sandbox
            .write(format!("~/Notes/{}/{n}.md", n % 100), format!("# Meeting topic{n}\n## Agenda"));
    }
    let finds = |prompt, name: &str| {
        wait_until(|| offered(&sandbox, prompt).first().is_some_and(|it| it == name))
    };
    finds("The meeting about topic7777", "77/7777.md");
    sandbox.write("~/Notes/new.md", "# Sourdough");
    sandbox.sh("rm ~/.local/state/tenter/vault/*.checked");
    finds("How do I feed the sourdough?", "new.md");
}
