use std::fs;

use super::check;

fn monorepo() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in [
        (
            "package.json",
            r#"{"name": "top", "scripts": {"build": "turbo run build", "tidy": "x top"}}"#,
        ),
        (
            "pnpm-workspace.yaml",
            "packages:\r\n  - 'apps/*' # sites\r\n  - libs/**\r\n  - '!**/old/**'\r\ncatalog:\r\n  - demo\r\n",
        ),
        (
            "turbo.json",
            r#"{"tasks": {"build": {"dependsOn": ["^build"]}, "e2e": {"dependsOn": ["@a/db#seed", "e2e"]}, "//#tidy": {}}}"#,
        ),
        ("nx.json", r#"{"targetDefaults": {"build": {"dependsOn": ["^build"]}}}"#),
        (
            "apps/web/package.json",
            r#"{"name": "web", "dependencies": {"@a/db": "*"}, "scripts": {"build": "x web", "e2e": "x e2e"}}"#,
        ),
        (
            "libs/data/db/package.json",
            r#"{"name": "@a/db", "scripts": {"build": "x db", "seed": "x seed", "db:wipe": "x wipe"}}"#,
        ),
        ("libs/old/package.json", r#"{"scripts": {"build": "x old"}}"#),
        ("libs/data/db/node_modules/a/package.json", r#"{"scripts": {"build": "x dependency"}}"#),
        ("demo/package.json", r#"{"scripts": {"build": "x demo"}}"#),
        (
            "tools/ops/project.json",
            r#"{"name": "ops", "tags": ["infra"], "targets": {
            "wipe": {"command": "x {projectRoot} {args.to}", "dependsOn": [{"projects": ["@a/db"], "target": "seed"}]},
            "ship": {"options": {"cwd": "{projectRoot}", "commands": ["x 1", {"command": "x 2"}]}, "configurations": {"prod": {"commands": ["x prod"]}}}}}"#,
        ),
    ] {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    dir
}

const WEB: &str = "[apps/web] web";
const DB: &str = "[libs/data/db] db";
const SEED: &str = "[libs/data/db] seed";

#[test]
fn filters_choose_among_the_packages_that_a_workspace_lists() {
    check(
        monorepo().path(),
        &[
            ("pnpm -r build", &[WEB, DB]),
            (
                "pnpm -F '!web' build; pnpm -F './libs/**' build; pnpm -F 'web^...' build",
                &[DB, DB, DB],
            ),
            ("pnpm -F ...db build", &[WEB, DB]),
            ("cd apps/web; pnpm -w tidy", &["top"]),
            ("pnpm -F web exec x web; npm exec -w web -- x web", &[WEB, WEB]),
            (
                "yarn workspaces run seed; yarn workspaces foreach -Ap --exclude web run build",
                &[SEED, DB],
            ),
            ("lerna run build --scope web; lerna list", &[WEB]),
        ],
    );
}

#[test]
fn turborepo_is_followed_into_each_task_and_those_that_it_needs() {
    check(
        monorepo().path(),
        &[
            ("npm run build", &[DB, WEB]),
            ("npx turbo build -F web -- 1", &[DB, "[apps/web] web|1"]),
            ("turbo run build --filter=web --only; turbo @a/db#build", &[WEB, DB]),
            ("cd libs/data/db && pnpm turbo --ui stream build", &[DB]),
            ("turbo e2e tidy", &[SEED, "[apps/web] e2e", "top"]),
            (
                "turbo build --dry=json; turbo run build --graph; turbo prune build; turbo tidy -F web; turbo",
                &[],
            ),
        ],
    );
}

#[test]
fn nx_is_followed_into_scripts_and_commands() {
    check(
        monorepo().path(),
        &[
            ("nx run web:build", &[DB, WEB]),
            ("nx build @a/db; cd libs/data/db; nx seed", &[DB, SEED]),
            ("nx run @a/db:db:wipe", &["[libs/data/db] wipe"]),
            ("nx run-many -t build seed tidy --exclude web", &[DB, SEED]),
            ("nx affected --targets=seed,e2e", &[SEED, "[apps/web] e2e"]),
            ("nx run-many -t wipe build -p tag:infra", &[SEED, "tools/ops|…"]),
            (
                "nx ship ops; nx run ops:ship:prod",
                &["[tools/ops] 1", "[tools/ops] 2", "[tools/ops] prod"],
            ),
            ("nx build web --graph; nx show project web; nx build ops; nx", &[]),
        ],
    );
}
