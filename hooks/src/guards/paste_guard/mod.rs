mod personal;

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;
use tenter::manual::Filter;
use tenter::prelude::*;
use tenter::secrets::{self, Finding, Scanner};
use tenter::{process, state, text};

hook! {
    /// Stops a prompt that holds a credential or personal data, before it is sent.
    ///
    /// It knows what `secret-scanner` knows, and payment cards, IBANs, US social security and UK
    /// national insurance numbers, and email addresses. A copy with labels in their place goes to
    /// the clipboard, or else to a private file in `pastes/` in the state folder. Send that copy, or
    /// start the prompt with `raw:` to send it as it is.
    ///
    /// `tenter run paste-guard --sanitize` does the same from stdin to stdout, and exits 1 if it
    /// replaced anything.
    name: "paste-guard",
    on: &[UserPromptSubmit.always()],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Refund the card 4012 8888 8888 1881"}"#,
    drill: Some(drill),
    filter: Some(Filter { flag: "--sanitize", run: |ctx, text| secrets::replace(text, &sensitive(ctx, text)).into() }),
    run: check,
}

settings! {
    pub struct Settings in "paste-guard" {
        /// Whether to stop personal data as well as credentials.
        #[project(Tightens(|_, wanted, _| wanted == true))]
        pii: bool = true,
        /// Whether an email address counts as personal data.
        #[project(Tightens(|_, wanted, _| wanted == true))]
        emails: bool = true,
        /// Domains whose addresses pass, with their subdomains.
        #[project(IfTrusted)]
        allow_domains: Vec<String> = Vec::new(),
        /// Whether to stop a prompt with an image. What the image shows is not inspected.
        #[project(Tightens(|_, wanted, _| wanted == true))]
        images: bool = false,
        /// Whether the clean copy goes to the clipboard. Otherwise it goes to a private file.
        #[project(Sets)]
        clipboard: bool = true,
    }
}

const CLIPBOARDS: &[(&str, &[&str])] = &[
    ("pbcopy", &[]),
    ("wl-copy", &[]),
    ("xclip", &["-selection", "clipboard"]),
    ("xsel", &["--clipboard", "--input"]),
];

fn check(ctx: &Context) -> Result<Verdict> {
    let prompt = ctx.event.prompt().unwrap_or_default();
    // Nobody could send a task's notification again.
    if prompt.trim_start().starts_with("raw:") || ctx.event.is_task_notification() {
        return Ok(Verdict::PASS);
    }
    let settings: Settings = ctx.settings();
    let found = sensitive(ctx, prompt);
    let images = if settings.images { ctx.event.images() } else { 0 };
    let (mut held, mut steps) = (Vec::new(), Vec::new());
    if !found.is_empty() {
        held.push(secrets::tally(&found));
        let clean = || hand_back(ctx, &settings, &secrets::replace(prompt, &found));
        steps.extend((!ctx.is_replay).then(clean));
    }
    if images > 0 {
        held.push(text::count(images, "image"));
        steps.push("Send it without the image.".into());
    }
    if held.is_empty() {
        return Ok(Verdict::PASS);
    }
    Ok(Verdict::block(format!(
        "This prompt was not sent. It holds {}.\n{}\nTo send it as it is, start it with `raw:`.",
        held.join(", "),
        steps.join(" ")
    )))
}

/// The credentials and the personal data in pasted text.
pub fn sensitive(ctx: &Context, text: &str) -> Vec<Finding> {
    let mut found = Scanner::new(ctx.config()).find_wrapped(text);
    found.extend(personal::find(ctx, &ctx.settings(), text));
    secrets::merge(found)
}

/// Puts the clean copy where the person can take it, and says where that is.
fn hand_back(ctx: &Context, settings: &Settings, clean: &str) -> String {
    if ctx.event.is_by_hand() || ctx.config().switches(&HOOK).shadow {
        return "`tenter run paste-guard --sanitize` prints a clean copy.".into();
    }
    let clean = without_paste_tags(clean);
    let copies = |(program, args): &(&str, &[&str])| {
        let deadline = Instant::now() + Duration::from_secs(2);
        // Looked for first, since a start that fails costs nearly as much as one that works.
        which::which(program).is_ok()
            && process::hand_over(deadline, Command::new(program).args(*args), clean.as_bytes())
    };
    if settings.clipboard && CLIPBOARDS.iter().any(copies) {
        return "A clean copy is on the clipboard. Send that instead.".into();
    }
    let save = || -> Result<_> {
        let folder = ctx.dirs.state()?.join("pastes");
        state::remove_older(&folder, Duration::from_hours(24));
        let file = folder.join(format!("{}.txt", &text::digest(&clean)[..8]));
        state::write_bytes(&file, clean.as_bytes())?;
        Ok(file)
    };
    match save() {
        Ok(file) => format!("A clean copy is in {}. Send that instead.", file.display()),
        Err(_) => "Take that out and send it again.".into(),
    }
}

/// The client wraps a long paste in tags, and would wrap the copy again.
fn without_paste_tags(prompt: &str) -> String {
    let is_tag = |line: &str| {
        line.trim_start_matches(['<', '/']).starts_with("pasted_content id=")
            && line.trim_end().ends_with("\">")
    };
    prompt.split_inclusive('\n').filter(|line| !is_tag(line)).collect()
}

fn drill(_: &std::path::Path) -> Result<String> {
    Ok(json!({"prompt": format!("Use ghp_{}", secrets::sample("drill", 36))}).to_string())
}
