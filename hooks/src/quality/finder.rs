//! The test finder: which tests go with a source file.

use std::fs;
use std::path::{Path, PathBuf};

use tenter::files;
use tenter::shell::is_among;
use walkdir::{DirEntry, WalkDir};

use super::checks::{Project, tree};

/// Whether a file, given from its project's root, is a test or supports one.
pub fn is_test(path: &Path) -> bool {
    let folders = path.parent().into_iter().flatten().filter_map(|it| it.to_str());
    files::is_test(path)
        || files::name(path).ends_with("_spec.rb")
        || is_among("tests.py tests.rs", files::name(path))
        || folders.into_iter().any(is_test_folder)
}

/// Besides the usual names: Swift's `Tests`, .NET's `App.Tests` and Gradle's `commonTest`.
fn is_test_folder(name: &str) -> bool {
    files::is_test(&Path::new(name).join("_"))
        || name == "Tests"
        || name.contains('.') && name.ends_with("Tests")
        || name.ends_with(".Test")
        || is_among("commonTest jvmTest androidTest integrationTest", name)
}

pub fn has_inline_tests(file: &Path, text: &str) -> bool {
    let is_test_attribute = |line: &str| {
        ["#[cfg(test)]", "#[cfg(all(test", "#[test]", "#[tokio::test"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    files::extension(file) == "rs" && text.lines().map(str::trim_start).any(is_test_attribute)
}

/// The files that hold the tests of the project's file. It is among them if it has its own.
pub fn tests_of(project: &Project) -> Vec<PathBuf> {
    let file = &*project.file;
    if is_test(project.relative()) {
        return vec![file.into()];
    }
    let folder = file.parent().unwrap_or(file);
    let stems = stems(file);
    let is_code = |path: &Path| project.language.has_file(path) && path.is_file();
    let is_its = |path: &Path| stems.contains(&subject(path).to_lowercase()) && is_code(path);

    let mut beside = entries(folder).filter(|path| is_test(files::name(path).as_ref()));
    if project.language.name == "go" {
        return Vec::from_iter(beside.find(|path| is_code(path)));
    }
    let mut tests: Vec<_> = beside.filter(|path| is_its(path)).collect();
    if files::extension(file) == "rs"
        && has_inline_tests(file, &files::read_text(file).unwrap_or_default())
    {
        tests.push(file.into());
    }

    // A folder of tests serves the code beside and below it, so a sibling module's does not count.
    let homes = folder.ancestors().take_while(|dir| dir.starts_with(&project.root));
    let folders =
        homes.flat_map(entries).filter(|it| is_test_folder(files::name(it)) && it.is_dir());
    let apart: Vec<_> = folders.flat_map(|it| files_in(&it, project, is_its)).collect();
    // Of several with the same name, those that mirror the most of the source's folders.
    let likeness = |test: &Path| {
        let own = test
            .parent()
            .into_iter()
            .flatten()
            .rev()
            .filter(|it| !it.to_str().is_some_and(is_test_folder));
        own.zip(folder.iter().rev()).take_while(|(a, b)| a == b).count()
    };
    let best = apart.iter().map(|it| likeness(it)).max();
    tests.extend(apart.into_iter().filter(|it| Some(likeness(it)) == best));
    tests.sort();
    tests
}

/// The wanted files under a folder, without those that are ignored.
fn files_in(folder: &Path, project: &Project, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    const SMALL: usize = 1000;
    let is_own = |it: &DirEntry| !(it.file_type().is_dir() && tree::is_foreign(it.file_name()));
    let mut all = WalkDir::new(folder).into_iter().filter_entry(is_own).flatten();
    let found: Vec<_> =
        all.by_ref().take(SMALL).map(DirEntry::into_path).filter(|it| is_wanted(it)).collect();
    // Compiling the ignore rules takes longer than all this, and committed files need none.
    if all.next().is_none() && project.has_committed(&found) {
        return found;
    }
    tree::walk(folder).map(|it| it.into_path()).filter(|it| is_wanted(it)).collect()
}

/// Where a test for the project's file would go.
pub fn suggested_path(project: &Project) -> PathBuf {
    let folder = project.relative().parent().unwrap_or(Path::new(""));
    let template = match project.language.name == "ruby" && project.root.join("spec").is_dir() {
        true => "spec/{stem}_spec.rb",
        false => project.language.test_path(),
    };
    let below_main =
        folder.strip_prefix("src/main").or(folder.strip_prefix("src")).unwrap_or(folder);
    let path = template
        .replace("{dir}", &Path::new(".").join(folder).to_string_lossy())
        .replace("{below_main}", &below_main.to_string_lossy())
        .replace("{ext}", &files::extension(&project.file))
        .replace("{stem}", &project.file.file_stem().unwrap_or_default().to_string_lossy());
    tenter::dirs::normalize(&project.root.join(path))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The names that its tests may go by. A folder's main file also answers to the folder's name.
fn stems(file: &Path) -> Vec<String> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = file.parent().filter(|_| is_among("index mod __init__", &stem));
    folder.map(files::folded_name).into_iter().chain([stem]).collect()
}

/// The stem of the source that a test is named after.
fn subject(test: &Path) -> &str {
    let name = files::name(test);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let marks = [".test", ".spec", "_test", "_tests", "_spec", "Tests", "Test", "Spec", "IT"];
    marks
        .iter()
        .find_map(|mark| stem.strip_suffix(mark))
        .or(stem.strip_prefix("test_"))
        .or(stem.strip_prefix("Test"))
        .unwrap_or(stem)
}
