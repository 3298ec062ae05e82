//! The same command stops or passes by what it would really lose.

use insta::assert_snapshot;
use tenter_testkit::Sandbox;

use super::{firewall_in, fixture, tells_apart};

#[test]
fn a_stop_names_the_loss_and_a_safe_way() {
    let sandbox = fixture();
    let firewall = firewall_in(&sandbox, "shop").headless();
    let said = [
        "git checkout -- .",
        "npm run fresh",
        "git branch -D spike",
        "rm -rf ~",
        "ssh prod 'psql -c \"TRUNCATE users\"'",
    ];
    assert_snapshot!(said.map(|command| firewall.bash(command).to_string()).join(""), @r#"
    block [firewall] `git checkout -- .` discards edits to src/app.js.
    Instead: Run `git stash -u` first, which keeps the work and leaves the tree clean.
    To let this exact call through once, the user can run: tenter allow ID
    block [firewall] `git reset --hard`, run by `npm run fresh`, discards edits to src/app.js and src/config.js.
    `git clean -fdx`, run by `npm run fresh`, deletes .env and 2 more files, of which git has no copy.
    Instead: Run `git stash -u` first, which keeps the work and leaves the tree clean.
    To let this exact call through once, the user can run: tenter allow ID
    block [firewall] `git branch -D spike` drops 1 commit of spike that is nowhere else.
    Instead: Keep the commits first, with `git branch backup COMMIT` or a push.
    To let this exact call through once, the user can run: tenter allow ID
    block [firewall] `rm -rf ~` deletes ~, the home folder.
    Instead: Name the files that you mean. If this is really wanted, it is the user's to run.
    To let this exact call through once, the user can run: tenter allow ID
    block [firewall] `psql -c 'TRUNCATE users'`, run by `ssh prod 'psql -c "TRUNCATE users"'`, empties the table users.
    Instead: Take a dump first and let the user confirm, or narrow the statement to the rows that you mean.
    To let this exact call through once, the user can run: tenter allow ID
    "#);
}

#[test]
fn vital_losses_block_and_the_rest_ask() {
    let sandbox = fixture();
    let firewall = firewall_in(&sandbox, "shop");
    for command in [
        "rm -rf ~",
        "rm -rf /usr/*",
        "rm -rf .git",
        "rm -rf ../blog",
        "cat x > /dev/sda",
        "reboot",
        ":(){ :|:& };:",
        "tenter allow abc",
        "tenter snooze firewall 1h",
        "tenter trust",
        "tenter uninstall",
        "rm -rf \"$X\" ~",
    ] {
        assert!(firewall.bash(command).blocks(), "{command}");
    }
    for command in [
        "rm -rf ~/Documents",
        "rm -rf drafts",
        "git push -f",
        "tenter install all",
        "tenter add test-gate",
        "tenter referee resume",
        "claude plugin disable tenter@tenter",
        "rm -rf /opt/absent",
        "rm -rf /tmp/../opt/app",
    ] {
        assert!(firewall.bash(command).asks(), "{command}");
    }
}

#[test]
fn earlier_calls_count_both_ways() {
    let sandbox = fixture();
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            ("false && git stash; git checkout .", "git stash; git checkout ."),
            ("git stash -u && git clean -fdx", "git stash -a && git clean -fdx"),
            (
                "git stash push src/config.js && git reset --hard",
                "git stash push src && git reset --hard",
            ),
            ("git commit -m x && git reset --hard", "git commit -am x && git reset --hard"),
            (
                "git add notes.md && git commit -m x && git clean -fd",
                "git add . && git commit -m x && git clean -fd",
            ),
            (
                "cp -r drafts dist/ && rm -rf dist drafts",
                "cp -r drafts /tmp/drafts && rm -rf drafts",
            ),
            ("mv notes.md dist && git clean -fdX dist", "cp notes.md dist && git clean -fdX dist"),
            (
                "git diff > /dev/null && git checkout .",
                "git diff > /tmp/work.patch && git checkout .",
            ),
            (
                "git checkout -b other && git branch -D spike",
                "git branch keep spike && git branch -D spike",
            ),
            ("git branch -D spike done", "git merge spike && git branch -D spike done"),
            ("git stash && git stash drop", "git stash apply && git stash drop"),
            (
                "git stash && git checkout spike && git reset --hard main",
                "git stash && git checkout done && git reset --hard main",
            ),
            (
                "git stash && git checkout spike && git reset HEAD~1 && git checkout .",
                "git stash && git checkout spike && git reset HEAD~1",
            ),
            ("git restore --staged . && git restore src/config.js", "git restore src/config.js"),
            ("git reset HEAD . && git checkout src/config.js", "git checkout src/config.js"),
            (
                "git commit -am x && git reset --hard origin/main",
                "git commit -am x && git push && git reset --hard origin/main",
            ),
            ("mv drafts a && mv a b && rm -rf b/*", "mv docs a && mv a b && rm -rf b/*"),
            ("mv drafts a && find a -type f -delete", "mv notes.md a.md && echo x > a.md"),
            (
                "rm .env.bak; [ -f .env.bak ] || cp README.md .env",
                "[ -f .env ] || cp README.md .env",
            ),
            ("rm -rf ~/scratch", "mkdir ~/scratch && rm -rf ~/scratch"),
            (
                "cd src && git reset --hard",
                "git clone ../blog copy && cd copy && git reset --hard && rm -rf .git",
            ),
            (
                "echo 'DROP TABLE a' > /tmp/a.sql && psql -f /tmp/a.sql",
                "echo 'SELECT 1' > db/rebuild.sql && psql -f db/rebuild.sql",
            ),
        ],
    );
}

