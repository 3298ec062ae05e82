//! The command that a project uses for each job.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tenter::shell::is_among;
use tenter::{dirs, files, text};

use super::project::Project;
use super::readers::Reader;
use super::run::{Check, Invocation};
use super::tools::{self, Job, Needs, Place, Tool};
use super::{cargo, scripts};

const CONFIG_EXTENSIONS: &str = "js mjs cjs ts mts cts json json5 yaml yml toml";
const VIRTUAL_ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];

impl<'a> Project<'a> {
    /// The command for a job on these files or, given none, on the whole project. `None` if the
    /// project has no tool for it, and an error if it has one that is not installed.
    pub fn check(&self, job: Job, files: &[&Path]) -> Result<Option<Check<'a>>> {
        let Some((tool, invocation)) = self.invocation(job, files)? else { return Ok(None) };
        let is_own = self.language.row.command(job).is_some() && job != Job::Test;
        Ok(Some(Check {
            ctx: self.ctx,
            job,
            tool,
            invocation,
            pattern: self.language.row.pattern.clone().filter(|_| is_own),
            trigger: self.file.clone(),
            watched: self.tree().into(),
            heap_mb: None,
        }))
    }

    fn invocation(&self, job: Job, files: &[&Path]) -> Result<Option<(Tool, Invocation)>> {
        if let Some(words) = self.language.row.command(job) {
            let reader = if job == Job::Test { Reader::Tests } else { tools::TOOL.reader };
            return Ok(self.own(job, words, files).map(|it| (Tool { reader, ..tools::TOOL }, it)));
        }
        let Some((tool, sign)) = self.choose(job, files)? else { return Ok(None) };
        let words = tool.command.split(' ');
        Ok(self.fill(job, tool, sign.as_deref(), words, files).map(|it| (*tool, it)))
    }

    /// One of the user's own commands.
    pub(super) fn own(&self, job: Job, words: &[String], files: &[&Path]) -> Option<Invocation> {
        self.fill(job, &tools::TOOL, None, words.iter().map(String::as_str), files)
    }

    /// The built-in tool that the project uses, and the file that shows it.
    pub(super) fn choose(
        &self,
        job: Job,
        files: &[&Path],
    ) -> Result<Option<(&'static Tool, Option<PathBuf>)>> {
        let fits = |tool: &&Tool| {
            let takes = |file: &&Path| {
                tool.extensions.is_empty() || is_among(tool.extensions, &files::extension(file))
            };
            tool.jobs.contains(&job) && (files.is_empty() || files.iter().any(takes))
        };
        let tools = self.language.tools().iter().filter(fits);
        let mut candidates: Vec<_> = tools.map(|tool| (tool, self.sign(tool))).collect();
        candidates
            .sort_by_key(|(_, sign)| sign.as_ref().map_or(usize::MAX, |(distance, _)| *distance));
        let mut missing = None;
        for (tool, sign) in candidates {
            let program = tool.command.split(' ').next().unwrap_or_default();
            let is_installed = || self.installed(program).is_some();
            let is_on_path = || which::which(program).is_ok();
            let is_used = match (tool.needs, &sign) {
                (Needs::Nothing, _) => true,
                (Needs::Path, _) => is_on_path(),
                (Needs::Sign, None) => false,
                (Needs::SignOrInstall, None) => {
                    missing.is_none() && is_installed() && !self.is_incidental(tool, program)
                }
                (_, Some(_)) => {
                    let is_there = is_installed() || !self.pins(tool, program) && is_on_path();
                    missing = missing.or((!is_there).then_some(program));
                    is_there && missing.is_none()
                }
            };
            if is_used {
                return Ok(Some((tool, sign.map(|(_, sign)| sign))));
            }
        }
        match missing {
            Some(program) => {
                bail!("`{program}` is not installed in {}", self.ctx.dirs.show(&self.root))
            }
            None => Ok(None),
        }
    }

    /// The file's folder and those above it.
    fn folders(&self) -> impl Iterator<Item = &Path> {
        self.file.ancestors().skip(1).take_while(|dir| dir.starts_with(&self.top))
    }

    /// The nearest of a tool's signs, and how many folders up it lies.
    fn sign(&self, tool: &Tool) -> Option<(usize, PathBuf)> {
        let found_in = |dir: &Path, sign: &str| {
            let (name, needle) = sign.split_once(':').unwrap_or((sign, ""));
            let mut paths = match name.strip_suffix('*') {
                Some(stem) => {
                    CONFIG_EXTENSIONS.split(' ').map(|it| dir.join(format!("{stem}{it}"))).collect()
                }
                None => vec![dir.join(name)],
            };
            paths.retain(|path| path.is_file());
            paths.into_iter().find(|path| needle.is_empty() || holds(path, needle))
        };
        let nearest = self.folders().enumerate().find_map(|(distance, dir)| {
            Some((distance, tool.signs.iter().find_map(|sign| found_in(dir, sign))?))
        });
        nearest.filter(|(_, sign)| (tool.when)(sign))
    }

    fn environment(&self) -> Option<&Path> {
        let within = self.folders().flat_map(|dir| VIRTUAL_ENVIRONMENTS.map(|name| dir.join(name)));
        let mut all = within.chain(dirs::from_env("VIRTUAL_ENV"));
        self.environment.get_or_init(|| all.find(|dir| dir.join("bin").is_dir())).as_deref()
    }

    /// The folders of the programs that the project installs, nearest first.
    fn program_folders(&self) -> Vec<PathBuf> {
        if self.language.name == "python" {
            return Vec::from_iter(self.environment().map(|dir| dir.join("bin")));
        }
        self.folders().map(|dir| dir.join("node_modules/.bin")).filter(|dir| dir.is_dir()).collect()
    }

    fn installed(&self, program: &str) -> Option<PathBuf> {
        self.program_folders().into_iter().map(|dir| dir.join(program)).find(|it| it.is_file())
    }

    /// Whether only the project's own copy will do. Another would judge the code without its
    /// dependencies, or by another version's rules.
    fn pins(&self, tool: &Tool, program: &str) -> bool {
        if self.language.name == "python" {
            return tool.imports && self.environment().is_some();
        }
        let package = format!("{}\":", if program == "tsc" { "typescript" } else { program });
        program != "npm" && self.folders().any(|dir| holds(&dir.join("package.json"), &package))
    }

    /// Whether it is in `node_modules` only because a package that the project lists needs it.
    fn is_incidental(&self, tool: &Tool, program: &str) -> bool {
        let lists_packages = |dir: &Path| holds(&dir.join("package.json"), "ependencies\"");
        self.language.name == "javascript"
            && !self.pins(tool, program)
            && self.folders().any(lists_packages)
    }

    /// `None` for an empty command, and for one that cannot be narrowed to these files.
    pub(super) fn fill<'w>(
        &self,
        job: Job,
        tool: &Tool,
        sign: Option<&Path>,
        mut words: impl Iterator<Item = &'w str>,
        files: &[&Path],
    ) -> Option<Invocation> {
        let home = sign.and_then(Path::parent).unwrap_or(&self.root);
        let dir = match tool.runs_in {
            Place::Root => &self.root,
            Place::Sign => home,
            Place::Beside(name) => {
                self.folders().find(|dir| dir.join(name).is_file()).unwrap_or(home)
            }
            Place::Folder => self.file.parent()?,
        };
        let name = words.next()?;
        let program = match name.contains('/') {
            true => dirs::normalize(&dir.join(name)),
            false => self.installed(name).unwrap_or_else(|| name.into()),
        };
        let mut args = Vec::new();
        for word in words {
            args.extend(self.expand(word, job, dir, sign, files)?);
        }

        let unset = tool.env.iter().filter(|(name, _)| env::var_os(name).is_none());
        let fill_in = |value: &str| value.replace("{root}", &self.root.to_string_lossy());
        let mut env: Vec<_> = unset.map(|(name, value)| (*name, fill_in(value).into())).collect();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = self.program_folders().into_iter().chain(env::split_paths(&inherited));
        env.extend(env::join_paths(path).map(|path| ("PATH", path)));
        Some(Invocation { program, args, dir: dir.into(), env })
    }

    /// The arguments that one word of a command stands for.
    fn expand(
        &self,
        word: &str,
        job: Job,
        dir: &Path,
        sign: Option<&Path>,
        files: &[&Path],
    ) -> Option<Vec<String>> {
        let written = |path: &Path| path.to_string_lossy().into_owned();
        let each_file = |word: &str| match files {
            [] if job == Job::Test => Vec::new(),
            [] => vec![word.replace("{file}", &written(&self.root))],
            _ => files.iter().map(|file| word.replace("{file}", &written(file))).collect(),
        };
        let package = |file: &&Path| {
            Some(written(&Path::new(".").join(file.parent()?.strip_prefix(dir).ok()?)))
        };
        Some(match word {
            "{package}" if files.is_empty() => vec!["./...".into()],
            "{package}" => files.iter().map(package).collect::<Option<_>>()?,
            "{target}" | "{jest_paths}" | "{script_file}" if files.is_empty() => Vec::new(),
            "{target}" => cargo::target(&self.root, files[0])?,
            "{jest_paths}" => vec!["--runTestsByPath".into()],
            "{script_file}" => scripts::takes_a_file(&scripts::test_script(sign?)?, dir)
                .then(|| each_file("{file}"))?,
            "{edition}" => vec![cargo::edition(&self.root)],
            "{sign}" => vec![written(sign?)],
            "{python_syntax}" => vec![tools::PYTHON_SYNTAX.into()],
            _ if word.contains("{file}") => each_file(word),
            _ if word.contains("{cache}") => {
                let folder =
                    self.ctx.dirs.state().unwrap_or_else(|_| env::temp_dir().join("tenter"));
                let cache = folder.join("checks").join(text::digest(written(dir)));
                vec![word.replace("{cache}", &written(&cache))]
            }
            _ => vec![word.into()],
        })
    }
}

fn holds(file: &Path, needle: &str) -> bool {
    files::read_text(file).is_some_and(|text| text.contains(needle))
}
