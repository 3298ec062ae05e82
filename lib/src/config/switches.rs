//! The front matter of `tenter.local.md`: `hooks:`, then `name: true` or `name: false` on each line.

use super::layer::Assignment;

pub(super) fn parse(text: &str, report: &mut dyn FnMut(usize, String)) -> Vec<Assignment> {
    let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
    let mut lines = lines
        .map(|(text, line)| (text.split('#').next().unwrap_or(text).trim_end(), line))
        .filter(|(text, _)| !text.is_empty());
    let mut assignments = Vec::new();
    if lines.next().is_none_or(|(first, _)| first != "---") {
        if text.contains("hooks:") {
            report(
                1,
                "the switches are ignored: they belong between two `---` lines at the top.".into(),
            );
        }
        return assignments;
    }
    let mut in_hooks = false;
    for (text, line) in lines.take_while(|(text, _)| *text != "---") {
        let unquote = |text: &str| text.trim().trim_matches(['"', '\'']).to_lowercase();
        let (name, value) =
            text.split_once(':').map_or((unquote(text), String::new()), |(name, value)| {
                (unquote(name), unquote(value))
            });
        let enabled = match &*value {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        };
        if !text.starts_with(char::is_whitespace) {
            in_hooks = name == "hooks" && value.is_empty();
            if !in_hooks && (name.starts_with("hook") || enabled.is_some()) {
                report(
                    line,
                    format!(
                        "`{name}` is ignored: write `hooks:`, then an indented `name: false` on each line."
                    ),
                );
            }
        } else if let (true, Some(enabled)) = (in_hooks, enabled) {
            assignments.push(Assignment {
                table: name,
                key: "enabled".into(),
                value: enabled.into(),
                line,
                entry_lines: Vec::new(),
            });
        } else if in_hooks {
            report(
                line,
                format!("`{name}` is ignored: a switch is `name: true` or `name: false`."),
            );
        }
    }
    assignments
}
