mod workspaces;

use std::fs;
use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn read_in(dir: &Path, text: &str) -> Line {
    let mut dirs = Dirs::new(Some(dir));
    dirs.home = Some("/home/dev".into());
    Line::read(text, &dirs)
}

fn read(text: &str) -> Line {
    read_in(Path::new("/"), text)
}

/// Each call of `x` as `[dir] arg|arg`, with the directory left out where it is the first one.
fn calls_of_x(dir: &Path, text: &str) -> Vec<String> {
    let line = read_in(dir, text);
    assert_eq!(line.gaps, [], "{text}");
    let show = |call: &Call| {
        let args: Vec<_> = call.args.iter().map(Arg::as_str).collect();
        let place = call.dir.strip_prefix(dir).unwrap_or(&call.dir).to_string_lossy();
        line.show(&if place.is_empty() {
            args.join("|")
        } else {
            format!("[{place}] {}", args.join("|"))
        })
    };
    line.calls.iter().filter(|call| call.program() == "x").map(show).collect()
}

#[track_caller]
fn check(dir: &Path, cases: &[(&str, &[&str])]) {
    let wrong: Vec<_> = cases
        .iter()
        .map(|(text, wanted)| (text, wanted, calls_of_x(dir, text)))
        .filter(|(_, wanted, found)| found != *wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn calls_are_found_wherever_the_shell_would_run_them() {
    check(
        Path::new("/"),
        &[
            ("a && x 1 || x 2; (x 3) | { x 4; } & x 5", &["1", "2", "3", "4", "5"]),
            (
                "echo \"$(x 1)\" `x 2` <(x 3) $(( $(x 4) + 1 )) ${v:-$(x 5)}",
                &["1", "2", "3", "4", "5"],
            ),
            ("cat <<E\n$(x 1) \\$(x 0)\nE\ncat <<'E'\n$(x 0)\nE\nx 2", &["1", "2"]),
            ("y \"$(cat <<'E'\nit's (x 0)\nE\n)\"; x 1", &["1"]),
            ("echo x 0 '$(x 0)' # x 0", &[]),
            ("if a; then x 1; elif b; then x 2; else x 3; fi", &["1", "2", "3"]),
            ("case $v in a|b) x 1;; (*) x 2; esac", &["1", "2"]),
            ("f() { x \"$2\" $#; }; function g { f a 'b c'; }; g", &["b c|2"]),
            ("f() { x 0; }", &[]),
            ("[[ -n $(x 1) && a =~ ^(b|c)$ ]] && x 2", &["1", "2"]),
            ("for ((i = 0; i < 3; i++)); do x 1; done; while a; do x 2; done", &["1", "2"]),
            ("trap 'x \"$t\"' EXIT; t=late", &["late"]),
            ("x 1\r\nif a; then\r\nx 2\r\nfi\r\n", &["1", "2"]),
            ("time -p ! x 1 2>&1 >/dev/null 2", &["1|2"]),
        ],
    );
}

#[test]
fn what_cannot_be_known_is_never_empty_and_never_guessed() {
    check(
        Path::new("/"),
        &[
            ("x $NOT_SET/a \"$(y)\" ~/b $HOME", &["$NOT_SET/a|$(y …)|/home/dev/b|/home/dev"]),
            ("v=1; (v=2); v=3 y; x $v", &["1"]),
            ("v=1; sh -c 'x $v'; export v; sh -c 'x $v'", &["$v", "1"]),
            ("if a; then v=1; else v=2; fi; x $v", &["1", "2"]),
            ("a && v=1; x $v", &["1", "$v"]),
            ("v=$(a) || exit; w=1; x $w", &["1"]),
            ("x $([ -d a ] && echo 1 || echo 2)", &["1", "2"]),
            ("v=1; read v; x $v", &["…"]),
            ("printf 'a\\nb\\n' | while read -r v; do x $v; done", &["a", "b"]),
            ("f() { local v=2; }; v=1; f; x $v", &["1"]),
        ],
    );
}

#[test]
fn the_directory_follows_cd_unless_that_may_fail() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("a/b")).unwrap();
    check(
        dir.path(),
        &[
            ("cd a; x 1; (cd b); pushd b; x 2; popd; cd -; x 3", &["[a] 1", "[a/b] 2", "[a/b] 3"]),
            ("cd gone && x 1", &["[gone] 1"]),
            ("cd gone; x 1", &["1", "[gone] 1"]),
            ("cd gone || exit; x 1", &["[gone] 1"]),
            ("set -e; cd gone; x 1", &["[gone] 1"]),
            ("mkdir new; cd new; x 1", &["[new] 1"]),
            ("for d in */; do env -C $d x ${d%/}; done", &["[a] a"]),
        ],
    );
}

