//! The user's say: actions by rule, allowed calls, and rules of their own.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter::prelude::*;
use tenter::shell::{Call, Flags, glob, is_known};

use super::rule::{self, Action, Rule};

settings! {
    pub struct Settings in "firewall" {
        /// What to do for a rule or a group of rules: "block", "ask" or "off". The most specific name wins.
        #[project(Tightens(is_no_looser))]
        rules: BTreeMap<String, Action> = BTreeMap::new(),
        /// Calls that always pass, such as "docker compose down -v". An operand may be a glob.
        #[project(IfTrusted)]
        allow: Vec<String> = Vec::new(),
        /// Globs of untracked paths that can be made again, beyond the usual build output.
        #[project(IfTrusted)]
        disposable: Vec<String> = Vec::new(),
        /// Globs of paths whose loss is never ordinary.
        #[project(Adds)]
        precious: Vec<String> = Vec::new(),
        /// Globs of branches that `--force-with-lease` may not rewrite, besides the remote's default.
        #[project(Adds)]
        protected_branches: Vec<String> = ["main", "master", "trunk", "develop", "prod", "production", "release/*"].map(String::from).to_vec(),
        /// Programs that run the command in their arguments, with any subcommand, as "vault-run exec".
        #[project(Adds)]
        wrappers: Vec<String> = Vec::new(),
        /// Rules of your own, each a `[[firewall.rule]]` table.
        #[project(Adds)]
        rule: Vec<OwnRule> = Vec::new(),
        /// How long copies are kept for `tenter undo`.
        #[project(Never)]
        keep_days: u16 = 7,
        /// The most that all copies may take up. The oldest go first.
        #[project(Never)]
        max_store_mb: u32 = 1024,
        /// The most that is copied for one command. An ordinary loss that is larger asks.
        #[project(Never)]
        max_copy_mb: u32 = 100,
    }
}

/// Some rules block by default, so "ask" is sure to tighten only what was off.
fn is_no_looser(_: &str, wanted: &Value, current: &Value) -> bool {
    wanted == "block" || wanted == "ask" && (current == "off" || current == "ask")
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnRule {
    /// Its name, as `group.name`.
    pub id: String,
    /// The program, then its first operands. Each is a choice of globs, as in "deploy prod|live".
    pub command: String,
    /// Flags of which one must be given.
    #[serde(default)]
    pub with: Vec<String>,
    /// Flags with which the call passes.
    #[serde(default)]
    pub without: Vec<String>,
    #[serde(default)]
    pub action: Action,
    /// What would be lost.
    pub reason: String,
    /// A safe way to the same goal.
    #[serde(default)]
    pub instead: String,
    /// Commands that it must stop. `tenter doctor` tries them.
    #[serde(default)]
    pub hits: Vec<String>,
    /// Commands that it must pass.
    #[serde(default)]
    pub misses: Vec<String>,
}

impl OwnRule {
    pub fn is_for(&self, call: &Call) -> bool {
        let programs = self.command.split_whitespace().next().unwrap_or_default();
        let name = |program| str::rsplit(program, '/').next().unwrap_or_default();
        !call.program().is_empty()
            && programs.split('|').any(|it| rule::is_one_of(name(it), call.program()))
    }

    /// Lends it as a built-in rule.
    pub fn as_rule<T>(&self, then: impl FnOnce(&Rule) -> T) -> T {
        let words = self.command.split_whitespace().skip(1);
        // A flag in the command is one more that must be given.
        let (flags, words): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
        let with = format!("{}, {}", self.with.join(" "), flags.join(", ").replace('|', " "));
        let (words, without) = (words.join(" "), self.without.join(" "));
        let rule = rule::ask(&self.id, &words, &self.reason).with(&with).without(&without);
        then(&Rule { action: self.action, ..rule.instead(&self.instead) })
    }
}

impl Settings {
    pub fn action(&self, rule: &Rule) -> Action {
        let group = rule.id.split('.').next().unwrap_or_default();
        *self.rules.get(rule.id).or(self.rules.get(group)).unwrap_or(&rule.action)
    }

    /// For a call of one of the user's wrappers, the argument at which its command starts.
    pub fn wrapped_at(&self, call: &Call) -> Option<usize> {
        self.wrappers.iter().find_map(|wrapper| {
            let mut words = wrapper.split_whitespace();
            (words.next()?.rsplit('/').next()? == call.program()).then_some(())?;
            let mut operands =
                call.args.iter().enumerate().filter(|(_, arg)| !arg.starts_with('-'));
            words
                .all(|word| operands.next().is_some_and(|(_, arg)| arg.as_str() == word))
                .then_some(())?;
            let dashes = call.args.iter().position(|arg| arg.as_str() == "--").map(|at| at + 1);
            dashes.or(operands.next().map(|(at, _)| at))
        })
    }
}

/// Whether a call is the allowed one: the same program and flags, and operands that match its globs.
pub fn is_same_call(allowed: &Call, call: &Call) -> bool {
    let (wanted, given) = (Flags::parse(&allowed.args, ""), Flags::parse(&call.args, ""));
    // A bundle such as `-rf` is also listed whole, and its order means nothing.
    fn single<'a>(flags: &'a Flags) -> Vec<(&'a str, Option<&'a str>)> {
        let single = flags.iter().filter(|(flag, _)| flag.len() == 2 || flag.starts_with("--"));
        let mut single: Vec<_> =
            single.map(|(flag, value)| (flag, value.map(|it| it.as_str()))).collect();
        single.sort_unstable();
        single
    }
    let fits = |(wanted, given): (&&tenter::shell::Arg, &&tenter::shell::Arg)| {
        let stays_inside = is_known(given) && !given.split('/').any(|part| part == "..");
        wanted.text == given.text || stays_inside && glob::matches(wanted, given)
    };
    allowed.program() == call.program()
        && single(&wanted) == single(&given)
        && wanted.operands.len() == given.operands.len()
        && wanted.operands.iter().zip(&given.operands).all(fits)
}
