//! Losses that a plain `git status` does not show.

use tenter_testkit::Sandbox;

use super::{firewall_in, fixture, tells_apart};

#[test]
fn what_the_line_stages_or_unstages_is_followed() {
    let sandbox = fixture();
    tells_apart(
        &firewall_in(&sandbox, "shop"),
        &[
            ("git add -N . && git checkout .", "git add . && git checkout ."),
            (
                "git add -N notes.md && git restore notes.md",
                "git add -N notes.md && git restore docs",
            ),
            (
                "git add -N drafts && git reset -q && git clean -fd drafts",
                "git add -N drafts && git clean -fd drafts",
            ),
            (
                "git stash -u && git add -f .env && git reset --hard",
                "git stash -u && git add . && git reset --hard",
            ),
            (
                "git reset -- src/config.js docs && git restore src/config.js",
                "git reset -- docs tests && git restore src/config.js",
            ),
            (
                "git commit -uall -m x && git reset --hard",
                "git commit --cleanup strip -am x && git reset --hard",
            ),
        ],
    );
}

#[test]
fn pathspecs_and_options_are_read_as_git_reads_them() {
    let sandbox = fixture().file("~/code/shop/docs/.env", "A=2");
    let firewall = firewall_in(&sandbox, "shop");
    tells_apart(
        &firewall,
        &[
            ("git restore ':(icase)SRC/app.js'", "git restore ':(icase)DOCS'"),
            (
                "git -C docs restore ':(top,glob)**/app.js'",
                "git restore . ':(top,exclude)src/app.js'",
            ),
            ("git clean -fd 'draft?'", "git clean -fd 'doc?'"),
            ("git restore \"$FILE\"", "git restore --source HEAD docs"),
            ("git mv -f .env docs", "git mv -f README.md docs"),
            ("git clean -fd", "git clean -d"),
        ],
    );
    sandbox.sh("git config --global clean.requireForce false");
    assert!(firewall.bash("git clean -d").asks());
}

#[test]
fn an_edit_that_git_overlooks_is_lost_only_where_git_overwrites_it() {
    for layout in ["true", "git update-index --index-version 4", "git update-index --split-index"] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!(
            "git init -q; mkdir assumed skipped same; for it in *; do echo 1 > $it/a; done; echo 1 > b; git add .; git commit -qm One
            git checkout -qb other; echo 2 > skipped/a; git commit -qam Two; git checkout -q main
            git update-index --assume-unchanged assumed/a same/a; {layout}; echo edit > assumed/a"
        ));
        let firewall = sandbox.hook("firewall");
        firewall
            .bash("git reset --hard")
            .assert_says("assumed/a, which git has been told to overlook")
            .assert_says("A stash does not hold");
        sandbox.sh("touch new");
        tells_apart(&firewall, &[("git stash -u", "git stash")]);
        sandbox
            .sh("git update-index --skip-worktree skipped/a; echo edit > skipped/a; echo edit > b");
        tells_apart(
            &firewall,
            &[
                ("git checkout assumed", "git checkout same skipped"),
                ("git checkout other -- skipped", "git checkout main -- skipped"),
                ("git restore -s other skipped", "git restore skipped"),
                (
                    "git update-index --no-skip-worktree skipped/a && git restore skipped",
                    "git restore same",
                ),
                ("git stash", "git stash push b"),
                ("rm -rf skipped", "rm -rf same"),
                ("rm -rf assumed", "cp -r assumed /tmp/kept && rm -rf assumed"),
            ],
        );
    }
}

#[test]
fn other_line_endings_are_no_overlooked_edit() {
    let sandbox = Sandbox::new()
        .file(".gitattributes", "*.txt text eol=crlf\n")
        .file("cfg/a.txt", "1\n")
        .committed();
    sandbox.sh("rm cfg/a.txt; git checkout -q cfg; git update-index --assume-unchanged cfg/a.txt; touch -t 200101010000 cfg/a.txt");
    sandbox.hook("firewall").bash("git reset --hard").assert_silent();
    sandbox.write("cfg/a.txt", "2\r\n");
    assert!(sandbox.hook("firewall").bash("git reset --hard").asks());
}

