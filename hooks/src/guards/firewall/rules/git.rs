//! Git. Most of these only say what is touched; the repository's state decides.

use tenter::shell::{Arg, GitCall, effects, is_among, join};

use super::super::effect::{Clean, Effect, GitEffect};
use super::super::rule::{Tool, Use, ask, destroys_if, is_off, off};

const STASH_FIRST: &str =
    "Run `git stash -u` first, which keeps the work and leaves the tree clean.";
const FRESH_CLONE: &str =
    "Do this in a fresh clone, and keep the original until the result is checked.";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "git", valued: "", instead: STASH_FIRST, rules: &[
        ask("git.reset-hard", "reset", "discards uncommitted changes").with("--ha[rd] --keep").does(reset)
            .examples(&["git reset --hard", "git -C src reset -q --hard HEAD~2"], &["git reset --soft HEAD~1", "git reset HEAD src"]),
        ask("git.checkout", "checkout", "discards uncommitted changes").does(checkout)
            .examples(&["git checkout .", "git checkout -- src", "git checkout -f main"], &["git checkout main", "git checkout -b topic"]),
        ask("git.switch", "switch", "discards uncommitted changes").does(switch)
            .examples(&["git switch -f main", "git switch --discard-changes main"], &["git switch main", "git switch -c topic"]),
        ask("git.restore", "restore", "discards uncommitted changes").does(restore)
            .examples(&["git restore .", "git restore -SW src"], &["git restore --staged ."]),
        ask("git.clean", "clean", "deletes untracked files, of which git has no copy").without("-n").does(clean)
            .instead("List them with `-n` and remove the ones you mean by name, or spare the others with `-e`.")
            .examples(&["git clean -fd", "git -c clean.requireForce=false clean"], &["git clean -fn", "git clean -d"]),
        ask("git.rm-force", "rm", "deletes files with uncommitted changes").with("-f --f[orce]").without("--cached -n").does(|it| discard(it.all_operands(), true))
            .examples(&["git rm -rf src"], &["git rm -r src", "git rm -rf --cached src"]),
        ask("git.mv-force", "mv", "overwrites a file").with("-f --f[orce]").without("-n").does(move_over)
            .examples(&["git mv -f .env.example .env"], &["git mv .env.example .env"]),
        off("git.abandon", "merge|rebase|cherry-pick|revert|am|reset|apply", "discards the changes made since it began").with("--abort --skip --merge -R --reverse")
            .without("--check --cached").does(|it| if it.flags.operand(0) == Some("rebase") && it.flags.has("--merge") { Vec::new() } else { discard(Vec::new(), true) })
            .examples(&["git rebase --abort", "git apply -R fix.patch"], &["git rebase --continue"]),
        ask("git.read-tree", "read-tree", "discards uncommitted changes").with("-u, --reset").without("-n").does(|_| discard(Vec::new(), true))
            .examples(&["git read-tree -u --reset HEAD"], &["git read-tree HEAD"]),
        ask("git.checkout-index", "checkout-index", "discards unstaged changes").with("-f --force").without("--prefix").does(|it| discard(it.all_operands(), false))
            .examples(&["git checkout-index -fa"], &["git checkout-index -fa --prefix=/tmp/out/"]),
        ask("git.submodule-force", "submodule deinit|update", "discards changes in submodules").with("-f --force").does(|_| one(GitEffect::DiscardInSubmodules))
            .instead("Commit or stash inside each submodule first.")
            .examples(&["git submodule deinit -f --all"], &["git submodule update --init"]),
        ask("git.worktree-remove", "worktree remove", "deletes a worktree with its uncommitted work")
            .does(|it| it.operand(0).map_or(Vec::new(), |name| one(GitEffect::RemoveWorktree { name, is_forced: it.flags.has("-f --f[orce]") })))
            .instead("Commit or stash in that worktree first.")
            .examples(&["git worktree remove --force ../topic"], &["git worktree remove ../topic"]),
        ask("git.stash-drop", "stash drop", "drops a stash").does(|it| one(GitEffect::DropStash { name: it.operand(0).or(Some("0".into())) }))
            .instead("Keep it with `git stash branch NAME`, or leave it: a stash costs nothing.")
            .examples(&["git stash drop", "git stash drop stash@{1}"], &["git stash pop", "git stash push -m drop"]),
        ask("git.stash-hidden", "stash", "discards edits to files that are marked `--assume-unchanged`").without("-p -S --patch --staged").does(stash)
            .instead("Copy those files aside first. A stash does not hold such edits.")
            .examples(&["git update-index --assume-unchanged src/app.js && git stash"], &["git stash -u"]),
        ask("git.stash-clear", "stash clear", "drops every stash").does(|_| one(GitEffect::DropStash { name: None }))
            .instead("Look through `git stash list`, and drop the ones you mean one by one.")
            .examples(&["git stash clear"], &["git stash list"]),
        ask("git.branch-force", "branch", "drops a branch that may hold the only copy of its commits").without("-r --remotes").does(branch)
            .instead("Use `git branch -d`, which refuses a branch that is not merged.")
            .examples(&["git branch -D topic", "git branch -df topic", "git branch -f topic main"], &["git branch -d topic", "git branch topic"]),
        ask("git.tag-delete", "tag", "drops a tag that may hold the only copy of its commits").with("-d --delete").does(|it| drop_refs("refs/tags/", it.all_operands()))
            .instead("Push the tag first.")
            .examples(&["git tag -d v1"], &["git tag v1"]),
        ask("git.update-ref", "update-ref", "moves or drops a ref that may hold the only copy of its commits").does(update_ref)
            .examples(&["git update-ref -d refs/heads/topic"], &["git update-ref -d refs/original/refs/heads/main"]),
        ask("git.reflog-expire", "reflog expire|delete|drop", "erases the reflog, which is how lost commits are found again").without("-n").does(expire)
            .instead("Leave the reflog to expire by itself.")
            .examples(&["git reflog expire --expire=now --all", "git reflog delete HEAD@{1}"], &["git reflog show", "git reflog expire --expire=90.days --all"]),
        ask("git.prune", "gc|prune", "deletes dangling commits for good").without("-n").does(prune)
            .instead("Run plain `git gc`, which keeps them for two weeks.")
            .examples(&["git gc --prune=now", "git prune"], &["git gc --aggressive", "git remote prune origin"]),
        ask("git.push-force", "push", "overwrites history on the remote").without("-n").does(|it| push(it, Push::Force))
            .instead("Pull and push again, or on a branch of your own use `--force-with-lease`.")
            .examples(&["git push -f", "git push origin +main", "git push --mirror"], &["git push -u origin topic", "git push -fn"]),
        ask("git.push-delete", "push", "deletes a branch or a tag on the remote").without("-n").does(|it| push(it, Push::Delete))
            .instead("Leave it to the user, or to the host's clean-up after a merge.")
            .examples(&["git push origin :topic", "git push -d origin topic", "git push --prune origin"], &["git push origin topic:topic"]),
        ask("git.push-lease", "push", "rewrites a protected branch on the remote").with("--force-w[ith-lease]").without("-n").does(|_| one(GitEffect::PushWithLease))
            .instead("Push to a branch of your own and open a pull request, or use `git revert`.")
            .examples(&["git push --force-with-lease origin main"], &["git push --force-with-lease origin topic"]),
        ask("git.rewrite", "filter-repo|filter-branch", "rewrites the whole history").without("--analyze").instead(FRESH_CLONE)
            .examples(&["git filter-repo --path a --invert-paths", "git filter-branch --tree-filter true HEAD"], &["git filter-repo --analyze"]),
        ask("git.lfs-migrate", "lfs migrate import|export", "rewrites history").without("--no-rewrite").instead(FRESH_CLONE)
            .examples(&["git lfs migrate import --everything"], &["git lfs migrate info"]),
    ]},
    Tool { programs: "git-filter-repo bfg", valued: "", instead: FRESH_CLONE, rules: &[
        ask("git.rewrite-tool", "", "rewrites the whole history").without("--analyze")
            .examples(&["bfg --delete-files id_rsa"], &["git-filter-repo --analyze"]),
    ]},
    Tool { programs: "java", valued: "-jar", instead: FRESH_CLONE, rules: &[
        ask("git.rewrite-jar", "", "rewrites the whole history").does(|it| destroys_if(it.flags.value("-jar").is_some_and(|jar| jar.contains("bfg"))))
            .examples(&["java -jar bfg.jar --strip-blobs-bigger-than 1M"], &["java -jar app.jar"]),
    ]},
];

