//! The scripts of a `package.json`.

use std::path::Path;

use serde_json::Value;
use tenter::files;

pub fn script(manifest: &Path, name: &str) -> Option<String> {
    let text = files::read_text(manifest)?;
    let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    Some(package["scripts"][name].as_str()?.into())
}

/// A package's `test` script, unless it is a placeholder.
pub fn test_script(manifest: &Path) -> Option<String> {
    let script = script(manifest, "test")?;
    let is_filler = |step: &str| {
        matches!(
            step.split_whitespace().next(),
            None | Some("echo" | "exit" | "true" | "false" | ":")
        )
    };
    (!script.split(['&', ';', '|']).all(is_filler)).then_some(script)
}

/// Whether a file added to the end of a script would be all that it tests.
pub fn takes_a_file(script: &str, folder: &Path) -> bool {
    const DELEGATES: &str = "make just npm pnpm yarn turbo nx lerna run-s run-p npm-run-all ng";
    let names_more = |word: &str| {
        tenter::shell::is_among(DELEGATES, word)
            || folder.join(word.trim_matches(['"', '\''])).is_dir()
    };
    !script.contains(['&', ';', '|', '*'])
        && !script.split_whitespace().any(|word| names_more(word) || files::is_test(word.as_ref()))
}
