use tenter_testkit::{Sandbox, binary};

#[test]
fn a_folder_that_is_copied_onto_itself_is_not_walked() {
    Sandbox::new().hook("firewall").bash("cp a / /..").assert_silent();
}

#[test]
fn what_is_too_large_gets_a_clear_answer_in_little_memory() {
    let sandbox = Sandbox::new();
    let capped = sandbox
        .program("sh")
        .args(["-c", "ulimit -v 262144 2>/dev/null; exec \"$0\""])
        .args([binary("firewall")]);
    capped.stdin("not json").assert_says("not JSON");
    for command in ["echo x ".repeat(300_000), "$(".repeat(10_000), "true;".repeat(200_000)] {
        capped.bash(&command).assert_says("too large to check");
    }
    capped.bash(&format!("cat > a.txt <<'E'\n{}E", "rm -rf /\n".repeat(100_000))).assert_silent();
}
