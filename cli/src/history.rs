//! Reads the decision log from its end, so that recent verdicts cost the same in a log of any size.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;

use anstyle::Style;
use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use memchr::memmem::Finder;
use tenter::decisions::{self, Decision, Outcome};
use tenter::dirs::Dirs;
use tenter::state::Stored;
use tenter::text;

use crate::ui;

/// Which verdicts to read.
#[derive(Default)]
pub struct Filter {
    pub since: Option<Timestamp>,
    /// Fields with the exact value of each, the rarest first.
    pub fields: Vec<(&'static str, String)>,
}

impl Filter {
    pub fn is_too_old(&self, time: Timestamp) -> bool {
        self.since.is_some_and(|since| time < since)
    }

    /// Visits the lines that have the fields, the newest first, but none of a later release.
    pub fn visit(
        &self,
        dirs: &Dirs,
        mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        // A quote within a value is escaped, so these match only the fields themselves.
        let fields = self
            .fields
            .iter()
            .map(|(field, value)| format!("\"{field}\":{}", serde_json::json!(value)));
        let needles: Vec<_> =
            fields.chain([format!("\"version\":{},", Decision::VERSION)]).collect();
        let finders: Vec<_> = needles.iter().map(Finder::new).collect();
        let mut visit_block = |mut block: &[u8]| {
            // Searching forwards is far quicker, and rules out most blocks of a narrow search.
            if finders.iter().any(|finder| finder.find(block).is_none()) {
                return ControlFlow::Continue(());
            }
            while !block.is_empty() {
                let start = memchr::memrchr(b'\n', block);
                let line = &block[start.map_or(0, |at| at + 1)..];
                block = &block[..start.unwrap_or(0)];
                if finders.iter().all(|finder| finder.find(line).is_some()) {
                    visit(line)?;
                }
            }
            ControlFlow::Continue(())
        };
        for path in decisions::files(dirs)? {
            match File::open(&path).and_then(|file| blocks_backwards(&file, &mut visit_block)) {
                Ok(ControlFlow::Break(())) => break,
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(error).with_context(|| format!("cannot read {}", path.display()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// At most `limit` verdicts, the newest first.
    pub fn newest(&self, dirs: &Dirs, limit: usize) -> Result<Vec<Decision>> {
        let mut found = Vec::new();
        self.visit(dirs, |line| {
            match serde_json::from_slice::<Decision>(line) {
                Ok(it) if self.is_too_old(it.time) => {
                    return ControlFlow::Break(());
                }
                decision => found.extend(decision),
            }
            if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        found.truncate(limit);
        Ok(found)
    }
}

/// Visits runs of whole lines. A line longer than a block is no record, and arrives in pieces.
fn blocks_backwards(
    file: &File,
    visit: &mut impl FnMut(&[u8]) -> ControlFlow<()>,
) -> io::Result<ControlFlow<()>> {
    const BLOCK: usize = 128 << 10;
    let (mut buffer, mut end) = (vec![0; BLOCK], file.metadata()?.len());
    while end > 0 {
        let start = end.saturating_sub(BLOCK as u64);
        let block = &mut buffer[..(end - start) as usize];
        file.read_exact_at(block, start)?;
        let cut_line = memchr::memchr(b'\n', block).filter(|at| start > 0 && *at < block.len() - 1);
        let skipped = cut_line.unwrap_or(0);
        if visit(&block[skipped..]).is_break() {
            return Ok(ControlFlow::Break(()));
        }
        end = start + skipped as u64;
    }
    Ok(ControlFlow::Continue(()))
}

/// What each hook last said about the call with this id, the newest first. Never empty.
pub fn of_call(dirs: &Dirs, id: &str) -> Result<Vec<Decision>> {
    let fields = vec![("id", id.trim().to_lowercase())];
    let mut found = Filter { fields, since: None }.newest(dirs, 50)?;
    if found.is_empty() {
        let recent = Filter::default().newest(dirs, 500)?;
        let ids = recent.iter().filter_map(|decision| decision.id.as_deref());
        let is_meant =
            |known: &&str| text::is_slip(id, known) || id.len() >= 4 && known.starts_with(id);
        let suggestion = text::suggestion(id, ids.filter(is_meant));
        let log = dirs.show(&decisions::files(dirs)?[0]);
        bail!(
            "no call with the id `{id}` is in {log}.{suggestion} `tenter log` lists the recent ones."
        );
    }
    let mut hooks = std::collections::HashSet::new();
    found.retain(|decision| hooks.insert(decision.hook.clone()));
    Ok(found)
}

/// Each outcome, with its name in the log and its colour.
pub const OUTCOMES: [(Outcome, &str, Style); 7] = [
    (Outcome::Block, "block", ui::BAD),
    (Outcome::Ask, "ask", ui::WARN),
    (Outcome::Allowed, "allowed", ui::GOOD),
    (Outcome::Redact, "redact", ui::WARN),
    (Outcome::Note, "note", Style::new()),
    (Outcome::Notice, "notice", Style::new()),
    (Outcome::Error, "error", ui::BAD),
];

/// "block", or "block (shadow)", in its colour.
pub fn verdict(decision: &Decision) -> String {
    let named = OUTCOMES.iter().find(|(outcome, ..)| *outcome == decision.verdict);
    named.map_or(String::new(), |(_, name, style)| match decision.shadow {
        true => ui::paint(ui::DIM, format!("{name} (shadow)")),
        false => ui::paint(*style, name),
    })
}