#[test]
fn wrappers_are_seen_through() {
    check(
        Path::new("/"),
        &[
            ("sudo -u root env A=1 timeout -s 9 5 nice -n 3 x -f", &["-f"]),
            ("stdbuf --output L flock --wait 1 f ionice --classdata 7 x 1", &["1"]),
            (
                "echo 1 | xargs --max-chars 99 x; docker run --ulimit n=1 alpine x 2",
                &["1", "[…] 2"],
            ),
            ("command -v x; sudo -l x; doas -C doas.conf x; bash -n -c x", &[]),
            (
                "sudo -c staff x 1; sg docker 'x 2'; su -G a b -c 'x 3'; xvfb-run -w 5 x 4",
                &["1", "2", "3", "4"],
            ),
            (
                "pnpm -w exec x 1; pnpm -c exec 'x 2'; npm exec -c 'x 3'; nx exec -- x 4",
                &["1", "2", "3", "4"],
            ),
            ("uv run --only-group dev -i url x 1; strace -E A=1 -P f x 2", &["1", "2"]),
            (
                "docker run --stop-timeout 1 a x 1; docker run --entrypoint sh a -c 'x 2'; docker run --entrypoint y a x 0",
                &["[…] 1", "[…] 2"],
            ),
            ("bash -lc 'x \"$1\"' _ one; eval x two; echo x three | sh", &["one", "two", "three"]),
            ("echo a b | xargs x -f; echo c | xargs -I% x %.bak", &["-f|a|b", "c.bak"]),
            (
                "nodemon -i dist -x 'x 1'; systemd-run --uid a x 2; env-cmd --file .env x 3",
                &["1", "2", "3"],
            ),
            ("find . -exec x {} +", &["$(find …)"]),
            (
                "volta run --pnpm 9 x 1; fnm exec --using 22 x -- 2; volta run y -- x",
                &["1", "--|2"],
            ),
            ("op run --env-file a -- x 1; aws-vault exec -d 1h prod x 2", &["1", "2"]),
            ("script -q /dev/null x 1; script log -c 'x 2'; script x", &["1", "2"]),
            ("arch -arm64e x 1; arch -arch arm64 -e A=1 x 2; arch -arch x", &["1", "2"]),
            ("lockf -t 0 a x 1; sandbox-exec -f a x 2; env -U me x 3; lockf x y", &["1", "2", "3"]),
            (
                "chroot -u me /a x 1; kamal app exec -d prod 'x 2'; kamal accessory exec db --reuse x 3",
                &["[…] 1", "[…] 2", "[…] 3"],
            ),
            (
                "gcloud compute ssh vm --container a -- x 1; gcloud compute ssh vm --dry-run --command x",
                &["[…] 1"],
            ),
            ("fd -x x {//}; parallel --halt now --joblog log x ::: 1", &["…", "1"]),
            ("run0 --unit a x 1; sudo --background x 2; bun exec 'x 3'", &["1", "2", "3"]),
            (
                "tmux splitw -f -l 9 'x 1'; tmux run -d 1 'x 2'; tmux send -N 2 'x 3'",
                &["1", "2", "3"],
            ),
            ("watchexec -d 9 --workdir /a x 1; poetry -C /b run x 2", &["[a] 1", "[b] 2"]),
            (
                "mise x a@1 b@2 -c 'x 1'; mise x a@1 -- x 2; mise exec -- x 3; mise run x",
                &["1", "2", "3"],
            ),
            (
                "doppler run -c dev --command 'x 1'; doppler run -c dev -- x 2; infisical run -c 'x 3'; railway run -s api x 4",
                &["1", "2", "3", "4"],
            ),
            (
                "fly ssh console -u me -r ams -C 'x 1'; ansible web --user me -T 9 -a 'x 2'; ansible web --list-hosts -a x; adb -P 1 shell x 3",
                &["[…] 1", "[…] 2", "[…] 3"],
            ),
            (
                "pixi run -e dev x 1; pixi run 'x 2 && x 3'; pixi run -n x; pixi run y 'a;x'",
                &["1", "2", "3"],
            ),
            (
                "hatch -e a run x 1; hatch run +py=3 a:x 2; hatch env run -e a -- x 3; hatch run x:y",
                &["1", "2", "3"],
            ),
            (
                "pdm run --venv a --working-dir /b x 1; pdm run -l x; rye run --pyproject a x 2",
                &["[b] 1", "2"],
            ),
            (
                "pipx run --pip-args a x 1; pipenv --python 3 run x 2; mamba run -r /a -e A=1 x 3",
                &["1", "2", "3"],
            ),
            (
                "direnv exec . x -- 1; direnv exec . y -- x; devbox run -c a x 2; dotenvx run -f a x 3",
                &["--|1", "2", "3"],
            ),
            (
                "aws --output json ecs execute-command --task a --interactive --command 'x 1'",
                &["[…] 1"],
            ),
            ("npx -y x@5 1; uv run --with y x 2; python3 -m x 3", &["1", "2", "3"]),
            ("ssh -p 22 host 'cd /srv && x ~'", &["[srv] ~"]),
            (
                "kubectl -n a exec pod -c b -- x 1; docker compose -f y exec -T db x 2",
                &["[…] 1", "[…] 2"],
            ),
            ("python3 -c \"import os; os.system('x 1')\"", &["1"]),
        ],
    );
    let places = |text| read(text).calls.last().unwrap().place;
    assert_eq!(places("docker run --rm alpine x"), Place::Throwaway);
    assert_eq!(places("docker run --rm -v /:/host alpine x"), Place::Remote);
}