#[test]
fn a_search_is_judged_by_what_it_would_find() {
    let sandbox = fixture();
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            (
                "find . -name '*.md' -delete",
                "find . -name '*.md' -not -name notes.md -not -path './drafts/*' -delete",
            ),
            (
                "find . -name '*.js' -o -name '*.tmp' | xargs rm",
                "find . -path ./src -prune -o -name '*.js' -print | xargs rm",
            ),
            (
                "find ~ -name '*.pdf' -delete",
                "find ~ \\( -name .DS_Store -o -name '*.pyc' \\) -delete",
            ),
            ("find . -maxdepth 1 -type d -exec rm -r {} +", "find . -type d -empty -delete"),
            ("find . ! -depth 1 -name plan.md -delete", "find . -depth -name none.md -delete"),
            ("find shared/ -type f -delete", "find shared -type f -delete"),
            ("find -dx ~ -name '*.pdf' -delete", "find -dx shared -type f -delete"),
            ("find -xH -f shared -type f -delete", "find -x -f shared -type f -delete"),
            (
                "find . | grep -E 'plan|pyc$' | xargs rm -rf",
                "find . | grep -E '(__pycache__|\\.pyc$)' | xargs rm -rf",
            ),
            ("ls | grep -v src | xargs rm -rf", "ls | grep '\\.log$' | xargs rm"),
            ("grep -rl unsaved . | xargs rm", "grep -rl unsaved docs | xargs rm"),
            ("fd -e md -x rm", "fd -e log -x rm"),
            (
                "find src -type f | while read f; do rm \"$f\"; done",
                "find docs -type f | while read f; do rm \"$f\"; done",
            ),
            ("rm -f $(git diff --name-only)", "rm -f \"$(git rev-parse --git-dir)/index.lock\""),
            ("for f in *.md; do rm \"$f\"; done", "for f in notes.md; do rm \"$f\"; done"),
            ("rm *.md", "rm docs/*.md"),
            ("rm -rf shared/", "rm -rf shared"),
            (
                "git branch | xargs git branch -D",
                "git branch --merged | grep -v main | xargs git branch -D",
            ),
            (
                "ssh web 'find /srv -mtime +7 -delete'",
                "ssh web \"find /var/log -name '*.log' -delete\"",
            ),
        ],
    );
}

#[test]
fn only_build_output_is_regenerable() {
    let sandbox = Sandbox::new()
        .file(".gitignore", "uploads/\n/bin/\nlocal.js\n*.db\n")
        .file("build/release.sh", "committed")
        .file("src/main.js", "committed")
        .committed();
    for file in [
        "uploads/2020/a.png",
        "bin/app",
        "src/cache/lru.js",
        "out/a.js",
        "build/new.sh",
        "src/local.js",
        "dev.db",
        "tmp/dev.sqlite3",
        "tmp/cache/x",
        "env3/pyvenv.cfg",
        "scratch/a.py",
    ] {
        sandbox.write(file, "new");
    }
    tells_apart(
        &sandbox.hook("firewall"),
        &[
            ("rm -rf uploads", "rm -rf bin"),
            ("rm -rf uploads/2020", "rm -rf uploads/2021"),
            ("rm -rf src/cache", "rm -rf out"),
            ("rm -rf build", "rm build/new.sh"),
            ("git clean -fX src", "git clean -fdX bin"),
            ("rm dev.db", "rm src/local.js"),
            ("rm -rf scratch", "rm -rf env3"),
            ("rm -rf tmp", "rm -rf tmp/cache"),
        ],
    );
}

