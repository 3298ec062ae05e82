use tempfile::TempDir;

use super::*;
use crate::dirs::Dirs;
use crate::shell::Line;

/// A repository with one commit, after a script has run in it.
fn repo(init: &str, script: &str) -> (TempDir, Repo) {
    let dir = TempDir::new().unwrap();
    let script = format!(
        "git init -q -b main {init}; git config user.name t; git config user.email t@example.com
         mkdir src; echo a > src/a; echo out > .gitignore; git add .; git commit -qm one; {script}"
    );
    let mut sh = Command::new("sh");
    sh.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", dir.path());
    assert!(sh.args(["-ec", &script]).current_dir(&dir).status().unwrap().success());
    let repo = Repo::discover(&dir.path().join("not/yet/made")).unwrap();
    (dir, repo)
}

fn short(entries: &[Entry]) -> Vec<String> {
    entries.iter().map(|it| format!("{}{} {}", it.index, it.tree, it.path.display())).collect()
}

#[test]
fn a_status_lists_as_much_as_is_asked() {
    let (_dir, repo) = repo("", "echo b >> src/a; mkdir new out; touch 'new/x y' out/z");
    assert_eq!(short(&repo.status(Listing::Tracked).unwrap()), [" M src/a"]);
    assert_eq!(short(&repo.status(Listing::Untracked).unwrap()), [" M src/a", "?? new"]);
    let everything = repo.status_of(&["new", "out"], Listing::Ignored).unwrap();
    assert_eq!(short(&everything), ["?? new/x y", "!! out"]);
    assert!(repo.is_ignored("out/later".as_ref()) && !repo.is_ignored("src/a".as_ref()));
    assert!(repo.is_left_out(&repo.root.join("out/later")) && !repo.is_left_out("src/a".as_ref()));
}

#[test]
fn reading_runs_none_of_the_repositorys_code() {
    let (dir, repo) = repo(
        "",
        "echo '* filter=a=b' > .gitattributes; git config 'filter.a=b.clean' 'touch ran; cat'
         git config 'filter.a=b.required' true; git config core.fsmonitor 'touch ran; false'
         echo b > src/a",
    );
    assert_eq!(short(&repo.status(Listing::Tracked).unwrap()), [" M src/a"]);
    assert!(!dir.path().join("ran").exists());
}

#[test]
fn refs_read_in_a_format_that_libgit2_does_not_know() {
    for format in ["", "--object-format=sha256"] {
        let (_dir, repo) = repo(format, "git checkout -qb topic");
        assert_eq!(
            (repo.branch().unwrap(), repo.base_branch().unwrap()),
            ("topic".into(), "main".into())
        );
        assert!(repo.commit("HEAD") == repo.commit("main") && repo.commit("nope").is_none());
        assert!(repo.is_in_head("src".as_ref()) && !repo.is_in_head("nope".as_ref()));
    }
}

#[test]
fn a_tip_is_the_same_whether_its_ref_is_loose_packed_or_symbolic() {
    let commit = "git checkout -qb topic; git commit -q --allow-empty -m two";
    for then in [
        "",
        "git pack-refs --all",
        "git branch -m other; git symbolic-ref refs/heads/topic refs/heads/other",
    ] {
        let (_dir, repo) = repo("", &format!("{commit}; {then}"));
        assert_eq!(repo.tip("topic").unwrap(), repo.git(["rev-parse", "HEAD"]).unwrap(), "{then}");
        assert_eq!(repo.tip("missing"), None);
    }
}

#[test]
fn a_linked_worktree_shares_its_common_folder() {
    let (dir, main) = repo("", "git worktree add -q linked");
    let linked = Repo::discover(&dir.path().join("linked/src")).unwrap();
    assert!(linked.is_linked_worktree() && !main.is_linked_worktree());
    assert_eq!((&linked.common_dir, linked.branch().unwrap()), (&main.common_dir, "linked".into()));
}

#[test]
fn a_push_names_its_destinations() {
    let (dir, repo) = repo("", "git checkout -qb topic; git config branch.topic.remote fork");
    let read = |command: &str| {
        let line = Line::read(command, &Dirs::new(Some(dir.path())));
        let push = line.git_calls().next().unwrap().1.push(Some(&repo)).unwrap();
        let show = |it: &PushedRef| {
            let plus = if it.is_forced { "+" } else { "" };
            format!(" {plus}{}:{}", it.source.as_deref().unwrap_or_default(), it.destination)
        };
        push.remote + &push.refs.iter().map(show).collect::<String>()
    };
    assert_eq!(read("git push"), "fork HEAD:topic");
    assert_eq!(read("git push -u -o ci.skip origin HEAD"), "origin HEAD:topic");
    assert_eq!(read("git push origin +a:refs/heads/b :c"), "origin +a:b :c");
    assert_eq!(read("git push --delete origin tag v1"), "origin :refs/tags/v1");
    assert_eq!(read("git push --all"), "fork");
}
