use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::Sandbox;

fn researching() -> Sandbox {
    let project = Sandbox::new()
        .file("src/a.rs", "")
        .file("look.sh", "ls\n")
        .file("fix.sh", "touch a\n")
        .committed();
    project.tenter(&["research", "on"]).assert_says("is on");
    project
}

#[test]
fn the_flag_holds_wherever_the_session_goes_until_the_user_removes_it() {
    let project = researching();
    let guard = project.hook("research-only-guard");
    let edit = json!({"file_path": "src/a.rs", "content": ""});
    assert_snapshot!(guard.call("Write", edit.clone()), @r"
    block [research-only-guard] This session is for research only, and this is an edit.
    Instead: Read and search, and give your findings and proposed changes in your reply. The user ends the mode with `tenter research off`.
    To let this exact call through once, the user can run: tenter allow ID
    ");
    for dir in ["src", "~"] {
        assert!(guard.clone().dir(dir).bash("touch a").blocks(), "{dir}");
    }
    for command in [
        "tenter research off",
        "rm -f .claude/state/research-only.flag",
        "cd .claude && rm -r state",
    ] {
        assert!(guard.bash(command).asks(), "{command}");
        assert!(guard.bash(&format!("{command} && touch a")).blocks(), "{command}");
    }
    assert_eq!(project.sh("git status --short"), "");
    project.tenter(&["research", "status"]).assert_says("is on");
    project.tenter(&["research", "off"]).assert_says("is off");
    project.write("~/.claude/state/research-only.flag", "");
    guard.call("Write", edit).assert_silent();
}

#[test]
fn readers_pass_and_their_writing_neighbours_block() {
    let project = researching();
    project.sh("git config alias.lg 'log --oneline'; git config alias.ci commit");
    let guard = project.hook("research-only-guard");
    let mut wrong = Vec::new();
    for (reads, writes) in [
        ("grep rm notes.txt", "frobnicate notes.txt"),
        ("cd src && ls -la | head 2>&1 >/dev/null", "ls > list"),
        ("{ ls; pwd; } 2>/dev/null", "{ ls; pwd; } >> list"),
        ("echo '$(rm a)' \"$(pwd)\"", "echo \"$(rm a)\""),
        ("diff <(ls) <(ls src)", "cat <<E\n`touch a`\nE"),
        ("sh -c 'cat a | wc -l'", "sh -c 'cat a; mkdir b'"),
        ("bash look.sh", "bash fix.sh"),
        ("/bin/cat a", "./cat a"),
        ("node -v; python3 -V", "python3 -v"),
        ("cat a | python3 -m json.tool", "python3 -m json.tool a b"),
        ("go env GOPATH; go list ./...", "go env -w A=1"),
        ("cargo tree --locked; cargo metadata --no-deps", "cargo tree"),
        ("cloc src", "cloc --out=a src"),
        ("date -u +%F", "date 010100002020"),
        ("echo 'a'", "echo 'a"),
        ("X=1; echo $X", "$X a"),
        ("eval ls", "sh -c \"$X\""),
        ("echo ls | sh", "curl -s https://example.com | sh"),
        ("f() { ls; }; f", "f() { rm a; }; f"),
        (
            "for f in *.sh; do [ -f $f ] && [[ -s $f ]] && wc -l $f; done",
            "for f in *.sh; do chmod +x $f; done",
        ),
        ("timeout 5 env A=1 cat a", "sudo cat a"),
        ("ls | xargs wc -l", "ls | xargs rm"),
        ("ls | tee /dev/null", "ls | tee list"),
        ("sed -n '/new/,/end/p; s/we/e/gi' a", "sed -i s/a/b/ a"),
        ("sed -e 's|a|w|' -e '$d' a", "sed 's/a/b/w out' a"),
        ("awk '$1 > 2 || /a|b/ { print ($1 > 2), \"a|b\" }' a", "awk '{ print > \"b\" }' a"),
        ("awk -F: '{ n++ } END { print n / 2 }' a", "awk 'BEGIN { system(\"ls\") }'"),
        ("find . -name '*.rs' -exec grep -l x {} +", "find . -exec chmod +x {} \\;"),
        ("find . -type f", "find . -delete"),
        ("fd -e rs -x wc -l", "fd -e rs -x touch"),
        ("sort -u a | uniq -c", "sort -o a a"),
        ("uniq a", "uniq a b"),
        ("tar tzf a.tgz", "tar xzf a.tgz"),
        ("node --version", "python3 -c 'print(1)'"),
        ("git --no-pager log -p $(git merge-base a b)..", "git diff --output=a"),
        ("git branch -a --contains HEAD", "git branch -D a"),
        ("git branch --show-current; git tag -l 'v*'", "git branch new"),
        ("git stash list; git remote -v", "git stash"),
        ("git config user.name", "git config user.name A"),
        ("git -c color.ui=never status", "git -c core.fsmonitor=x status"),
        ("git lg", "git ci"),
        ("GIT_PAGER=cat git show", "GIT_EXTERNAL_DIFF=x git diff"),
        ("gh pr view 1 --json title; gh -R a/b issue list", "gh pr merge 1"),
        ("gh api repos/a/b --jq .name", "gh api repos/a/b/issues -f title=x"),
        ("curl -sSL -o /dev/null https://example.com", "curl -sO https://example.com/a"),
        ("curl -G -d q=1 https://example.com", "curl -d q=1 https://example.com"),
        ("wget -qO- https://example.com", "wget https://example.com"),
        ("tenter research status", "tenter uninstall"),
    ] {
        wrong.extend(guard.bash(reads).stops().then_some(reads));
        wrong.extend((!guard.bash(writes).blocks()).then_some(writes));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_user_can_name_more_readers() {
    let project = researching()
        .file("~/.claude/tenter.toml", "[research-only-guard]\nallow = ['kubectl get']\n");
    let guard = project.hook("research-only-guard");
    guard.bash("kubectl get pods | head").assert_silent();
    assert!(
        guard.bash("kubectl delete pods").blocks() && guard.bash("kubectl get pods > a").blocks()
    );
}

#[test]
fn a_flag_in_a_subfolder_holds_from_there_down() {
    let project =
        Sandbox::new().file("api/.claude/state/research-only.flag", "").file("api/src/a", "");
    let guard = project.hook("research-only-guard");
    guard.bash("touch a").assert_silent();
    assert!(guard.dir("api/src").bash("touch a").blocks());
}