fn one(effect: GitEffect) -> Vec<Effect> {
    vec![Effect::Git(effect)]
}

fn discard(specs: Vec<Arg>, staged: bool) -> Vec<Effect> {
    one(GitEffect::Discard { specs, staged, source: None })
}

/// With pathspecs, git leaves the other files alone.
fn stash(it: &Use) -> Vec<Effect> {
    let is_whole = it
        .operand(0)
        .is_none_or(|verb| &*verb == "save" || &*verb == "push" && it.operands().len() == 1);
    let earlier =
        it.line.calls[..it.line.index_of(it.call)].iter().rev().take(256).filter_map(GitCall::of);
    let marks = earlier.map(|git| git.flags()).filter(|flags| flags.has("--assume-unchanged"));
    let marked =
        marks.flat_map(|flags| discard(flags.operands.into_iter().cloned().collect(), false));
    let takes_untracked = it.flags.has("-u -a --include-untracked --all");
    if is_whole {
        marked.chain(one(GitEffect::Stash { takes_untracked })).collect()
    } else {
        Vec::new()
    }
}

fn set_branch(name: &Arg, to: Option<Arg>) -> Effect {
    let name = format!("refs/heads/{}", name.text).into();
    Effect::Git(GitEffect::SetRef { name, to: to.or(Some("HEAD".into())) })
}

