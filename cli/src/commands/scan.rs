use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;
use std::{env, fs, io, thread};

use anyhow::{Context, Result, ensure};
use ignore::{WalkBuilder, WalkState};
use serde_json::json;
use tenter::config::Config;
use tenter::dirs::Dirs;
use tenter::git::Repo;
use tenter::protocol::MAX_PAYLOAD;
use tenter::secrets::{Leak, Scanner};
use tenter::{files, text};

use crate::ui::{self, eprintln, paint, println};

/// Look for secrets in files
///
/// Honours ignore files and the settings of secret-scanner, and never prints a value. Exits 1 on a
/// finding, and 2 if there was none but a file could not be scanned or a rule could not be used.
#[derive(clap::Args)]
pub struct Args {
    /// Files and folders [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Scan what the next commit adds
    #[arg(long)]
    staged: bool,
    /// Print the findings as a JSON array
    #[arg(long)]
    json: bool,
}

/// A file and what was found in it.
type Scanned = Result<(PathBuf, Vec<Leak>)>;

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let config = Config::load(&dirs);
        let scanner = Scanner::new(&config);
        let problems: Vec<_> = config.problems().iter().map(ToString::to_string).collect();
        problems.iter().chain(&scanner.faults()).for_each(|it| ui::warn(text::clean(it)));

        let results = match self.staged {
            true => self.staged(&scanner, &dirs).unwrap_or_else(|error| vec![Err(error)]),
            false => self.walk(&scanner, dirs.project()),
        };
        let (mut found, mut scanned, mut failed) =
            (Vec::new(), 0, !scanner.has_every_rule(&config));
        for result in results {
            match result {
                Ok((path, leaks)) => {
                    scanned += 1;
                    found.extend(
                        leaks.into_iter().filter(|it| !it.is_marked).map(|it| (path.clone(), it)),
                    );
                }
                Err(error) => {
                    failed = true;
                    ui::error(text::clean(&format!("{error:#}")));
                }
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        self.report(&found, scanned);
        Ok(ExitCode::from(if found.is_empty() { 2 * u8::from(failed) } else { 1 }))
    }

    fn walk(&self, scanner: &Scanner, project: &Path) -> Vec<Scanned> {
        let mut walk = WalkBuilder::new(self.paths.first().map_or(".".as_ref(), PathBuf::as_path));
        self.paths.iter().skip(1).for_each(|path| _ = walk.add(path));
        walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
        walk.threads(thread::available_parallelism().map_or(1, usize::from));

        let progress = ui::progress("{spinner} Scanned {human_pos} files", None);
        let (sender, results) = mpsc::channel();
        let scan =
            |entry: Result<ignore::DirEntry, ignore::Error>| -> Option<Scanned> {
                let path = match entry {
                    Ok(entry) => entry.file_type()?.is_file().then(|| entry.into_path())?,
                    Err(error) => return Some(Err(error.into())),
                };
                let is_excluded = scanner.excludes_from(project, &std::path::absolute(&path).ok()?);
                let text = (!is_excluded).then(|| read(&path))?;
                let text =
                    text.with_context(|| format!("cannot scan {}", path.display())).transpose()?;
                progress.inc(1);
                Some(text.map(|text| {
                    (path.strip_prefix(".").unwrap_or(&path).into(), scanner.scan(text))
                }))
            };
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                scan(entry).map(|result| sender.send(result));
                WalkState::Continue
            })
        });
        progress.finish_and_clear();
        results.try_iter().collect()
    }

    fn staged(&self, scanner: &Scanner, dirs: &Dirs) -> Result<Vec<Scanned>> {
        let repo = Repo::discover(&dirs.cwd).context("--staged needs a git repository")?;
        let mut diff = repo.command();
        // In a pre-commit hook, `git commit -a` has an index of its own.
        diff.envs(
            env::var_os("GIT_INDEX_FILE").map(|index| ("GIT_INDEX_FILE", dirs.cwd.join(index))),
        );
        diff.args([
            "diff",
            "--cached",
            "--raw",
            "-z",
            "--no-abbrev",
            "-M",
            "--diff-filter=AMRT",
            "--",
        ]);
        let listing = repo.output(diff.args(self.paths.iter().map(|path| dirs.cwd.join(path))))?;
        let blob = |id: &str| -> Result<_> {
            let by_library = repo.objects().ok().and_then(|it| it.find_blob(id.parse().ok()?).ok());
            match by_library {
                _ if id.bytes().all(|digit| digit == b'0') => Ok(Vec::new()),
                Some(blob) => Ok(blob.content().to_vec()),
                None => repo.output(repo.command().args(["cat-file", "blob", id])),
            }
        };

        let (mut fields, mut results) = (listing.split(|byte| *byte == 0), Vec::new());
        while let Some(header) = fields.next().map(String::from_utf8_lossy) {
            let [old_mode, mode, old, new, status] = header.split(' ').collect::<Vec<_>>()[..]
            else {
                break;
            };
            let name = fields
                .nth(usize::from(status.starts_with('R')))
                .context("git's list was cut off")?;
            let path = Path::new(OsStr::from_bytes(name));
            let is_submodule = |mode: &str| mode.ends_with("160000");
            if !is_submodule(mode) && !scanner.excludes_from(dirs.project(), &repo.root.join(path))
            {
                let old = if is_submodule(old_mode) { None } else { as_text(blob(old)?) };
                let leaks =
                    as_text(blob(new)?).map(|new| scanner.added(old.unwrap_or_default(), new));
                results.extend(leaks.map(|leaks| Ok((path.into(), leaks))));
            }
        }
        Ok(results)
    }

    fn report(&self, found: &[(PathBuf, Leak)], scanned: usize) {
        if self.json {
            let entries = found.iter().map(|(path, Leak { finding, line, fingerprint, .. })| {
                let path = tenter::secrets::redact(&path.to_string_lossy()).into_owned();
                json!({"path": path, "line": line, "kind": finding.kind, "fingerprint": fingerprint})
            });
            return println!("{:#}", json!(entries.collect::<Vec<_>>()));
        }
        for (path, Leak { finding, line, fingerprint, .. }) in found {
            let place =
                format!("{}:{line}", text::clean(&files::one_line(&path.to_string_lossy())));
            let fingerprint = paint(ui::DIM, format!("(fingerprint {fingerprint})"));
            println!("{}: {} {fingerprint}", paint(ui::CODE, place), finding.kind);
        }
        let scanned = text::count(scanned, "file");
        if found.is_empty() {
            return eprintln!("No secrets in {scanned}.");
        }
        eprintln!(
            "\nFound {} in a scan of {scanned}. Rotate any that is real. To pass one that is not, mark \
             its line `tenter:allow` or add its fingerprint to `allow` under [secret-scanner].",
            text::count(found.len(), "secret")
        );
    }
}

/// `None` for a binary file, of which only the start is read.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::with_capacity(8192));
    io::Read::by_ref(&mut file).take(8000).read_to_end(&mut bytes)?;
    if bytes.contains(&0) && utf16(&bytes).is_none() {
        return Ok(None);
    }
    ensure!(
        file.metadata()?.len() <= MAX_PAYLOAD,
        "it is over the limit of {} MB",
        MAX_PAYLOAD >> 20
    );
    file.read_to_end(&mut bytes)?;
    Ok(as_text(bytes))
}

/// Like git, it takes a file with a zero byte near its start for binary.
fn as_text(bytes: Vec<u8>) -> Option<Vec<u8>> {
    match utf16(&bytes) {
        Some(unit) => {
            let units: Vec<_> = bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect();
            Some(String::from_utf16_lossy(&units).into())
        }
        None => (!bytes[..bytes.len().min(8000)].contains(&0)).then_some(bytes),
    }
}

/// How to read a file that PowerShell saved.
fn utf16(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}
