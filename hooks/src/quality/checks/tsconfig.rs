//! What a `tsconfig.json` says about how its project can be checked.

use std::path::Path;

use jsonc_parser::{JsonObject, JsonValue};
use tenter::files;

/// Whether it takes `tsc -b`, which also writes each project's output. Output beside the source
/// would shadow it, so a project that has files of its own is then checked alone.
pub fn needs_build_mode(tsconfig: &Path) -> bool {
    let needs_it = |config: &JsonObject| {
        let references = config.get_array("references").filter(|it| !it.is_empty())?;
        let referenced = references.iter().filter_map(|reference| {
            let JsonValue::Object(reference) = reference else { return None };
            let path = tsconfig.parent()?.join(&**reference.get_string("path")?);
            Some(if path.is_dir() { path.join("tsconfig.json") } else { path })
        });
        let lengths = ["files", "include"].map(|key| config.get_array(key).map(|it| it.len()));
        let has_no_files = lengths.into_iter().flatten().max() == Some(0);
        let mut all = referenced.chain([tsconfig.into()]);
        Some(has_no_files || !all.any(|it| read(&it, writes_beside_source) == Some(true)))
    };
    read(tsconfig, needs_it).flatten().unwrap_or(false)
}

/// One that extends another is taken to be told there where its output goes.
fn writes_beside_source(config: &JsonObject) -> bool {
    let diverts = |options: &JsonObject| {
        ["outDir", "outFile"].iter().any(|key| options.get(key).is_some())
            || ["noEmit", "emitDeclarationOnly"]
                .iter()
                .any(|key| options.get_boolean(key) == Some(true))
    };
    config.get("extends").is_none() && !config.get_object("compilerOptions").is_some_and(diverts)
}

fn read<R>(file: &Path, with: impl FnOnce(&JsonObject) -> R) -> Option<R> {
    let text = files::read_text(file)?;
    match jsonc_parser::parse_to_value(text.trim_start_matches('\u{feff}'), &Default::default()) {
        Ok(Some(JsonValue::Object(config))) => Some(with(&config)),
        _ => None,
    }
}
