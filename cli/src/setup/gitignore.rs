//! Keeps a project's install out of git, with a marked block in `.claude/.gitignore`.

const START: &str = "# tenter: installed on this machine only\n";
const END: &str = "# tenter: end\n";

/// The file's text with our block listing `paths`, or with no block if there are none. The block
/// comes first, so the rest keeps its bytes and has the last word.
pub fn listing(old: Option<&str>, paths: &[String]) -> Option<String> {
    const ITSELF: &str = "/.gitignore\n";
    let text = old.unwrap_or_default();
    let (bom, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let parts =
        text.split_once(START).and_then(|(before, rest)| Some((before, rest.split_once(END)?)));
    let (before, (block, after)) = parts.unwrap_or(("", ("", text)));
    // A file that holds nothing else is part of the install too.
    let is_ours =
        (old.is_none() || block.contains(ITSELF)) && before.is_empty() && after.is_empty();
    if paths.is_empty() {
        return (!is_ours).then(|| format!("{bom}{before}{after}"));
    }
    let lines: String = paths.iter().map(|path| format!("/{path}\n")).collect();
    let itself = if is_ours { ITSELF } else { "" };
    Some(format!("{bom}{before}{START}{itself}{lines}{END}{after}"))
}
