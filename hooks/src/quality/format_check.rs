use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tenter::prelude::*;

use super::after_edit;
use super::checks::{self, Formatting, Language, Project, check_settings};

hook! {
    /// Says when an edited file is badly formatted, or formats it.
    ///
    /// Uses the project's own Prettier or Biome, rustfmt, Ruff or Black, or gofmt. The note has the
    /// command that fixes the file, and is not repeated until the file has been tidy. With `--fix`
    /// or `fix = true` the file is formatted on write instead. It never blocks.
    name: "format-check",
    settings: &[Settings::TABLE, checks::CHECKS],
    run: check,
    ..after_edit::CHECK
}

check_settings! {
    pub struct Settings in "format-check", timeout = 60 {
        /// `true` rewrites the file, and tells the model to read it again.
        #[project(Sets)]
        fix: bool = false,
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Reported {
    files: BTreeSet<String>,
}
session_state!(Reported in "format-check", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let project = ctx.event.file().and_then(|file| {
        let language =
            Language::formatting(ctx, file).filter(|it| it.is_among(&settings.languages))?;
        Project::find(ctx, language, file, false).filter(|it| it.file.is_file())
    });
    let Some(project) = project else { return Ok(Verdict::PASS) };
    Ok(format(&project, &settings)
        .unwrap_or_else(|cause| ctx.could_not_run("The formatter", cause)))
}

fn format(project: &Project, settings: &Settings) -> Result<Verdict> {
    let Some(formatter) = project.formatter()? else { return Ok(Verdict::PASS) };
    let (session, shown) = (project.ctx.session(), project.show());
    let fixes = settings.fix || project.ctx.args.iter().any(|arg| arg == "--fix");
    let formatting = formatter.run(fixes, checks::deadline(settings.timeout))?;

    let key = project.file.to_string_lossy().into_owned();
    let was_reported = session.peek::<Reported>().files.contains(&key);
    if was_reported && matches!(formatting, Formatting::Tidy | Formatting::Rewritten) {
        session.update(|it: &mut Reported| it.files.remove(&key))?;
    }
    Ok(match formatting {
        Formatting::Rewritten => Verdict::note(format!(
            "{shown} has been reformatted. Read it again before you edit it."
        )),
        Formatting::Untidy if !was_reported && !project.is_ignored() => {
            // A note that cannot be recorded is given again.
            let _ = session.update(|it: &mut Reported| it.files.insert(key));
            let remedy = formatter.remedy.map(|line| format!(" To fix it, run: {line}"));
            Verdict::note(format!("{shown} is not formatted.{}", remedy.unwrap_or_default()))
        }
        _ => Verdict::PASS,
    })
}