#[test]
fn only_the_members_that_are_unpacked_and_differ_are_a_loss() {
    let sandbox =
        Sandbox::new().file("a", "1").committed().file("cfg/.env", "A=1").file("data/t.db", "rows");
    sandbox.sh("tar czf ~/all.tgz cfg data; python3 -m zipfile -c ~/all.zip cfg data");
    let firewall = sandbox.hook("firewall");
    firewall.bash("tar xzf ~/all.tgz; unzip -o ~/all.zip").assert_silent();
    sandbox.write("cfg/.env", "A=2");
    tells_apart(
        &firewall,
        &[
            ("tar xzf ~/all.tgz --exclude data", "tar xzf ~/all.tgz --exclude .env"),
            ("tar xzf ~/all.tgz --owner me cfg/", "tar xzf ~/all.tgz --to-command=cat"),
            ("cat ~/all.tgz | tar xz", "tar xzf ~/all.tgz --transform 's,^,old/,'"),
            ("tar xz < ~/all.tgz", "tar xz data < ~/all.tgz"),
            ("unzip -o ~/all -x a 'data/*'", "unzip -o ~/all.zip -x a 'cfg/*'"),
            ("unzip -oj ~/all.zip -d cfg", "unzip -oj ~/all.zip"),
        ],
    );
}

#[test]
fn the_archives_of_a_line_share_one_wait() {
    let sandbox = Sandbox::new()
        .file("a.tar", "1")
        .file("~/bin/tar", "#!/bin/sh\necho run >> ~/runs\nexec /bin/sleep 60\n");
    sandbox
        .hook("firewall")
        .env("PATH", sandbox.path("~/bin"))
        .bash(&"tar xf a.tar; ".repeat(12))
        .assert_silent();
    assert_eq!(sandbox.read("~/runs"), "run\n");
}

#[test]
fn an_archive_is_judged_by_what_it_lands_on() {
    let sandbox = fixture();
    sandbox.sh("cd ~/code/shop; tar czf ~/env.tgz .env README.md; tar cf ~/notes.tar notes.md; mkdir export; echo B=2 | tee -a .env notes.md");
    let firewall = firewall_in(&sandbox, "shop");
    tells_apart(
        &firewall,
        &[
            ("git archive HEAD | tar x", "git archive HEAD | tar x -C export"),
            ("git archive HEAD src | tar -xf -", "git archive HEAD docs | tar -xf -"),
            ("git archive main | gzip | tar xzf - src/app.js", "git archive main | tar x docs"),
            ("git archive HEAD:src | tar xC src", "git archive HEAD | tar tv"),
            (
                "git archive --prefix=v1/ HEAD | tar x --strip-components 1",
                "git archive --prefix=v1/ HEAD | tar x",
            ),
            ("git archive HEAD > /tmp/a.tar && tar xf /tmp/a.tar", "git archive HEAD | tar xk"),
            (
                "git archive -o /tmp/a.zip HEAD; unzip -oq /tmp/a.zip",
                "git archive -o /tmp/a.zip HEAD; unzip -o /tmp/a.zip -d out",
            ),
            ("tar xzf ~/env.tgz", "tar xf ~/notes.tar"),
            ("tar --extract --file ~/env.tgz .env", "tar xzf ~/absent.tgz"),
        ],
    );
    firewall_in(&sandbox, "blog").bash("git archive HEAD | tar x").assert_silent();
}

#[test]
fn the_state_is_read_once_without_a_lock_and_proves_nothing_after_its_deadline() {
    let sandbox = Sandbox::new().file("a", "1").committed();
    // A stale time would make a plain status write the index anew.
    let index = || sandbox.sh("ls -i .git/index; cksum .git/index");
    sandbox.sh("touch -t 200101010000 a");
    let before = index();
    sandbox.hook("firewall").bash("git reset --hard").assert_silent();
    assert_eq!(before, index());

    let stand_in = sandbox.hook("firewall").env("PATH", sandbox.path("~/bin"));
    sandbox.write("~/bin/git", "#!/bin/sh\necho run >> ~/runs\n");
    stand_in.bash("git stash; git reset --hard").assert_silent();
    assert_eq!(sandbox.read("~/runs"), "run\n");
    sandbox.write("~/bin/git", "#!/bin/sh\nexec /bin/sleep 60\n");
    assert!(stand_in.bash("git reset --hard").assert_says("is not known").asks());
}