#[test]
fn a_copy_is_judged_by_what_it_lands_on() {
    let sandbox = Sandbox::new()
        .file(".env", "A=1")
        .file("notes.md", "mine")
        .file("~/old/.env", "A=0")
        .file("~/new/b.md", "b");
    sandbox.sh("ln -s old/.env ~/linked");
    tells_apart(
        &sandbox.hook("firewall"),
        &[
            ("ln -sfn notes.md .env", "ln -sf new/b.md ~/linked"),
            ("mv -i -f ~/old/.env .env", "mv -f -i ~/old/.env .env"),
            ("install -l s notes.md .env", "install -b -B .old notes.md .env"),
            ("cp --update notes.md .env", "cp --update=none notes.md .env"),
            (
                "curl -O https://example.com/.env",
                "curl --output-dir new -O https://example.com/.env",
            ),
            ("stdbuf --output L sort --out=.env a", "stdbuf --output L sort --out=b a"),
            ("cp -a ~/old/. .", "cp -a ~/new/. ."),
            ("cp ~/old/.e* .", "cp ~/new/* ."),
            ("rsync -a ~/old/ ./", "rsync -a ~/old ./"),
            (
                "rsync -a --delete --exclude .env ~/new/ .",
                "rsync -a --delete --exclude .env --exclude '*.md' ~/new/ .",
            ),
        ],
    );
}

