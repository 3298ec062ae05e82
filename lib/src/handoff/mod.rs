//! Handoffs: Markdown files that let a fresh session carry on without the old transcript.

mod identity;

use std::cmp::{Ordering, Reverse};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context as _, Result};
pub use identity::{Identity, Kind, Ownership};
use jiff::{SignedDuration, Timestamp};

use crate::context::Context;
use crate::{files, settings, state, text};

pub const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
/// Enough for any block, and all that a listing reads of each file.
const HEAD: u64 = 16 << 10;
/// No handoff is read further than this.
const MAX_SIZE: u64 = 4 << 20;

settings! {
    pub struct Settings in "handoff" {
        /// The folder of handoff files. Empty means `handoffs/` in the state folder.
        #[project(Never)]
        dir: String = String::new(),
    }
}

/// A file in the handoff folder that has an identity block.
#[derive(Debug, Clone)]
pub struct Handoff {
    pub file: PathBuf,
    pub identity: Identity,
    changed: SystemTime,
}

impl Handoff {
    pub fn open(file: &Path) -> Option<Self> {
        let changed = file.metadata().ok().filter(|meta| meta.is_file())?.modified().ok()?;
        let identity =
            Identity::parse(&files::read_start(file, HEAD).ok()?, changed.try_into().ok()?)?;
        Some(Self { file: file.into(), identity, changed })
    }

    /// What follows the block, cleaned.
    pub fn body(&self) -> Result<String> {
        let text =
            files::read_start(&self.file, MAX_SIZE)?.replace("\r\n", "\n").replace('\r', "\n");
        Ok(text::clean(identity::body(&text).trim()))
    }

    pub fn newer_first(a: &Self, b: &Self) -> Ordering {
        // The block counts whole seconds.
        (b.identity.written, b.changed, &b.file).cmp(&(a.identity.written, a.changed, &a.file))
    }

    pub fn age(&self) -> SignedDuration {
        Timestamp::now().duration_since(self.identity.written)
    }
}

/// The handoff folder. A hook that opens it lists `handoff::Settings::TABLE` in its settings.
pub struct Store {
    pub dir: PathBuf,
}

impl Store {
    pub fn open(ctx: &Context) -> Result<Self> {
        let Settings { dir } = ctx.settings();
        let dir = if dir.is_empty() {
            ctx.dirs.state()?.join("handoffs")
        } else {
            ctx.dirs.of_user(&dir)
        };
        Ok(Self { dir })
    }

    /// A session's `live` or `compact` file.
    pub fn file_of(&self, kind: Kind, session: &str) -> PathBuf {
        self.dir.join(format!("{}-{}.md", kind.name(), text::file_name(session)))
    }

    /// The session of such a file, going by its name. The client's ids are UUIDs, so a name that a
    /// person chose gives none.
    pub fn session_of(file: &Path) -> Option<&str> {
        let (kind, id) = files::name(file).strip_suffix(".md")?.split_once('-')?;
        let is_id = id.len() == 36 && id.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
        (is_id && [Kind::Live, Kind::Compact].map(Kind::name).contains(&kind)).then_some(id)
    }

    /// Where to write a reboot handoff: a name that is free, in a folder that now exists.
    /// The slug is by default the session's name, else the project's.
    pub fn reboot_path(&self, ctx: &Context, slug: Option<&str>) -> Result<PathBuf> {
        let project = || Some(ctx.dirs.project().file_name()?.to_string_lossy().into());
        let slug = slug.map(String::from).or_else(|| ctx.session().name()).or_else(project);
        let slug = slug.unwrap_or_default().to_lowercase();
        let words: Vec<_> =
            slug.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let slug = if words.is_empty() { "handoff".into() } else { words.join("-") };
        let today = Timestamp::now().to_zoned_datetime(text::local_zone()).date();
        let stem = format!("reboot-{today}-{}", &slug[..slug.floor_char_boundary(60)]);
        state::in_private_dir(&self.dir, || self.dir.metadata())
            .with_context(|| format!("cannot make {}", self.dir.display()))?;
        let names =
            std::iter::once(format!("{stem}.md")).chain((2..).map(|n| format!("{stem}-{n}.md")));
        names.map(|name| self.dir.join(name)).find(|path| !path.exists()).context("no name is free")
    }

    /// Replaces a file in one step. A new file clears out the expired ones.
    pub fn write(&self, file: &Path, identity: &Identity, body: &str) -> Result<()> {
        if !file.exists() {
            self.tidy();
        }
        state::write_bytes(
            file,
            format!("{}\n{}\n", identity.stamp(""), text::clean(body.trim())).as_bytes(),
        )
    }

    /// Its Markdown files, with a block or without.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|file| is_markdown(file))
    }

    /// The handoffs, newest first.
    pub fn list(&self) -> Vec<Handoff> {
        let mut all: Vec<_> = self.files().filter_map(|file| Handoff::open(&file)).collect();
        all.sort_by(Handoff::newer_first);
        all
    }

    /// Its Markdown files with their times of change, the latest first. It removes the expired
    /// handoffs: only files with a block, as the folder may be one of the user's own.
    pub fn tidy(&self) -> Vec<(SystemTime, PathBuf)> {
        let dated = |entry: fs::DirEntry| {
            let file = Some(entry.path()).filter(|file| is_markdown(file))?;
            let own = entry.metadata().ok()?;
            let mut changed = own.modified().ok()?;
            if own.is_symlink() {
                changed = changed.max(file.metadata().ok()?.modified().ok()?);
            }
            let has_expired = changed.elapsed().is_ok_and(|idle| idle > KEPT_FOR);
            // Whatever cannot be removed now is tried again next time.
            let is_gone =
                has_expired && Handoff::open(&file).is_some() && fs::remove_file(&file).is_ok();
            (!is_gone).then_some((changed, file))
        };
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.filter_map(dated).collect();
        files.sort_by_key(|(changed, _)| Reverse(*changed));
        files
    }
}

pub fn is_markdown(file: &Path) -> bool {
    matches!(&*files::extension(file), "md" | "markdown")
}
