//! Turborepo, Nx and Lerna, which run tasks in the packages of a workspace.

use std::collections::BTreeSet;

use serde_json::Value;

use super::workspace::{Package, Workspace, strings};
use super::{Status, Walker};
use crate::dirs::normalize;
use crate::shell::{Arg, Call, Flags, UNKNOWN, is_among};

/// A package's index, and a task's name.
type Task = (usize, String);

const TURBO_COMMANDS: &str = "bin boundaries completion daemon devtools docs g gen generate info link login logout ls prune query scan telemetry unlink";
const TURBO_FLAGS: &str = "-F --api --cache --cache-dir --cache-workers --concurrency --cwd --env-mode --filter --global-deps --heap --log-order \
    --log-prefix --login --output-logs --remote-cache-timeout --root-turbo-json --team --token --trace --ui --verbosity";
const NX_COMMANDS: &str = "add connect daemon exec format format:check format:write g generate graph import init list login logout mcp migrate \
    release repair report reset show sync sync:check view-logs watch";
const NX_FLAGS: &str = "-c -p -t --base --configuration --exclude --head --output-style --project --projects --runner --target --targets";

impl Walker<'_> {
    pub(super) fn turbo(&mut self, call: &Call) -> Option<()> {
        const CONFIG: &str = "turbo.json turbo.jsonc";
        let flags = Flags::parse(&call.args, TURBO_FLAGS);
        let (words, args) = split_at_dashes(&flags);
        let names = &words[usize::from(is_among("run watch", words.first()?))..];
        if is_among(TURBO_COMMANDS, words[0]) || flags.has("-h --help --dry[-run] --graph") {
            return None;
        }
        self.move_to(flags.values("--cwd"));
        let (workspace, here) = (self.workspace(false)?, self.path("."));
        let configs: Vec<_> =
            workspace.packages.iter().map(|it| self.json(&it.dir, CONFIG)).collect();
        // Version 1 has `pipeline` for `tasks`.
        let entry = |index: usize, key: &str| {
            ["tasks", "pipeline"].iter().find_map(|it| configs[index][it].get(key))
        };
        let filters: Vec<_> = flags.values("-F --filter").map(Arg::as_str).collect();
        let is_everywhere = filters.is_empty() && workspace.holding(&here) == Workspace::ROOT;
        let chosen = match &filters[..] {
            _ if !workspace.is_declared => [Workspace::ROOT].into(),
            [] if !is_everywhere => [workspace.holding(&here)].into(),
            _ => workspace.choose(&filters, &workspace.root().dir),
        };
        // `web#build` names its package, and any other task is for each of `packages`.
        let resolve = |name: &str, packages: &BTreeSet<usize>| match name.split_once('#') {
            Some((package, name)) => tasks(workspace.choose(&[package], &here), name),
            None => tasks(packages.clone(), name),
        };
        let mut named: Vec<_> = names.iter().flat_map(|name| resolve(name, &chosen)).collect();
        let is_roots = |name: &&&Arg| {
            is_everywhere && entry(Workspace::ROOT, &format!("//#{}", name.text)).is_some()
        };
        named
            .extend(names.iter().filter(is_roots).map(|name| (Workspace::ROOT, name.text.clone())));
        let needs = |(index, name): &Task| {
            let package =
                if *index == Workspace::ROOT { "//" } else { &workspace.packages[*index].name };
            let shared = entry(Workspace::ROOT, &format!("{package}#{name}"))
                .or(entry(Workspace::ROOT, name));
            let field = |key| {
                entry(*index, name)
                    .filter(|_| package != "//")
                    .and_then(|it| it.get(key))
                    .or(shared?.get(key))
            };
            let others = ["dependsOn", "with"].into_iter().filter_map(field).flat_map(strings);
            let others =
                others.filter(|_| !flags.has("--only")).flat_map(|it| match it.strip_prefix('^') {
                    Some(name) => tasks(workspace.needs(*index), name),
                    None => resolve(it, &[*index].into()),
                });
            others.collect()
        };
        self.run_graph(call, &named, needs, |walker, task| {
            let args = if named.contains(task) { &args[..] } else { &[] };
            walker.node_script(call, &workspace.packages[task.0].dir, &task.1, args);
        })
    }

    pub(super) fn nx(&mut self, call: &Call) -> Option<()> {
        let flags = Flags::parse(&call.args, NX_FLAGS);
        let (words, args) = split_at_dashes(&flags);
        let verb = words.first().filter(|it| !is_among(NX_COMMANDS, it))?;
        if flags.has("--help --dry-run --graph") {
            return None;
        }
        let (workspace, here) = (self.workspace(true)?, self.path("."));
        let root = &workspace.root().dir;
        let defaults = self.json(root, "nx.json");
        let target =
            |(index, name): &Task| Target::of(&workspace.packages[*index], &defaults, name);
        let project =
            |name: Option<&str>| match name.or(flags.value("-p --project").map(Arg::as_str)) {
                Some(name) => workspace.choose(&[name], root),
                None => [workspace.holding(&here)].into(),
            };
        let mut configuration = flags.value("-c --configuration").map(Arg::as_str);
        let named: Vec<_> = match (verb.as_str(), words.get(1).map(|it| it.as_str())) {
            ("run-many" | "affected", _) => {
                let mut filters = listed(call, "-p --projects");
                if filters.is_empty() {
                    filters = vec!["*".into(), "//".into()];
                }
                filters.extend(listed(call, "--exclude").iter().map(|it| format!("!{it}")));
                // The root's scripts, which mostly call Nx, are targets only if it says so.
                let is_project =
                    |it: &Package| !it.project.is_null() || !it.manifest["nx"].is_null();
                let mut chosen = workspace.choose(&filters, root);
                chosen.retain(|&it| it != Workspace::ROOT || is_project(workspace.root()));
                listed(call, "-t --target[s]")
                    .iter()
                    .flat_map(|it| tasks(chosen.clone(), it))
                    .collect()
            }
            // `project:target:configuration`, where a target's name may have colons too.
            ("run", Some(word)) if word.contains(':') => {
                let (name, rest) = word.split_once(':')?;
                let whole = tasks(project(Some(name)), rest);
                match rest.rsplit_once(':').filter(|_| whole.iter().all(|it| target(it).is_none()))
                {
                    Some((rest, last)) => {
                        configuration = Some(last);
                        tasks(project(Some(name)), rest)
                    }
                    None => whole,
                }
            }
            ("run", word) => match flags.value("-t --target") {
                Some(name) => tasks(project(word), name),
                None => tasks(project(None), word?),
            },
            (name, word) => tasks(project(word), name),
        };
        let needs = |task: &Task| {
            let others = target(task).and_then(|it| it.field("dependsOn")?.as_array());
            let others = others
                .into_iter()
                .flatten()
                .filter(|_| !flags.has("--exclude-task-dependencies --excludeTaskDependencies"));
            others.flat_map(|it| nx_dependency(&workspace, task.0, it)).collect()
        };
        self.run_graph(call, &named, needs, |walker, task| {
            let Some(target) = target(task) else { return };
            let (package, args) =
                (&workspace.packages[task.0], if named.contains(task) { &args[..] } else { &[] });
            let option = |key| target.option(key, configuration);
            let fill = |text: &str| with_tokens(text, package, workspace.root());
            let commands = target.field("command").or(option("command")).or(option("commands"));
            let Some(commands) = commands else {
                // What any other executor does is compiled into its plugin.
                if target.field("executor").is_none_or(|it| it == "nx:run-script") {
                    let script = option("script").and_then(Value::as_str).unwrap_or(&task.1);
                    walker.node_script(call, &package.dir, script, args);
                }
                return;
            };
            let objects =
                commands.as_array().into_iter().flatten().filter_map(|it| it["command"].as_str());
            let texts = strings(commands)
                .chain(objects)
                .map(|it| fill(it) + &super::tasks::quoted(args))
                .collect();
            let dir =
                normalize(&root.join(fill(option("cwd").and_then(Value::as_str).unwrap_or("."))));
            walker.in_folder(&dir, |walker| {
                walker.run_task(call, texts);
            });
        })
    }

    pub(super) fn lerna(&mut self, call: &Call) -> Option<()> {
        let flags =
            Flags::parse(&call.args, "--concurrency --ignore --loglevel --npm-client --scope");
        let (words, args) = split_at_dashes(&flags);
        let names = words.get(1).filter(|_| words[0].as_str() == "run" && !flags.has("--help"))?;
        let ignored = flags.values("--ignore").map(|it| format!("!{}", it.text));
        let filters: Vec<_> =
            flags.values("--scope").map(|it| it.text.clone()).chain(ignored).collect();
        let workspace = self.workspace(false)?;
        let chosen = workspace.choose(&filters, &workspace.root().dir);
        let named: Vec<_> = names.split(',').flat_map(|name| tasks(chosen.clone(), name)).collect();
        self.run_graph(
            call,
            &named,
            |_| Vec::new(),
            |walker, (index, name)| {
                walker.node_script(call, &workspace.packages[*index].dir, name, &args);
            },
        )
    }

    /// Walks each task once, after those that it needs.
    fn run_graph(
        &mut self,
        call: &Call,
        named: &[Task],
        needs: impl Fn(&Task) -> Vec<Task>,
        run: impl Fn(&mut Self, &Task),
    ) -> Option<()> {
        let (mut seen, mut stack) =
            (BTreeSet::new(), Vec::from_iter(named.iter().rev().map(|it| (it.clone(), false))));
        self.once(call.words(), |walker| {
            while let Some((task, is_ready)) = stack.pop().filter(|_| walker.fuel > 0) {
                if is_ready {
                    run(walker, &task);
                } else if seen.insert(task.clone()) {
                    let others = needs(&task).into_iter().rev().map(|it| (it, false));
                    stack.extend([(task, true)].into_iter().chain(others));
                }
            }
            Status::Unknown
        });
        Some(())
    }
}

