use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::release;

use crate::ui::{self, paint, println};
use crate::when;

const LONGEST: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Turn a hook off for a while, in every project
///
/// With no arguments, lists the hooks that are snoozed.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = crate::catalog::program, requires = "duration")]
    hook: Option<&'static Hook>,
    /// Such as 30m, 2h or 1d; or `off` to wake it now
    duration: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        match self.hook.zip(self.duration.as_deref()) {
            None => list(&dirs),
            Some((hook, "off" | "0")) => {
                release::snooze(&dirs, hook.name, Timestamp::UNIX_EPOCH)?;
                println!("{} {}.", paint(ui::GOOD.bold(), "Woke"), hook.name);
            }
            Some((hook, duration)) => snooze(&dirs, hook, duration)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn snooze(dirs: &Dirs, Hook { name, .. }: &Hook, duration: &str) -> Result<()> {
    let duration =
        when::duration(duration).with_context(|| format!("cannot snooze for `{duration}`"))?;
    ensure!(
        duration <= LONGEST,
        "a snooze lasts at most 30 days. For longer, put `enabled = false` under [{name}] in tenter.toml."
    );
    let until = Timestamp::now() + duration;
    release::snooze(dirs, name, until)?;
    println!(
        "{} {name} in every project until {}.",
        paint(ui::GOOD.bold(), "Snoozed"),
        when::local(until)
    );
    println!("To wake it sooner: {}", paint(ui::CODE, format!("tenter snooze {name} off")));
    Ok(())
}

fn list(dirs: &Dirs) {
    let row = |hook: &Hook| {
        Some([hook.name.into(), when::local(release::snoozed_until(dirs, hook.name)?)])
    };
    let rows: Vec<_> = tenter_hooks::all().filter_map(row).collect();
    if rows.is_empty() {
        println!("No hook is snoozed.");
    } else {
        ui::table(["HOOK", "SNOOZED UNTIL"], rows);
    }
}
