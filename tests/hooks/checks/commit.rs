use super::*;

const UNTIDY: &str = "x=1\n";
const TIDY: &str = "x = 1\n";

fn repository() -> Option<Sandbox> {
    let repo = python_project(&["ruff"])?.file(".gitignore", ".venv\n");
    Some(
        ["partly.py", "assumed.py", "later.py"]
            .into_iter()
            .fold(repo, |repo, it| repo.file(it, ""))
            .committed(),
    )
}

fn commit(repo: &Sandbox, line: &str) -> Answer {
    repo.checker("precommit-format").bash(line)
}

#[test]
fn staged_files_are_tidied_and_unstaged_work_stays_out() {
    let Some(repo) = repository() else { return };
    for file in ["my app/*.py", "my app/unstaged.py", "partly.py", "assumed.py", "later.py"] {
        repo.write(file, UNTIDY);
    }
    repo.write("run.sh", "#!/bin/sh\r\ntrue\r\n");
    repo.sh("git add ':(literal)my app/*.py' run.sh partly.py assumed.py && git update-index --assume-unchanged assumed.py
        echo 'secret=2' | tee -a partly.py assumed.py");

    insta::assert_snapshot!(commit(&repo, "git commit -m Save"), @"note [precommit-format] Tidied for this commit, so read them again before you edit them: my app/*.py, run.sh.");
    assert_eq!(
        repo.sh("git cat-file blob ':my app/*.py'; git show :run.sh"),
        "x = 1\n#!/bin/sh\ntrue\n"
    );
    assert!(
        repo.sh("git ls-files -s run.sh").starts_with("100755")
            && repo.sh("test -x run.sh").is_empty()
    );
    assert_eq!(
        repo.sh("git show :partly.py :assumed.py; cat later.py 'my app/unstaged.py'"),
        UNTIDY.repeat(4)
    );
    assert_eq!(repo.read("partly.py"), "x=1\nsecret=2\n");
    commit(&repo, "git commit -m Save").assert_silent();
}

#[test]
fn what_the_line_goes_on_to_add_changes_on_disk_only() {
    let Some(repo) = repository() else { return };
    for (line, file) in
        [("git commit -am Save", "later.py"), ("git add new.py && git commit -m Save", "new.py")]
    {
        repo.write(file, UNTIDY);
        commit(&repo, line).notes(file);
        assert_eq!((&*repo.read(file), &*repo.sh("git diff --cached --name-only")), (TIDY, ""));
    }
}

#[test]
fn what_is_not_ours_to_change_is_left_alone() {
    let Some(repo) = repository() else { return };
    repo.write(".gitattributes", "dos.txt eol=crlf\nraw.py -text\nvault.py filter=crypt\n");
    for file in [
        "dos.txt",
        "raw.py",
        "vault.py",
        "a.bat",
        "b.CMD",
        "fix.patch",
        "skip/a.py",
        "~/outside.py",
    ] {
        repo.write(file, "x=1\r\n");
    }
    repo.write("image.png", b"\0\r\n");
    repo.write("broken.py", "def f(:\n");
    repo.sh("ln -s ~/outside.py link.py && git add -A");
    repo.configure("[precommit-format]\nexclude = ['skip/']\nskip_markers = ['[wip]']");
    commit(&repo, "git commit -m Save").assert_silent();

    repo.write("a.py", UNTIDY);
    repo.sh("git add a.py");
    for line in
        ["git commit --dry-run", "git commit -m '[wip] Save'", "echo git commit", "git status"]
    {
        commit(&repo, line).assert_silent();
    }
    repo.sh("git rev-parse HEAD >.git/MERGE_HEAD");
    commit(&repo, "git commit -m Merge").assert_silent();
    repo.sh("rm .git/MERGE_HEAD");
    commit(&repo, "echo '[wip]'; git commit -m Save").notes("them: a.py.");
}

#[test]
fn a_failing_formatter_or_a_locked_index_leaves_the_file_as_it_was() {
    let Some(repo) = repository() else { return };
    repo.write("a.py", UNTIDY);
    repo.sh("git add a.py");
    repo.configure(
        "[checks.python]\nfix = ['sh', '-c', 'echo half >\"$0\"; echo crashed; exit 1', '{file}']",
    );
    commit(&repo, "git commit -m Save").only_notices("crashed");
    repo.configure("");
    repo.write(".git/index.lock", "");
    commit(&repo, "git commit -m Save").only_notices("could not be staged again");
    assert_eq!(repo.sh("cat a.py; git show :a.py"), UNTIDY.repeat(2));
}

#[test]
fn it_waits_for_the_hooks_that_are_reading_the_commit() {
    let repo = Sandbox::new().committed().file("a.txt", "a\r\n");
    let reader = commit_lock(&repo);
    reader.lock_shared().unwrap();
    std::thread::scope(|scope| {
        let hook = scope.spawn(|| commit(&repo, "git add . && git commit -m Save"));
        std::thread::sleep(std::time::Duration::from_millis(500));
        assert_eq!(repo.read("a.txt"), "a\r\n");
        reader.unlock().unwrap();
        hook.join().unwrap().notes("a.txt");
    });
}

#[test]
fn crlf_stays_where_the_project_asks_for_it() {
    let Some(repo) = repository() else { return };
    let config = "\u{feff}root = true\r\n[*.{ps1,py}]\r\nend_of_line = CRLF\r\n[unix/**]\r\nend_of_line = lf\r\n";
    let repo =
        repo.file(".editorconfig", config).file(".gitattributes", "old.txt -crlf\n").committed();
    let files = ["a.ps1", "deep/b.ps1", "old.txt", "unix/c.ps1", "d.txt", "e.py"];
    files.iter().for_each(|file| repo.write(file, "x=1\r\n"));
    commit(&repo, "git add -A && git commit -m Save").notes("them: d.txt, e.py, unix/c.ps1.");
    assert_eq!(repo.read("e.py"), "x = 1\r\n");

    for (setup, is_converted) in [
        ("git config core.autocrlf yes", false),
        ("git config core.eol crlf", false),
        ("mkdir .claude; echo 'precommit-format.line_endings = false' >.claude/tenter.toml", false),
        ("git config core.autocrlf input", true),
    ] {
        let repo = Sandbox::new().committed().file("a.txt", "a\r\n");
        repo.sh(setup);
        commit(&repo, "git add a.txt && git commit -m Save");
        assert_eq!(repo.read("a.txt") == "a\n", is_converted, "{setup}");
    }
}
