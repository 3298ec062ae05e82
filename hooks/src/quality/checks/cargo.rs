//! What a crate's manifest and layout say about one of its files.

use std::path::Path;

use tenter::files;
use toml::Value;

fn manifest(root: &Path) -> Option<Value> {
    toml::from_str(&files::read_text(&root.join("Cargo.toml"))?).ok()
}

pub fn edition(root: &Path) -> String {
    let own = manifest(root).and_then(|it| it.get("package")?.get("edition").cloned());
    let inherited = || {
        let workspace =
            root.ancestors().find_map(|dir| manifest(dir)?.get("workspace").cloned())?;
        workspace.get("package")?.get("edition").cloned()
    };
    let edition = own.and_then(|own| if own.is_str() { Some(own) } else { inherited() });
    edition.as_ref().and_then(Value::as_str).unwrap_or("2015").into()
}

/// The arguments of `cargo test` that select a file's tests. `None` if no target is known to own it.
pub fn target(root: &Path, file: &Path) -> Option<Vec<String>> {
    let manifest = manifest(root)?;
    let declared = |kind: &str| {
        let is_its = |it: &&Value| {
            it.get("path").and_then(Value::as_str).is_some_and(|it| root.join(it) == file)
        };
        let target = manifest.get(kind)?.as_array()?.iter().find(is_its)?;
        Some(vec![format!("--{kind}"), target.get("name")?.as_str()?.into()])
    };
    if let Some(target) = declared("test").or_else(|| declared("bin")) {
        return Some(target);
    }
    let library = manifest.get("lib").and_then(|lib| lib.get("path")?.as_str());
    let library = root.join(library.unwrap_or("src/lib.rs"));
    let path = file.strip_prefix(root).ok()?.with_extension("");
    let parts: Vec<_> = path.iter().filter_map(|part| part.to_str()).collect();
    let has = |path: String| root.join(path).is_file();
    let (target, modules): (&[&str], &[&str]) = match parts[..] {
        _ if file == library => (&["--lib"], &[]),
        ["src", "main"] => (&["--bin", manifest.get("package")?.get("name")?.as_str()?], &[]),
        ["tests", name] => (&["--test", name], &[]),
        ["tests", name, ..] if has(format!("tests/{name}/main.rs")) => {
            (&["--test", name], &parts[2..])
        }
        ["src", "bin", name, ..] => (&["--bin", name], &parts[3..]),
        ["src", ..] if !library.is_file() => (&["--bins"], &parts[1..]),
        ["src", ..] if has("src/main.rs".into()) => (&["--lib", "--bins"], &parts[1..]),
        ["src", ..] => (&["--lib"], &parts[1..]),
        _ => return None,
    };
    let filter = match modules {
        [] | ["main"] => None,
        [modules @ .., "mod"] | modules => Some(modules.join("::") + "::"),
    };
    Some(target.iter().map(|it| (*it).to_owned()).chain(filter).collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_selects_its_own_target_and_module() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join("member");
        for (path, text) in [
            ("../Cargo.toml", "[workspace.package]\nedition = '2021'"),
            (
                "Cargo.toml",
                "[package]\nname = 'app'\nedition.workspace = true\n[[bin]]\nname = 'x'\npath = 'src/cli.rs'",
            ),
            ("src/lib.rs", ""),
            ("tests/it/main.rs", ""),
        ] {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        for (file, args) in [
            ("src/lib.rs", "--lib"),
            ("src/main.rs", "--bin app"),
            ("src/cli.rs", "--bin x"),
            ("src/a/b.rs", "--lib a::b::"),
            ("src/a/mod.rs", "--lib a::"),
            ("src/bin/tool.rs", "--bin tool"),
            ("src/bin/tool/main.rs", "--bin tool"),
            ("tests/api.rs", "--test api"),
            ("tests/it/login.rs", "--test it login::"),
            ("tests/common/mod.rs", ""),
            ("build.rs", ""),
        ] {
            assert_eq!(
                target(&root, &root.join(file)).unwrap_or_default().join(" "),
                args,
                "{file}"
            );
        }
        assert_eq!(edition(&root), "2021");
    }
}
