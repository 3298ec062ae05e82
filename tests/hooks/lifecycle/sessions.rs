//! `session-load-guard`, the tmux hooks and `tenter sessions`.

use tenter_testkit::{ClientProcess, Tmux};

use super::*;

#[test]
fn only_live_interactive_sessions_count_against_the_limit() {
    let (sandbox, clients) = (Sandbox::new(), [(); 6].map(|()| ClientProcess::start()));
    let guard =
        |id, client: &ClientProcess| sandbox.hook("session-load-guard").session(id).client(client);
    guard("ended", &ClientProcess::start()).session_start("startup").assert_silent();
    guard("reused", &clients[5]).session_start("startup").assert_silent();
    sandbox.sh(r#"perl -pi -e 's/"started":"/"started":"9/' ~/.local/state/tenter/clients/*.json"#);
    guard("script", &clients[4]).headless().session_start("startup").assert_silent();
    guard("cleared", &clients[0]).session_start("startup").assert_silent();
    guard("a", &clients[0]).session_start("clear").assert_silent();
    guard("b", &clients[1]).session_start("startup").assert_silent();
    guard("c", &clients[2]).session_start("startup").assert_silent();
    sandbox.transcript_of("b").title("billing");
    for (id, minutes) in [("a", 90), ("b", 60), ("c", 30)] {
        backdate(&sandbox, id, "entry", "/started", minutes);
        backdate(&sandbox, id, "entry", "/last_active", if id == "b" { 50 } else { 5 });
    }
    insta::assert_snapshot!(guard("d", &clients[3]).session_start("startup"), @r"
    notice [session-load-guard] 4 sessions are open, and your limit is 3:
      a in ~/project: open 1h, idle 5m
      billing in ~/project: open 1h, idle 50m
      c in ~/project: open 30m, idle 5m
      d in ~/project: this session
    Consider handing off and closing: billing.
    ");

    sandbox.write(SETTINGS, "[session-load-guard]\nmax_sessions = 9\nmax_hours = 1.2");
    guard("d", &clients[3])
        .session_start("startup")
        .assert_says("1 session open for more than 1.2h")
        .assert_says("closing: a.");
    sandbox.hook("goal-pin").session("b").client(&clients[1]).ran("echo goal: send invoices");
    sandbox.tenter(&["sessions"]).assert_says("billing").assert_says("send invoices");
    assert_eq!(listed(&sandbox).len(), 5, "every client is still running");
}

fn listed(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.tenter(&["sessions", "--json"]).json().as_array().unwrap().clone()
}

fn pane_of(sandbox: &Sandbox, id: &str) -> Value {
    listed(sandbox).into_iter().find(|it| it["id"] == id).unwrap()["tmux"].clone()
}

#[test]
fn a_session_is_mapped_to_its_own_pane_on_its_own_server() {
    let (sandbox, clients) = (Sandbox::new(), [(); 3].map(|()| ClientProcess::start()));
    let Some((tmux, other)) =
        Tmux::start(&sandbox, "a,sock", "cat").zip(Tmux::start(&sandbox, "b", "cat"))
    else {
        return;
    };
    tmux.run("new-window cat");
    sandbox.hook("tmux-map").session_start("startup").assert_silent();
    tmux.inside("%0", sandbox.hook("tmux-map"))
        .session("script")
        .client(&clients[0])
        .headless()
        .session_start("startup")
        .assert_silent();
    assert!(listed(&sandbox).is_empty());
    assert_eq!(
        sandbox.tenter(&["sessions", "focus", "a"]).assert_says("no session is live").code,
        1
    );

    tmux.inside("%0", sandbox.hook("tmux-map"))
        .session("old")
        .client(&clients[0])
        .session_start("startup")
        .assert_silent();
    other
        .inside("%0", sandbox.hook("tmux-map"))
        .session("far")
        .client(&clients[1])
        .session_start("startup")
        .assert_silent();
    tmux.inside("%0", sandbox.hook("tmux-map"))
        .session("new")
        .client(&clients[2])
        .session_start("resume")
        .assert_silent();
    let expected = json!({"socket": tmux.socket, "pane": "%0", "window": "0", "session": "one"});
    assert_eq!(
        [pane_of(&sandbox, "new"), pane_of(&sandbox, "old")],
        [expected.clone(), Value::Null]
    );
    assert_eq!(pane_of(&sandbox, "far")["socket"], json!(other.socket));

    assert_eq!(tmux.run("display -p -t %0 #{window_active}"), "0");
    sandbox.tenter(&["sessions", "focus", "new"]).assert_says("attach -t %0");
    assert_eq!(
        (&*tmux.run("display -p -t %0 #{window_active}"), &*tmux.run("capture-pane -p -t %0")),
        ("1", "")
    );

    other.run("new-window cat ; kill-pane -t %0");
    assert_eq!([pane_of(&sandbox, "new"), pane_of(&sandbox, "far")], [expected, Value::Null]);
    assert_eq!(sandbox.tenter(&["sessions", "focus", "far"]).assert_says("no tmux pane").code, 1);
    drop(tmux);
    tenter_testkit::wait_until(|| pane_of(&sandbox, "new").is_null());
}

#[test]
fn the_pane_is_stored_although_tmux_does_not_answer() {
    let sandbox = Sandbox::new().file("~/bin/tmux", "#!/bin/sh\nexec /bin/sleep 600");
    let (client, path) = (ClientProcess::start(), sandbox.path("~/bin"));
    let hook = sandbox.hook("tmux-map").client(&client).env("PATH", &path).env("TMUX_PANE", "%7");
    hook.env("TMUX", format!("{}/sock,1,0", sandbox.home.display()))
        .session_start("startup")
        .assert_silent();
    let listing =
        sandbox.program(binary("tenter")).env("PATH", path).args(["sessions", "--json"]).run();
    assert_eq!(listing.json()[0]["tmux"]["pane"], "%7");
}

#[test]
fn tmux_takes_the_name_once_for_each_change() {
    let (sandbox, client) = (Sandbox::new(), ClientProcess::start());
    let Some(tmux) = Tmux::start(&sandbox, "sock", "cat") else { return };
    tmux.run("new-session -d -s api cat");
    let named = |id, name: &str| {
        sandbox.transcript_of(id).title(name);
        tmux.inside("%0", sandbox.hook("tmux-name-sync"))
            .session(id)
            .client(&client)
            .prompt("go")
            .assert_silent();
        tmux.run("display -p -t %0 #{session_name}")
    };
    assert_eq!([named("a", ""), named("a", "api"), named("a", "api")], ["one", "api-2", "api-2"]);
    tmux.run("rename-session -t api-2 mine");
    assert_eq!([named("a", "api"), named("cleared", "api")], ["mine", "mine"]);
    assert_eq!(named("cleared", "-t a.b:#(c); é"), "-t-a-b---c---é");
    assert_eq!(named("cleared", &"x".repeat(50)), "x".repeat(40));
    assert_eq!(tmux.run("display -p -t %1 #{session_name}"), "api");

    let neighbour = ClientProcess::start();
    tmux.run(&format!("new-window -t {} cat", "x".repeat(40)));
    tmux.inside("%2", sandbox.hook("tmux-name-sync"))
        .session("unnamed")
        .client(&neighbour)
        .prompt("go")
        .assert_silent();
    assert_eq!(named("cleared", "shared"), "x".repeat(40));
    sandbox.write(SETTINGS, "[tmux-name-sync]\ntarget = 'window'");
    named("cleared", "shared");
    assert_eq!(tmux.run("display -p -t %0 #{window_name}"), "shared");
    assert_ne!(tmux.run("display -p -t %2 #{window_name}"), "shared");
}

#[test]
fn a_name_is_applied_later_if_tmux_did_not_answer() {
    let sandbox = Sandbox::new().file("~/bin/tmux", "#!/bin/sh\nexit 1");
    let Some(tmux) = Tmux::start(&sandbox, "sock", "cat") else { return };
    let hook = tmux.inside("%0", sandbox.hook("tmux-name-sync"));
    sandbox.transcript().title("api");
    hook.clone().headless().prompt("go").assert_silent();
    hook.clone().env("PATH", sandbox.path("~/bin")).prompt("go").assert_silent();
    assert_eq!(tmux.run("display -p #S"), "one");
    hook.prompt("go").assert_silent();
    assert_eq!(tmux.run("display -p #S"), "api");
}

#[test]
fn eight_sessions_are_listed_at_most() {
    let (sandbox, clients) = (Sandbox::new(), [(); 10].map(|()| ClientProcess::start()));
    let start = |n: usize| {
        let guard = sandbox.hook("session-load-guard").session(&format!("s{n}"));
        guard.client(&clients[n]).session_start("startup").to_string()
    };
    let said = (0..10).map(start).collect::<Vec<_>>().pop().unwrap();
    assert_eq!(said.matches(" in ~/project").count(), 8);
    assert!(said.contains("10 sessions are open") && said.contains("and 2 more"), "{said}");
}
