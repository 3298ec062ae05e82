use tenter_testkit::Sandbox;

use super::{firewall_in, fixture, tells_apart};

const OWN_RULE: &str = r#"
[[firewall.rule]]
id = "acme.deploy"
command = "deployctl wipe|purge prod*"
without = ["--plan"]
action = "block"
reason = "erases the production site"
instead = "Use staging."
hits = ["sudo deployctl --yes wipe production"]
misses = ["deployctl wipe staging"]
"#;

#[test]
fn the_most_specific_action_wins() {
    let sandbox = fixture().file(
        "~/.claude/tenter.toml",
        "[firewall.rules]\ngit = 'off'\n'git.push-force' = 'block'\nfiles = 'off'\n",
    );
    let firewall = firewall_in(&sandbox, "shop");
    assert!(firewall.bash("git push -f").blocks());
    tells_apart(&firewall, &[("rm -rf ~", "rm -rf drafts"), ("dropdb shop", "git reset --hard")]);
}

#[test]
fn an_allowed_call_never_excuses_its_neighbour() {
    let settings = "[firewall]\nallow = ['docker compose down -v', 'rm -rf /srv/preview-*', 'npm run fresh']\n";
    let sandbox = fixture().file("~/.claude/tenter.toml", settings);
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            ("docker compose down -v && git reset --hard", "sudo docker compose down -v"),
            ("rm -rf /srv/preview-1 /srv/live", "rm -fr /srv/preview-1"),
            ("rm -rf /srv/preview-1/../live", "rm -r -f /srv/preview-2"),
            ("npm run fresh > ~/.bashrc", "npm run fresh"),
        ],
    );
}

#[test]
fn paths_branches_and_wrappers_can_be_named() {
    let settings = "[firewall]\ndisposable = ['drafts']\nprecious = ['notes.md', 'dist/*.js']\nprotected_branches = ['feature/*']\nwrappers = ['inbox run']\n";
    let sandbox = fixture().file("~/.claude/tenter.toml", settings);
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            ("rm notes.md", "rm -rf drafts"),
            ("rm -rf dist", "rm -rf target"),
            (
                "git push --force-with-lease origin feature/login",
                "git push --force-with-lease origin spike",
            ),
            ("inbox run 'git reset --hard'", "inbox send 'git reset --hard'"),
        ],
    );
}

#[test]
fn a_project_tightens_at_once_and_loosens_after_trust() {
    let sandbox = Sandbox::new().file(
        ".claude/tenter.toml",
        format!("[firewall.rules]\ndocker = 'block'\ndatabase = 'off'\npower = 'ask'\n{OWN_RULE}"),
    );
    let firewall = sandbox.hook("firewall");
    assert!(firewall.bash("docker volume rm a").blocks() && firewall.bash("reboot").blocks());
    assert!(firewall.bash("dropdb shop").asks());
    firewall
        .bash("deployctl purge prod")
        .assert_says("`deployctl purge prod` erases the production site.\nInstead: Use staging.");
    assert!(!firewall.bash("deployctl purge prod --plan").stops());
    assert_eq!(sandbox.tenter(&["trust", "--yes"]).code, 0);
    firewall.bash("dropdb shop").assert_silent();
}

#[test]
fn doctor_tries_the_examples_of_a_users_rule() {
    let wrong = OWN_RULE.replace("wipe staging", "wipe prod-eu");
    let sandbox = Sandbox::new().file(
        "~/.claude/tenter.toml",
        format!("[firewall.rules]\n'git.reset-hrad' = 'off'\n{wrong}"),
    );
    assert_eq!(sandbox.tenter(&["install", "firewall", "--yes"]).code, 0);
    sandbox
        .tenter(&["doctor"])
        .assert_says("`acme.deploy` stops `deployctl wipe prod-eu`")
        .assert_says("Did you mean `git.reset-hard`?");
}