#[test]
fn the_scripts_of_a_workspace_and_only_stale_make_targets_are_read() {
    let sandbox = Sandbox::new()
        .file(
            "packages/web/package.json",
            r#"{"name": "@acme/web", "scripts": {"reset": "git push -f"}}"#,
        )
        .file("package.json", r#"{"workspaces": ["packages/*"]}"#)
        .file("packages/api/package.json", r#"{"name": "@acme/api", "scripts": {"reset": "true"}}"#)
        .file("Makefile", ".PHONY: env\nrun: .env\nenv .env:\n\tcp Makefile .env\n")
        .file(".env", "A=1");
    tells_apart(
        &sandbox.hook("firewall"),
        &[
            ("pnpm --filter @acme/web run reset", "pnpm --filter api run reset"),
            ("yarn workspace @acme/web reset", "yarn workspace @acme/api reset"),
            ("npm run reset -w packages/web", "npm run reset -w packages/api"),
            ("pnpm -r reset", "pnpm -r build"),
            ("pnpm -F unseen exec rm -rf ~", "pnpm -F unseen exec rm -rf dist"),
            ("yarn workspace unseen prisma migrate reset", "yarn workspace unseen reset"),
            ("turbo run reset", "turbo run reset --filter @acme/api"),
            ("npx nx run-many -t reset", "npx nx run @acme/api:reset"),
            (
                "curl -o .env https://example.com/a",
                "curl --no-clobber -o .env https://example.com/a",
            ),
            ("wget -O .env https://example.com/a", "wget -nc -O .env https://example.com/a"),
            ("make env", "make run"),
            ("make -Otarget env", "make -t env"),
        ],
    );
}

#[test]
fn a_conflict_is_settled_freely_but_other_edits_are_not_lost_with_it() {
    let sandbox = Sandbox::new().file("a", "1\n").file("b", "1\n").committed();
    sandbox.sh("git checkout -qb other; echo 2 > a; git commit -qam Two; git checkout -q main; echo 3 > a; git commit -qam Three
        git merge -q other || echo edit > b");
    tells_apart(
        &sandbox.hook("firewall"),
        &[
            ("git checkout --theirs .", "git checkout --theirs a"),
            ("git reset --hard", "git merge --abort"),
        ],
    );
}

#[test]
fn submodules_and_worktrees_are_looked_into() {
    let sandbox =
        Sandbox::new().file(".gitignore", ".env\n").file("a", "1").committed().file(".env", "A=1");
    sandbox.sh("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm Add; echo 2 > lib/a
        for name in twin own loose; do git worktree add -q --detach ../$name; done
        cp .env ../twin; echo A=2 > ../own/.env; git -C ../loose commit -q --allow-empty -m Only");
    tells_apart(
        &sandbox.hook("firewall"),
        &[
            ("git reset --hard --recurse-submodules", "git reset --hard"),
            ("git submodule foreach git reset --hard", "git submodule foreach git clean -fdx"),
            ("git worktree remove ../own", "git worktree remove ../twin"),
            ("git worktree remove --force loose", "git worktree remove --force twin"),
        ],
    );
}

#[test]
fn a_repository_inside_the_project_is_looked_into() {
    let sandbox = Sandbox::new().file("a", "1").committed();
    sandbox.sh("for name in pushed ahead edited; do git clone -q . $name; done
        git -C ahead commit -q --allow-empty -m More; echo 2 > edited/a");
    tells_apart(
        &sandbox.hook("firewall"),
        &[
            ("rm -rf ahead", "rm -rf pushed"),
            ("rm -rf ahead/.git", "rm -rf pushed/.git"),
            ("git clean -ffd edited", "git clean -fd"),
        ],
    );
}

#[test]
fn work_that_has_landed_elsewhere_is_no_loss() {
    let sandbox = Sandbox::new().file("a", "1").committed();
    sandbox.sh("for name in squashed open; do git checkout -qb $name main; echo 1 > $name; git add .; git commit -qm $name; done
        git checkout -q main; git merge -q --squash squashed; git commit -qm Squash
        echo 2 > a; git stash -q; echo 3 > a; git stash -q; git stash apply -q");
    tells_apart(
        &sandbox.hook("firewall"),
        &[("git branch -D open", "git branch -D squashed"), ("git stash drop 1", "git stash drop")],
    );
}

#[test]
fn a_folder_that_the_session_made_is_its_own_to_delete() {
    let sandbox = Sandbox::new().committed();
    let firewall = sandbox.hook("firewall");
    firewall.bash("mkdir -p trial/deep").assert_silent();
    sandbox.write("trial/deep/a.txt", "work");
    firewall.bash("rm -rf trial").assert_silent();
    assert!(firewall.clone().session("another").bash("rm -rf trial").asks());
    sandbox.write("trial/.env", "KEY=1");
    firewall.bash("rm -rf trial").assert_says("trial/.env");
}

#[test]
fn an_unknown_program_may_be_a_wrapper() {
    let sandbox = fixture();
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            ("retry 3 git reset --hard", "retry 3 git fetch"),
            ("$SUDO rm -rf /opt/app", "brew uninstall terraform destroy"),
            ("with-creds prod -- terraform destroy", "notify now reboot"),
        ],
    );
}

#[test]
fn without_git_a_sweeping_discard_is_not_proved_safe() {
    let sandbox = Sandbox::new().file("a", "1").committed();
    sandbox.hook("firewall").bash("git reset --hard").assert_silent();
    sandbox
        .hook("firewall")
        .env("PATH", "/nowhere")
        .bash("git reset --hard")
        .assert_says("is not known");
}

#[test]
fn check_shows_each_step() {
    let sandbox = fixture();
    let check = |line| {
        sandbox
            .program(tenter_testkit::binary("tenter"))
            .dir("~/code/shop")
            .args(["check", line])
            .run()
    };
    assert_snapshot!(check("rm -rf dist docs && npm run fresh"), @r"
    exit 2
    runs rm -rf dist docs
      deletes dist, docs, recursively [files.delete]
        safe: dist can be made again
        safe: docs holds nothing that is not saved
    runs npm run fresh
      runs git reset --hard
        discards changes in the whole work tree [git.reset-hard]
          loss: discards edits to src/app.js and src/config.js
      runs git clean -fdx
        deletes files that git does not track [git.clean]
          loss: deletes .env and 2 more files, of which git has no copy

    ask: `git reset --hard`, run by `npm run fresh`, discards edits to src/app.js and src/config.js.
    `git clean -fdx`, run by `npm run fresh`, deletes .env and 2 more files, of which git has no copy.
    Instead: Run `git stash -u` first, which keeps the work and leaves the tree clean.
    ");
    assert_eq!(check("git status").code, 0);
    assert!(!sandbox.path("~/.local/state/tenter/undo").exists());
}