fn tasks(packages: impl IntoIterator<Item = usize>, name: &str) -> Vec<Task> {
    packages.into_iter().map(|index| (index, name.into())).collect()
}

/// The operands before `--`, and the words after it, which are for the tasks.
fn split_at_dashes<'a>(flags: &'a Flags) -> (&'a [&'a Arg], Vec<Arg>) {
    let (own, rest) = flags.operands.split_at(flags.separator.unwrap_or(flags.operands.len()));
    (own, rest.iter().map(|&it| it.clone()).collect())
}

/// The values of one of Nx's flags, which have commas or spaces between them.
fn listed(call: &Call, names: &str) -> Vec<String> {
    let (mut values, mut is_inside) = (Vec::new(), false);
    for word in call.args.iter().map(Arg::as_str).take_while(|it| *it != "--") {
        let mut value = word;
        if word.starts_with('-') {
            let (flag, attached) = word.split_once('=').unwrap_or((word, ""));
            (is_inside, value) = (is_among(names, flag), attached);
        }
        values.extend(
            value.split([',', ' ']).filter(|it| is_inside && !it.is_empty()).map(String::from),
        );
    }
    values
}

/// An Nx target's definitions, the one that counts most first.
struct Target<'a>([&'a Value; 3]);

impl<'a> Target<'a> {
    fn of(package: &'a Package, workspace: &'a Value, name: &str) -> Option<Self> {
        let own = [&package.project["targets"][name], &package.manifest["nx"]["targets"][name]];
        let exists =
            own.iter().any(|it| !it.is_null()) || package.manifest["scripts"][name].is_string();
        exists.then(|| Self([own[0], own[1], &workspace["targetDefaults"][name]]))
    }