#[test]
fn scripts_recipes_and_aliases_are_read() {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("run", "#!/bin/sh\ncase \"$1\" in a) x a;; b) x b;; esac\n./run \"$1\""),
        (
            "flags.sh",
            "\u{feff}go=false\nwhile [ $# -gt 0 ]; do [ $1 = --go ] && go=true; shift; done\nif $go; then x went; fi",
        ),
        (
            "package.json",
            r#"{"scripts": {"prego": "x pre", "go": "x go", "loop": "npm run loop", "test": "x test", "deploy": "x deploy", "up": "x up", "a:b": "x b", "a:b:c": "x c"}}"#,
        ),
        ("justfile", "v := '1'\ngo:\n  x {{v}}\n"),
        ("composer.json", r#"{"scripts": {"go": ["@next", "x go"], "next": "x next"}}"#),
        (
            "deno.jsonc",
            "// Tasks\n{\"tasks\": {\"a\": \"x a\", \"b\": {\"command\": \"x b\", \"dependencies\": [\"a\"]}}}",
        ),
        ("Makefile", "V = 1\nall: dep\n\t@x $(V)\ndep:\n\tx dep\n"),
    ] {
        fs::write(dir.path().join(name), text).unwrap();
    }
    check(
        dir.path(),
        &[
            ("./run b", &["b"]),
            ("bash flags.sh; sh < flags.sh", &[]),
            ("bash flags.sh -v --go", &["went"]),
            ("npm run go -- 1; yarn go; npm run loop; npm go", &["pre", "go|1", "pre", "go"]),
            ("npm t; pnpm t; bun test; bun run test", &["test", "test", "test"]),
            (
                "yarn deploy; pnpm deploy; npm --loglevel warn urn go --ignore-scripts",
                &["deploy", "go"],
            ),
            ("yarn up; yarn upgrade x; yarn add x; bun prune x; composer show x", &["up"]),
            ("run-s 'a:*'; run-p 'a:**'", &["b", "b", "c"]),
            ("composer go; deno task b", &["next", "go", "a", "b"]),
            ("just --color never --set v 2 go; just --usage go", &["2"]),
            ("make -j 4 V=2; make -n", &["dep", "2"]),
            ("cat > new.sh <<'E'\nx $1\nE\nchmod +x new.sh && ./new.sh 1", &["1"]),
            ("echo 'x 1' > run; echo 'x 2' >> run; sh run", &["1", "2"]),
            ("git -c alias.go='!x' go 1", &["1"]),
        ],
    );
}

#[test]
fn a_call_precedes_only_those_that_cannot_run_without_it() {
    let precedes = |text: &str| {
        let calls = read(text).calls;
        let index = |name| calls.iter().position(|call| call.command == name).unwrap();
        calls[index("a")].precedes.contains(&index("b"))
    };
    for text in ["a; b", "t && a && b", "(a) | t; b", "t && a || exit; b", "cd / && a; b"] {
        assert!(precedes(text), "{text}");
    }
    for text in ["a || b", "a & b", "t && a; b", "t || a; b", "if t; then a; fi; b", "b; a"] {
        assert!(!precedes(text), "{text}");
    }
}

