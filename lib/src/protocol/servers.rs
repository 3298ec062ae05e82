//! The names of the client's MCP servers. Their definitions hold credentials, and are never kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::dirs::{self, Dirs};
use crate::files;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Scope {
    mcp_servers: BTreeMap<String, IgnoredAny>,
    disabled_mcp_servers: Vec<String>,
    disabled_mcpjson_servers: Vec<String>,
    projects: BTreeMap<PathBuf, Scope>,
}

impl Scope {
    fn read(file: &Path) -> Self {
        let parse = |text: String| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok();
        files::read_text(file).and_then(parse).unwrap_or_default()
    }
}

/// Those of the user and of this project, without the ones that are switched off.
pub fn mcp_servers(dirs: &Dirs) -> Vec<String> {
    let folder = dirs::from_env("CLAUDE_CONFIG_DIR").or_else(|| dirs.home.clone());
    let user = folder.map(|folder| Scope::read(&folder.join(".claude.json"))).unwrap_or_default();
    let shared = Scope::read(&dirs.project().join(".mcp.json"));
    let local = dirs.project().ancestors().find_map(|dir| user.projects.get(dir));
    let is_off = |name: &&String| {
        local.is_some_and(|it| {
            it.disabled_mcp_servers.contains(name) || it.disabled_mcpjson_servers.contains(name)
        })
    };
    let names = [&user, &shared].into_iter().chain(local).flat_map(|it| it.mcp_servers.keys());
    names.filter(|name| !is_off(name)).cloned().collect()
}
