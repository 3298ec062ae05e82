use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Language::*;
use super::*;
use crate::shell::unknown::UNKNOWN;

fn found(language: Language, source: &str) -> String {
    let args = ["given".to_owned()];
    let around = Surroundings { home: Some("/h"), script: Some("/p/bin/s"), args: &args };
    let describe = |action| match action {
        Action::Delete { path, recursive, glob } => {
            format!(
                "{}{} {path}",
                if recursive { "tree" } else { "file" },
                if glob { "s" } else { "" }
            )
        }
        Action::Overwrite { path } => format!("write {path}"),
        Action::ChangeDir(path) => format!("cd {path}"),
        Action::Shell(line) => format!("sh {line}"),
        Action::Exec(words) => format!("exec {}", words.join(",")),
        Action::Sql(sql) => format!("sql {}", sql.trim()),
        other => format!("{other:?}"),
    };
    let actions: Vec<_> = search(language, source, &around).into_iter().map(describe).collect();
    actions.join("; ").replace(UNKNOWN, "?")
}

fn check(language: Language, cases: &[(&str, &str)]) {
    let results =
        cases.iter().map(|(source, expected)| (source, expected, found(language, source)));
    let wrong: Vec<_> = results.filter(|(_, expected, found)| *expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[rustfmt::skip]
fn python() {
    check(Python, &[
        ("import shutil; shutil.rmtree('src', ignore_errors=True)", "tree src"),
        ("print(\"shutil.rmtree('src')\") # shutil.rmtree('src')", ""),
        ("'''\nshutil.rmtree('src')\n'''", ""),
        ("\u{feff}import os\r\nd = 'a'\r\nos.remove(d)\r\n", "file a"),
        ("items.remove('a')", ""),
        ("import os, shutil\nshutil.rmtree(os.path.expanduser('~/Documents'))", "tree /h/Documents"),
        ("from pathlib import Path\nd = Path.home() / 'a' / 'b'\nshutil.rmtree(str(d))", "tree /h/a/b"),
        ("shutil.rmtree(Path.home() / name)", ""),
        ("ROOT: Path = Path(__file__).resolve().parent.parent\n(ROOT / 'x').unlink()", "file /p/x"),
        ("shutil.rmtree(Path(__file__).parents[1] / 'x')", "tree /p/x"),
        ("shutil.rmtree(os.path.join(\n    os.environ['HOME'],\n    'a',\n))", "tree /h/a"),
        ("os.environ['HOME'] = tmp\nshutil.rmtree(Path.home())", ""),
        ("h = os.getenv('HOME')\nshutil.rmtree(f'{h}/a'); shutil.rmtree('%s/b' % h); shutil.rmtree('{}/c'.format(h))", "tree /h/a; tree /h/b; tree /h/c"),
        ("import os as o\nfrom os import remove as r, system\nr('a'); o.unlink('b'); system('ls')", "file a; file b; sh ls"),
        ("__import__('os').system('ls')", "sh ls"),
        ("for d in ['a', 'b']:\n    shutil.rmtree(d)", "tree a; tree b"),
        ("d = 'a'\nfor d in found():\n    shutil.rmtree(d)", ""),
        ("DIRS = [\n  'a',  # one\n  'b',\n]\nfor d in DIRS:\n  if os.path.isdir(d):\n    shutil.rmtree(d)", "tree a; tree b"),
        ("[shutil.rmtree(d) for d in ('a', 'b')]", "tree a; tree b"),
        ("for f in glob.glob('*.md'): os.remove(f)", "files *.md"),
        ("for p in Path('a').rglob('*'):\n  if p.is_file():\n    p.unlink()", "files a/**/*"),
        ("for p in Path('a').rglob('*'):\n  if p.suffix == '.pyc':\n    p.unlink()", ""),
        ("for f in os.listdir('a'): os.remove(os.path.join('a', f))", "files a/*"),
        ("d = 'a'\ndef f(d):\n    shutil.rmtree(d)\nshutil.rmtree(d)", "tree a"),
        ("d = 'a'\ndef f():\n    d = 'b'\nshutil.rmtree(d)", "tree a"),
        ("d = 'a'\nd, e = f()\nshutil.rmtree(d)", ""),
        ("d = 'a' if x else y\nshutil.rmtree(d)", ""),
        ("d = 'a'\nwith TemporaryDirectory() as d:\n    shutil.rmtree(d)", "tree /tmp/tmp.XXXXXXXX"),
        ("def run(c):\n    os.system(f'git {c}')\ndef main():\n    run(C)\nC = 'gc'\nmain()\nrun(c='log')", "sh git gc; sh git log"),
        ("def run(c):\n    os.system(f'git {c}')\nos.remove('a')", "sh git ?; file a"),
        ("def git(*a):\n    subprocess.run(['git', *a])\n    git('x')\ngit('gc', '-q')", "exec git,gc,-q"),
        ("for top, _, files in os.walk('a'):\n  for f in files:\n    os.remove(os.path.join(top, f))", "files a/**/*"),
        ("old = os.getcwd(); os.chdir('a'); os.chdir(old)", "cd a; cd ?"),
        ("shutil.rmtree(sys.argv[1])", "tree given"),
        ("shutil.rmtree('a\u{100001}')", ""),
        ("os.system('rm \u{100001}')", "sh rm \u{100001}"),
        ("open('a', 'w'); open('b'); open('c', 'a'); Path('d').write_text('x')", "write a; write d"),
        ("os.chdir('a'); os.chdir(b)", "cd a; cd ?"),
        ("subprocess.run(['git', 'clean', x], check=True)", "exec git,clean,?"),
        ("c = ['git', 'clean']\nc.append('-n')\nsubprocess.run(c)", "exec git,clean,-n"),
        ("subprocess.run('git clean -f'.split(), cwd='a')", "sh cd a && git clean -f"),
        ("subprocess.run(f'rm -rf {x}/a', shell=True)", "sh rm -rf ?/a"),
        ("sqlite3.connect('a').execute(f'DROP TABLE {t}')", "sql DROP TABLE ?"),
        ("c.execute('DELETE FROM t '\n          'WHERE id = 1')", "sql DELETE FROM t WHERE id = 1"),
        ("q = 'DELETE FROM t'\nq += where\nc.execute(q)", "sql DELETE FROM t?"),
        ("exec(sys.stdin.read())", "EvalInput"),
        ("json.load(sys.stdin)", ""),
        ("exec(urllib.request.urlopen(u).read().decode())", "EvalDownload"),
        ("print(requests.get(u).text)", ""),
        ("exec(\"os.remove('a')\")", "file a"),
    ]);
}

#[test]
#[rustfmt::skip]
fn javascript() {
    check(JavaScript, &[
        ("require('fs').rmSync('src', {recursive: true, force: true})", "tree src"),
        ("fs.rmSync('src', {recursive: false})", "file src"),
        ("// fs.rmSync('a')\n/* fs.rmSync('a') */ log(`fs.rmSync('a')`)", ""),
        ("x = /['\"/]/.test(y); fs.unlinkSync('a')", "file a"),
        ("import { rm as r } from 'node:fs/promises'\nimport * as o from 'os'\nawait r(`${o.homedir()}/a`, {\n  recursive: true,\n})", "tree /h/a"),
        ("const { join } = require('path'); const d: string = join(__dirname, '..', 'a'); fs.promises.rm(d)", "file /p/bin/../a"),
        ("fs.rmSync(new URL('../a', import.meta.url))", "file /p/bin/../a"),
        ("fs.rmSync(process.env.HOME + '/a'); fs.rmSync(process.env.OUT + '/a')", "file /h/a"),
        ("for (const d of ['a', 'b']) fs.rmSync(d)", "file a; file b"),
        ("['a', 'b'].forEach((d) => { fs.rmSync(d) })", "file a; file b"),
        ("const d = 'a'; found.forEach(d => fs.rmSync(d))", ""),
        ("const d = 'a'\nfunction f(d) {\n  fs.rmSync(d)\n}\nfs.rmSync(d)", "file a"),
        ("function wipe(d) { fs.rmSync(d) }; wipe('a'); wipe(x); fs.rmSync('b')", "file a; file b"),
        ("const run = c => execSync(c); run('ls')", "sh ls"),
        ("const run = async (c) => {\n  execSync(c)\n}\nawait run('ls')", "sh ls"),
        ("let d = 'a'\nd = all.find(x => x)\nfs.rmSync(d)", ""),
        ("for (const f of globSync('*')) old(f) ? fs.rmSync(f) : 0", ""),
        ("fs.rmSync(x ? 'a' : 'b'); fs.rmSync(x || 'a')", ""),
        ("await Deno.remove('a', { recursive: true })", "tree a"),
        ("const cp = require('child_process'); cp.exec('ls'); cp.spawnSync('git', ['gc'], {stdio: 'inherit'})", "sh ls; exec git,gc"),
        ("/a/.exec('rm -rf /')", ""),
        ("await $`rm -rf ${x}`", "sh rm -rf ?"),
        ("db.exec('DROP TABLE t')", "sql DROP TABLE t"),
        ("fs.writeFileSync('a', x); fs.writeFileSync('b', x, {flag: 'a'})", "write a"),
        ("eval(fs.readFileSync(0, 'utf8'))", "EvalInput"),
        ("fetch(u).then(r => r.text()).then(eval)", "EvalDownload"),
        ("eval(await (await fetch(u)).text())", "EvalDownload"),
        ("fetch(u).then(r => r.text()).then(console.log)", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn ruby() {
    check(Ruby, &[
        ("require \"fileutils\"; FileUtils.rm_rf(\"/etc\")", "tree /etc"),
        ("FileUtils.rm_rf \"#{Dir.home}/a\"", "tree /h/a"),
        ("FileUtils.rm_rf File.expand_path('../a', __dir__)", "tree /p/bin/../a"),
        ("FileUtils.rm_rf('a', noop: true)", ""),
        ("%w[a b].each { |d| FileUtils.rm_r(d) }", "tree a; tree b"),
        ("Dir['*.md'].each do |f|\n  File.delete f\nend", "files *.md"),
        ("Dir.glob('*').each { |f| File.delete(f) if old(f) }", ""),
        ("`rm #{x}`; system 'git', 'gc'; %x(ls)", "sh rm ?; exec git,gc; sh ls"),
        ("puts '`rm a`'\n=begin\n`rm a`\n=end\nputs <<~T\n  `rm a`\nT\n", ""),
        ("db.execute(<<~SQL)\n  DROP TABLE t\nSQL\n`ls`", "sql DROP TABLE t; sh ls"),
        ("eval STDIN.read", "EvalInput"),
    ]);
}

#[test]
#[rustfmt::skip]
fn perl() {
    check(Perl, &[
        ("system(\"rm -rf ~/Documents\")", "sh rm -rf ~/Documents"),
        ("s/system('a')/`b`/g; print q{`c`}", ""),
        ("use File::Path qw(rmtree); my $d = \"$ENV{HOME}/a\"; rmtree $d;", "tree /h/a"),
        ("my $d = 'a'; sub f { my ($d) = @_; rmtree($d) }", ""),
        ("for my $f (qw(a b)) { unlink $f or die }", "file a; file b"),
        ("unlink glob '*.md'", "files *.md"),
        ("open(my $f, '>', 'a'); open(my $g, '>>', 'b')", "write a"),
        ("$dbh->do('DROP TABLE ' . $t)", "sql DROP TABLE ?"),
        ("eval <STDIN>", "EvalInput"),
    ]);
}

#[test]
#[rustfmt::skip]
fn php() {
    check(Php, &[
        ("<?php $d = getenv('HOME') . '/a'; system(\"rm -rf $d {$x}\");", "sh rm -rf /h/a ?"),
        ("echo 'system(\"ls\")'; // system('ls')", ""),
        ("foreach (glob(__DIR__ . '/*') as $f) { unlink($f); }", "files /p/bin/*"),
        ("$pdo->exec('DROP TABLE t'); mysqli_query($c, 'TRUNCATE t');", "sql DROP TABLE t; sql TRUNCATE t"),
        ("file_put_contents('a', $x); file_put_contents('b', $x, FILE_APPEND);", "write a"),
        ("eval(file_get_contents('https://example.com'));", "EvalDownload"),
        ("eval(file_get_contents('local.php'));", ""),
    ]);
}

#[test]
fn nesting_and_growth_are_bounded() {
    for language in [Python, JavaScript, Ruby, Perl, Php] {
        for piece in [
            "(",
            "[x for ",
            "a = a + a;",
            "a = [a, a];",
            "a = [a];",
            "a:",
            "\ndef f():\n f();g();g()\ndef g():\n f();f()\nf()",
            "`${\"#{",
            "eval ",
            "x = ",
        ] {
            let source = format!(
                "a = 'a'; system('ls'); exec('ls'); os.system('ls');{}",
                piece.repeat(3000)
            );
            assert!(found(language, &source).starts_with("sh ls"), "{language:?} {piece}");
        }
    }
}

const PIECES: &str = "( ) [ ] { } ' \" ` \\ \n \t , ; : = => . / # $ @ % < << <<A A é f' ${ #{ | * for in of as def import from \
    const my lambda function f(x) if x os.system eval system qw s open .format .join";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_source_is_read_to_its_end(pieces in prop::collection::vec((prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), any::<bool>()), 0..30)) {
        let source: String = pieces.iter().flat_map(|(piece, gap)| [*piece, if *gap { " " } else { "" }]).collect();
        for language in [Python, JavaScript, Ruby, Perl, Php] {
            prop_assert!(!found(language, &source).contains("tree"));
        }
    }
}