#[test]
fn limits_are_exact_and_only_depth_counts_as_depth() {
    let nested = |levels| "echo $(".repeat(levels) + &")".repeat(levels);
    assert_eq!(read(&nested(MAX_DEPTH)).gaps, []);
    assert_eq!(read(&nested(MAX_DEPTH + 1)).gaps, [Gap::TooDeep]);
    for opener in ["$(", "(", "{ ", "${a:-", "$((", "\"$(", "if ", "a=(", "f() ", "sudo ", "<("] {
        assert_eq!(read(&opener.repeat(10_000)).gaps, [Gap::TooDeep], "{opener}");
    }
    assert_eq!(read(&"a && b | c; ".repeat(5_000)).calls.len(), 15_000);
    assert_eq!(read(&"a".repeat(MAX_LENGTH + 1)).gaps, [Gap::TooLong]);
    for bomb in ["{a,b}".repeat(40), "v=aa;".to_owned() + &"v=$v$v;".repeat(60)] {
        assert_eq!(read(&bomb).gaps, [Gap::TooMuchWork]);
    }
}

#[test]
fn a_function_that_forks_itself_is_a_fork_bomb() {
    assert!(read(":(){ :|:& };:").is_fork_bomb);
    assert!(!read("f(){ sleep 1; f; }; f &").is_fork_bomb);
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn joined(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 1..most).prop_map(|pieces| pieces.concat())
}

/// Pieces of words that expand to text and run nothing but `echo`.
const WORD_PIECES: &[&str] = &[
    "a",
    "é",
    "/",
    " ",
    " ",
    "=",
    "{x,y}",
    "{1..3}",
    "{p,{q,r}s}",
    "{}",
    "'$v *'",
    "\"\"",
    "\"a \\\" $v\"",
    "\\ ",
    "${v}",
    "\"$v\"",
    "${e}",
    "${e:-d}",
    "\"${e:-d e}\"",
    "${v:+z}",
    "${p%.*}",
    "${p##*/}",
    "${p/b/X}",
    "\"${l[@]}\"",
    "${l[1]}",
    "\"${l[*]}\"",
    "$(echo 1  2)",
    "\"$(echo '1  2')\"",
    "`echo t`",
    "$'\\x41\\t'",
    "\"$(printf '%s-' 1 2)\"",
];

const SYNTAX_PIECES: &[&str] = &[
    "a ",
    "$v",
    "é",
    ";",
    "\n",
    "&&",
    "||",
    "|",
    "&",
    "(",
    ")",
    "{ ",
    "} ",
    "{",
    ",",
    "}",
    "'",
    "\"",
    "`",
    "\\",
    "$(",
    "${",
    "$((",
    "))",
    "<<E",
    "E",
    ">",
    "<",
    "if ",
    "then ",
    "fi ",
    "for v in ",
    "do ",
    "done ",
    "case ",
    "in ",
    ";;",
    "esac ",
    "f() ",
    "f ",
    "[[ ",
    "]] ",
    "v=",
    "#",
    "*",
    "~",
    "eval ",
    "sh -c ",
    "echo ",
    "xargs ",
    "cd ",
    "exit ",
    "read v",
    "\u{100002}",
];

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn words_expand_as_they_do_in_bash(words in joined(WORD_PIECES, 7)) {
        let text = format!("v='b  c' e= p=/a/b.c.d l=(1 '2 3'); printf '%s\\0' - {words}");
        let printed = Command::new("bash").env_clear().args(["-c", &text]).output().unwrap().stdout;
        let call = read(&text).calls.pop().unwrap();
        let ours: String = call.args[1..].iter().map(|arg| format!("{}\0", arg.text)).collect();
        prop_assert_eq!(ours, String::from_utf8(printed).unwrap());
    }
}

proptest! {
    #![proptest_config(config(5_000))]

    #[test]
    fn any_text_is_read_without_a_panic(text in joined(SYNTAX_PIECES, 24)) {
        let line = read(&text);
        for (index, call) in line.calls.iter().enumerate() {
            prop_assert!(call.parent.is_none_or(|parent| parent < index) && call.precedes.start > index);
        }
    }
}
