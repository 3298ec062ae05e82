use tenter_testkit::wait_until;

use super::*;

const FOLDER: &str = "~/.local/state/tenter/daydream";

/// Two memory notes, and a stand-in for `claude` that records its calls and prints `~/answer`.
fn dreamer(settings: &str, value: f64) -> Sandbox {
    let idea = json!({"title": "Cache the tides", "idea": "Join them.", "novelty": 1, "value": value, "feasibility": 1});
    Sandbox::new()
        .file(SETTINGS, format!("[daydream]\n{settings}"))
        .file("~/.claude/projects/a/memory/tides.md", format!("Tide tables. {}", token()))
        .file("~/.claude/projects/b/memory/cache.md", "Cache keys.")
        .file("~/.claude/.credentials.json", "a login")
        .file("~/answer", json!({"ideas": [idea]}).to_string())
        .file("~/calls", "")
        .file(
            "~/bin/claude",
            "#!/bin/sh\necho \"$TENTER_SKIP $* |\" >> ~/calls\ncat >> ~/requests\ncat ~/answer",
        )
}

fn hook(sandbox: &Sandbox) -> Program<'_> {
    sandbox.sh("ln -sf \"$(command -v cat)\" ~/bin/cat");
    sandbox.hook("daydream").env("PATH", sandbox.path("~/bin"))
}

/// Waits for the worker, and returns how many model calls there have been.
fn calls(sandbox: &Sandbox) -> usize {
    wait_until(|| tenter::state::try_lock(&sandbox.path(FOLDER).join("worker")).unwrap().is_some());
    sandbox.read("~/calls").lines().count()
}

fn surface(sandbox: &Sandbox) -> Answer {
    sandbox.hook("daydream-surface").session_start("startup")
}

#[test]
fn simultaneous_stops_make_one_pass_which_one_session_shows() {
    let sandbox = dreamer("idle_minutes = 0", 0.9);
    sandbox.sh("ln -s ~/.claude/.credentials.json ~/.claude/projects/a/memory/link.md");
    let hook = hook(&sandbox);
    together(8, |n| hook.clone().session(&n.to_string()).stop("").assert_silent());
    assert_eq!(calls(&sandbox), 2, "the ideas and a brief");
    let (call, requests) = (sandbox.read("~/calls"), sandbox.read("~/requests"));
    assert!(
        call.starts_with("advisers -p ") && call.contains("--model sonnet --tools  |"),
        "{call}"
    );
    assert!(requests.contains("Tide tables.") && requests.contains("Cache keys."));
    assert!(!requests.contains(&token()) && !requests.contains("a login"));
    assert!(
        sandbox.sh(&format!("cat {FOLDER}/journal-*.md")).contains("**Cache the tides** (0.90")
    );

    sandbox.write("~/.claude/projects/b/memory/third.md", "More.");
    hook.stop("").assert_silent();
    assert_eq!(calls(&sandbox), 2, "the day's pass is spent");

    sandbox.hook("daydream-surface").headless().session_start("startup").assert_silent();
    let mut shown = together(8, |_| surface(&sandbox));
    shown.retain(|answer| !answer.stdout.is_empty());
    let [shown] = &shown[..] else { panic!("{shown:?}") };
    let notice = shown.json()["systemMessage"].to_string();
    assert!(
        ["Cache the tides (score 0.90)", "tides.md", "/brief-"]
            .iter()
            .all(|it| notice.contains(it)),
        "{notice}"
    );
    assert!(note(shown).contains("not tasks"));
}

#[test]
fn no_pass_is_made_when_it_is_not_wanted() {
    let sandbox = dreamer("idle_minutes = 0", 0.1);
    hook(&sandbox).headless().stop("").assert_silent();
    hook(&sandbox).env("TENTER_SKIP", "advisers").stop("").assert_silent();
    let usage = |percent| {
        statusline(&sandbox)
            .stdin(json!({"rate_limits": {"five_hour": {"used_percentage": percent}}}).to_string())
    };
    usage(80);
    hook(&sandbox).stop("").assert_silent();
    usage(79);
    sandbox.sh("mv ~/.claude/projects/b ~");
    hook(&sandbox).stop("").assert_silent();
    assert_eq!(calls(&sandbox), 0);

    sandbox.sh("mv ~/b ~/.claude/projects");
    sandbox.write(SETTINGS, "[daydream]\nidle_minutes = 1");
    hook(&sandbox).stop("").assert_silent();
    sandbox.transcript().prompt("One more thing");
    assert_eq!(calls(&sandbox), 0);

    sandbox.write(SETTINGS, "[daydream]\nidle_minutes = 0\nevery_hours = 0");
    for _ in 0..2 {
        hook(&sandbox).stop("").assert_silent();
        assert_eq!(calls(&sandbox), 1, "no brief for a weak idea, and no combination twice");
    }
}

#[test]
fn a_failed_pass_is_reported_once() {
    let sandbox = dreamer("idle_minutes = 0\nprompt_file = '~/mine.txt'", 0.1)
        .file("~/mine.txt", "My prompt")
        .file("~/answer", "Sorry.");
    hook(&sandbox).stop("").assert_silent();
    assert!(calls(&sandbox) == 1 && sandbox.read("~/requests").starts_with("My prompt"));
    surface(&sandbox).assert_says("A pass failed: the model's answer was not");
    surface(&sandbox).assert_silent();
}

#[test]
fn a_digest_that_arrives_during_delivery_is_not_lost() {
    let sandbox = Sandbox::new();
    let post = |n: usize| {
        let digest = json!({"version": 1, "notes": [], "failure": format!("number {n}.")});
        let file = sandbox.path(format!("~/.local/state/tenter/mail/daydream/{n}.json"));
        tenter::state::write_bytes(&file, digest.to_string().as_bytes()).unwrap();
    };
    for n in 0..5 {
        let during = together(2, |it| {
            if it == 0 {
                post(n);
                String::new()
            } else {
                note(&surface(&sandbox))
            }
        });
        assert_eq!((during.concat() + &note(&surface(&sandbox))).matches("number").count(), 1);
    }
    (5..9).for_each(post);
    let said = note(&surface(&sandbox));
    assert!(said.matches("number").count() == 3 && !said.contains("number 5."), "{said}");
}

#[test]
fn a_digest_is_cut_to_its_room_and_kept_in_the_archive() {
    let mail = "~/.local/state/tenter/mail/daydream";
    let best = json!({"title": "Tides", "idea": "é".repeat(600), "novelty": 1, "value": 1, "feasibility": 1});
    let sandbox = Sandbox::new().file(SETTINGS, "[daydream-surface]\nmax_chars = 100").file(
        format!("{mail}/1.json"),
        json!({"version": 1, "notes": [], "best": best}).to_string(),
    );
    sandbox.hook("daydream-surface").session_start("resume").assert_silent();
    let said = note(&surface(&sandbox));
    assert_eq!(said[said.find("\n- Tides").unwrap()..].chars().count(), 100);
    assert_eq!(sandbox.sh(&format!("cd {mail}; find . -type f")), "./delivered/1.json\n");
}
