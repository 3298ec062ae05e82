use std::fs;
use std::path::Path;

use tenter::handoff::{self, Handoff, Identity, Kind, Store};
use tenter::prelude::*;
use tenter::{dirs, state};

use super::ticket;

hook! {
    /// Makes sure that a handwritten handoff finds its way back.
    ///
    /// When the model writes a Markdown file in the handoff folder, this gives it an identity block,
    /// or the keys that its block lacks, and ties it to this client so that `/clear` loads it. The
    /// text and the existing values are never altered. `tenter handoff path` says where to write.
    name: "reboot-stamp",
    on: &[PostToolUse.of(Tools::EDITORS)],
    settings: &[handoff::Settings::TABLE],
    partners: &["sessionstart-handoff"],
    example: r#"{"tool_input":{"file_path":"reboot-2026-03-01-importer.md"}}"#,
    run: stamp,
}

fn stamp(ctx: &Context) -> Result<Verdict> {
    let Some(file) = ctx.event.file().filter(|file| handoff::is_markdown(file)) else {
        return Ok(Verdict::PASS);
    };
    let (file, store) = (dirs::resolve(&ctx.cwd().join(file)), Store::open(ctx)?);
    if file.parent() != Some(&dirs::resolve(&store.dir)) || !file.is_file() {
        return Ok(Verdict::PASS);
    }
    let text =
        fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut identity = Identity::here(ctx, Kind::Reboot);
    identity.name = identity.name.or_else(|| slug(&file));
    let stamped = identity.stamp(&text);
    if stamped != text {
        state::write_bytes(&file, stamped.as_bytes())?;
    }
    if Handoff::open(&file).is_some_and(|it| it.identity.kind == Kind::Reboot) {
        ticket::issue(&ctx.dirs, &file)?;
    }
    if stamped == text {
        return Ok(Verdict::PASS);
    }
    Ok(Verdict::note(format!(
        "{} now opens with an identity block, so `/clear` will load it. Read it again before you edit it.",
        file.display()
    )))
}

/// What follows the date in `reboot-2026-03-01-importer.md`.
fn slug(file: &Path) -> Option<String> {
    let stem = file.file_stem()?.to_str()?;
    let rest = stem.strip_prefix("reboot-").unwrap_or(stem);
    let is_date = |start: &str| start.parse::<jiff::civil::Date>().is_ok();
    let dated = rest.split_at_checked(10).filter(|(start, _)| is_date(start));
    let slug = dated.map_or(rest, |(_, slug)| slug.trim_start_matches('-'));
    (!slug.is_empty()).then(|| slug.into())
}