fn drop_refs(prefix: &str, names: Vec<Arg>) -> Vec<Effect> {
    let drop =
        |name: Arg| GitEffect::SetRef { name: format!("{prefix}{}", name.text).into(), to: None };
    names.into_iter().map(drop).map(Effect::Git).collect()
}

fn reset(it: &Use) -> Vec<Effect> {
    let discards = it.flags.has("--ha[rd]").then(|| discard(Vec::new(), true));
    let moves = it
        .operand(0)
        .map(|to| Effect::Git(GitEffect::SetRef { name: "HEAD".into(), to: Some(to) }));
    with_submodules(it, discards.into_iter().flatten().chain(moves).collect())
}

fn with_submodules(it: &Use, mut effects: Vec<Effect>) -> Vec<Effect> {
    let recurses = !effects.is_empty() && it.flags.has("--recurse[-submodules]");
    effects.extend(recurses.then_some(Effect::Git(GitEffect::DiscardInSubmodules)));
    effects
}

fn move_over(it: &Use) -> Vec<Effect> {
    let Some(git) = GitCall::of(it.call) else { return Vec::new() };
    let whole = |path: Arg| path.with_text(join(&git.dir, &path).to_string_lossy());
    let land = |effect| match effect {
        effects::Effect::Transfer { from, to, .. } => {
            Some(Effect::Land { from: whole(from), to: whole(to) })
        }
        _ => None,
    };
    effects::of_git(&git).into_iter().filter_map(land).collect()
}

fn checkout(it: &Use) -> Vec<Effect> {
    let words = it.all_operands();
    let resets = it.flags.value("-B").map(|name| set_branch(name, it.operand(0)));
    let is_forced = it.flags.has("-f --f[orce]");
    let discards = match it.separator() {
        Some(at) if at < words.len() => one(GitEffect::Discard {
            specs: words[at..].to_vec(),
            staged: at > 0,
            source: words[..at].first().cloned(),
        }),
        _ if it.flags.has("--pathspec-from-file") => discard(Vec::new(), !words.is_empty()),
        _ if is_forced
            && words.len() <= 1
            && !words.iter().any(|it| tenter::files::is_source(it.as_str().as_ref())) =>
        {
            discard(Vec::new(), true)
        }
        Some(_) => Vec::new(),
        None if words.is_empty() || it.flags.has("-b -B --orphan --detach -t --track") => {
            Vec::new()
        }
        None => one(GitEffect::Checkout { words }),
    };
    with_submodules(it, discards.into_iter().chain(resets).collect())
}