    fn field(&self, key: &str) -> Option<&'a Value> {
        self.0.iter().find_map(|it| it.get(key))
    }

    fn option(&self, key: &str, configuration: Option<&str>) -> Option<&'a Value> {
        let configuration = configuration.or_else(|| self.field("defaultConfiguration")?.as_str());
        let configured = self.0.iter().find_map(|it| it["configurations"][configuration?].get(key));
        configured.or_else(|| self.0.iter().find_map(|it| it["options"].get(key)))
    }
}

/// The tasks that one entry of `dependsOn` stands for: `build`, `^build`, `api:build` or an object.
fn nx_dependency(workspace: &Workspace, index: usize, entry: &Value) -> Vec<Task> {
    let name = entry.as_str().or(entry["target"].as_str()).unwrap_or_default();
    let projects: Vec<_> = strings(&entry["projects"]).filter(|it| *it != "self").collect();
    let elsewhere = name.split_once(':').and_then(|(project, name)| {
        Some((workspace.packages.iter().position(|it| it.name == project)?, name.into()))
    });
    if name.starts_with('^') || entry["dependencies"] == true || projects == ["dependencies"] {
        tasks(workspace.needs(index), name.trim_start_matches('^'))
    } else if projects.is_empty() {
        vec![elsewhere.unwrap_or((index, name.into()))]
    } else {
        tasks(workspace.choose(&projects, &workspace.root().dir), name)
    }
}

/// Fills in what Nx does. An argument, as in `{args.name}`, is unknown.
fn with_tokens(text: &str, package: &Package, root: &Package) -> String {
    let folder =
        crate::files::relative(&package.dir, &root.dir).filter(|_| package.dir != root.dir);
    let text = text
        .replace("{workspaceRoot}/", "")
        .replace("{workspaceRoot}", ".")
        .replace("{projectRoot}", &folder.unwrap_or(".".into()).to_string_lossy())
        .replace("{projectName}", &package.name);
    let mut parts = text.split("{args");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        format!("{text}{UNKNOWN}{}", part.split_once('}').map_or(part, |it| it.1))
    })
}
