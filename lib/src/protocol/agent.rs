//! A call that starts a subagent, and how the client picks that agent's model.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Event;
use crate::dirs::Dirs;

#[derive(Debug, Clone, Copy)]
pub struct Spawn<'a> {
    /// The type of agent.
    pub kind: &'a str,
    /// An alias or a full id. `None` when the call leaves the choice to the client.
    pub model: Option<&'a str>,
    pub task: &'a str,
}

impl Event {
    pub fn spawn(&self) -> Option<Spawn<'_>> {
        let input = self.input().as_object()?;
        let text = |field| input.get(field)?.as_str().map(str::trim).filter(|it| !it.is_empty());
        Some(Spawn {
            kind: text("subagent_type").unwrap_or("general-purpose"),
            model: text("model").filter(|model| is_a_choice(model)),
            task: text("prompt").unwrap_or_default(),
        })
    }
}

impl Spawn<'_> {
    /// A fork carries on this conversation, on this model, whatever the call says.
    pub fn is_fork(&self) -> bool {
        self.kind.eq_ignore_ascii_case("fork")
    }

    pub fn is_one_of(&self, kinds: &[String]) -> bool {
        kinds.iter().any(|kind| kind.eq_ignore_ascii_case(self.kind))
    }

    /// Whether it names a model of one of these tiers: `opus` takes `us.anthropic.claude-opus-4-v1`.
    pub fn runs_on(&self, tiers: &[String]) -> bool {
        let words = |name: &str| {
            format!("-{}-", name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-"))
        };
        self.model.is_some_and(|model| tiers.iter().any(|tier| words(model).contains(&words(tier))))
    }

    /// Whether the definition of its type names a model. The nearest definition counts.
    pub fn is_pinned(&self, dirs: &Dirs) -> bool {
        let name = self.kind.rsplit(':').next().unwrap_or_default();
        let walk = |folder| WalkDir::new(folder).follow_links(true).into_iter().flatten();
        let mut files = self.folders(dirs).into_iter().flat_map(walk);
        files.find_map(|file| pins_a_model(file.path(), name)).unwrap_or(false)
    }

    fn folders(&self, dirs: &Dirs) -> Vec<PathBuf> {
        let config = dirs.config().into_iter();
        let Some((plugin, _)) = self.kind.split_once(':') else {
            let project = dirs.project();
            let below = dirs.cwd.ancestors().take_while(|dir| dir.starts_with(project));
            let own = below.chain(project.ancestors()).map(|dir| dir.join(".claude"));
            return own.chain(config).map(|dir| dir.join("agents")).collect();
        };
        let within = |dir: PathBuf| fs::read_dir(dir).into_iter().flatten().flatten();
        let markets = config.flat_map(|dir| within(dir.join("plugins/cache")));
        let versions = markets.flat_map(|market| within(market.path().join(plugin)));
        versions.map(|version| version.path().join("agents")).collect()
    }
}

/// Whether the user has set the model of the subagents that name none.
pub fn has_subagent_model() -> bool {
    std::env::var("CLAUDE_CODE_SUBAGENT_MODEL").is_ok_and(|model| !model.trim().is_empty())
}

fn is_a_choice(model: &str) -> bool {
    !model.is_empty() && !model.eq_ignore_ascii_case("inherit")
}

/// `None` unless the file defines the agent of that name.
fn pins_a_model(file: &Path, agent: &str) -> Option<bool> {
    file.extension().filter(|extension| extension.eq_ignore_ascii_case("md"))?;
    let text = crate::shell::read_script(file)?;
    let mut lines = text.trim_start().split(['\n', '\r']).map(str::trim_end);
    lines.next().filter(|first| *first == "---")?;
    let front = lines.take_while(|line| *line != "---").filter_map(|line| line.split_once(':'));
    let field = |wanted: &str| {
        let (_, value) = front.clone().find(|(key, _)| key.trim_end() == wanted)?;
        Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']))
    };
    let name = field("name").or(file.file_stem()?.to_str())?;
    name.eq_ignore_ascii_case(agent).then(|| field("model").is_some_and(is_a_choice))
}