fn switch(it: &Use) -> Vec<Effect> {
    let resets = it.flags.value("-C --force-create").map(|name| set_branch(name, it.operand(0)));
    let discards =
        it.flags.has("-f --force --disc[ard-changes]").then(|| discard(Vec::new(), true));
    discards.into_iter().flatten().chain(resets).collect()
}

fn restore(it: &Use) -> Vec<Effect> {
    let staged = it.flags.has("-S --st[aged]");
    let has_paths = !it.operands().is_empty() || it.flags.has("--pathspec-from-file");
    match has_paths && (!staged || it.flags.has("-W --w[orktree]")) {
        true => one(GitEffect::Discard {
            specs: it.all_operands(),
            staged,
            source: it.flags.value("-s --so[urce]").cloned(),
        }),
        false => Vec::new(),
    }
}

fn clean(it: &Use) -> Vec<Effect> {
    let needs_no_force = GitCall::of(it.call)
        .is_some_and(|git| git.config("clean.requireForce").is_some_and(is_off));
    let forces = it.flags.count("-f --f[orce]");
    let clean = Clean {
        specs: it.all_operands(),
        untracked: !it.flags.has("-X"),
        ignored: it.flags.has("-x -X"),
        folders: it.flags.has("-d"),
        repositories: forces > 1,
        is_forced: forces > 0 || needs_no_force,
        except: it.flags.values("-e --e[xclude]").cloned().collect(),
    };
    one(GitEffect::Clean(clean))
}

fn branch(it: &Use) -> Vec<Effect> {
    let has =
        |flag, forced| it.flags.has(forced) || it.flags.has(flag) && it.flags.has("-f --f[orce]");
    match it.operands() {
        _ if has("-d --d[elete]", "-D") => drop_refs("refs/heads/", it.all_operands()),
        // A rename onto the only other name there is, as after `git init`, loses nothing.
        [old, new] if has("-m -c --move --copy", "-M -C") => {
            vec![set_branch(new, Some((*old).clone()))]
        }
        [new] if has("-m -c --move --copy", "-M -C") => vec![set_branch(new, None)],
        [name, ..] if it.flags.has("-f --f[orce]") => vec![set_branch(name, it.operand(1))],
        _ => Vec::new(),
    }
}

fn update_ref(it: &Use) -> Vec<Effect> {
    let name = it
        .operand(0)
        .filter(|name| !name.starts_with("refs/original/") && !name.starts_with("refs/remotes/"));
    name.map_or(Vec::new(), |name| match name.as_str() {
        "refs/stash" => one(GitEffect::DropStash { name: None }),
        _ => one(GitEffect::SetRef { name, to: it.operand(1).filter(|_| !it.flags.has("-d")) }),
    })
}

fn is_now(time: &Arg) -> bool {
    is_among("now all 0", time) || time.contains("second") || time.contains("minute")
}

fn expire(it: &Use) -> Vec<Effect> {
    let is_expiry = it.flags.operand(1) == Some("expire");
    let mut effects =
        destroys_if(!is_expiry || it.flags.values("--expire --expire-unreachable").any(is_now));
    // The list of stashes is a reflog too.
    let takes_stashes = !effects.is_empty() && it.flags.has("--all");
    effects.extend(takes_stashes.then_some(Effect::Git(GitEffect::DropStash { name: None })));
    effects
}

fn prune(it: &Use) -> Vec<Effect> {
    let by_default = it.flags.operand(0) == Some("prune");
    Vec::from_iter(
        it.flags
            .value("--prune --expire")
            .map_or(by_default, is_now)
            .then_some(Effect::Git(GitEffect::Prune)),
    )
}

enum Push {
    Force,
    Delete,
}

fn push(it: &Use, kind: Push) -> Vec<Effect> {
    let push = GitCall::of(it.call).and_then(|git| git.push(None)).unwrap_or_default();
    destroys_if(match kind {
        Push::Force => push.forces || push.refs.iter().any(|it| it.is_forced),
        Push::Delete => push.prunes || push.refs.iter().any(|it| it.source.is_none()),
    })
}
