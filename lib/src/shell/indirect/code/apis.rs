//! The functions and constants that matter, in each language.

use super::Language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    /// Recursive only when its options say so.
    Delete,
    DeleteTree,
    /// Takes patterns.
    DeleteMatches,
    /// Deletes what a folder holds.
    Empty,
    /// Overwrites the argument at this position.
    Write(usize),
    /// Overwrites when its mode says so.
    Open,
    ChangeDir,
    /// A shell line, or a program followed by its arguments.
    Run,
    /// Only the first argument is the command.
    RunFirst,
    Sql,
    Eval,
    Fetch,
    /// Gives back its first argument.
    Same,
    Join,
    /// Like `Join`, but an absolute part starts afresh.
    Resolve,
    /// A path from a folder, with `~` expanded.
    Expand,
    /// A path from the folder of a file.
    Sibling,
    Parent,
    Parents,
    Glob,
    GlobBelow,
    /// The names in a folder.
    Names,
    /// The paths in a folder.
    Children,
    /// Each folder below, with the names of its folders and of its files.
    Walk,
    Array,
    Split,
    JoinWords,
    Format,
    Quote,
    Getenv,
    Require,
    Nothing,
    Home,
    Cwd,
    /// Makes a temporary folder.
    Temp,
    Script,
    ScriptDir,
    /// The arguments, after this many other entries.
    Args(usize),
    Input,
}
use Api::*;

/// `a.b` is that name, whichever of `.`, `::` and `->` joins it; `*b` is `b` alone or on anything;
/// `.b` is a method of a string, path or list, which counts as its first argument.
type Table = &'static [(Api, &'static str)];

pub fn find(language: Language, name: &str) -> Option<Api> {
    let table = match language {
        Language::Python => PYTHON,
        Language::JavaScript => JAVASCRIPT,
        Language::Ruby => RUBY,
        Language::Perl => PERL,
        Language::Php => PHP,
    };
    let last = name.rsplit('.').next().filter(|_| !name.starts_with('.'));
    let fits = |entry: &str| entry == name || last.is_some() && entry.strip_prefix('*') == last;
    let mut rows =
        table.iter().chain(COMMON).filter(|(_, names)| names.contains(last.unwrap_or(name)));
    rows.find(|(_, names)| names.split(' ').any(fits)).map(|(api, _)| *api)
}

const COMMON: Table = &[(Array, "array"), (Eval, "eval"), (Format, "sprintf"), (Split, ".split")];

#[rustfmt::skip]
const PYTHON: Table = &[
    (Delete, "os.remove os.unlink .unlink"),
    (DeleteTree, "*rmtree .rmtree *remove_tree"),
    (Write(0), ".write_text .write_bytes os.truncate"),
    (Write(1), "shutil.copyfile os.replace os.rename"),
    (Open, "open io.open codecs.open .open"),
    (ChangeDir, "os.chdir contextlib.chdir"),
    (RunFirst, "os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.Popen"),
    (RunFirst, "subprocess.check_output subprocess.getoutput subprocess.getstatusoutput *create_subprocess_shell"),
    (Run, "system *create_subprocess_exec"),
    (Sql, "*execute *executemany *executescript *exec_driver_sql *execute_sql"),
    (Eval, "exec"),
    (Fetch, "*urlopen requests.get httpx.get"),
    (Same, "str list tuple sorted set reversed compile text sqlalchemy.text *SQL textwrap.dedent os.fspath"),
    (Same, "os.path.abspath os.path.realpath os.path.normpath .resolve .absolute .as_posix .strip .encode"),
    (Resolve, "os.path.join *Path *PurePath *PosixPath .joinpath"),
    (Expand, "*expanduser .expanduser os.path.expandvars"),
    (Sibling, ".with_name"),
    (Parent, "os.path.dirname .parent"),
    (Parents, ".parents"),
    (Glob, "glob.glob glob.iglob .glob"),
    (GlobBelow, ".rglob"),
    (Names, "os.listdir"),
    (Walk, "os.walk"),
    (Temp, "*mkdtemp *TemporaryDirectory"),
    (Children, ".iterdir"),
    (Split, "shlex.split"),
    (JoinWords, ".join"),
    (Format, ".format"),
    (Quote, "shlex.quote"),
    (Getenv, "os.getenv os.environ.get"),
    (Require, "__import__ importlib.import_module"),
    (Home, "os.environ.HOME pathlib.Path.home Path.home"),
    (Cwd, "os.getcwd os.curdir pathlib.Path.cwd Path.cwd"),
    (Script, "__file__"),
    (Args(1), "sys.argv"),
    (Input, "sys.stdin input"),
];

#[rustfmt::skip]
const JAVASCRIPT: Table = &[
    (Delete, "*rmSync *rmdirSync *unlinkSync fs.rm fs.rmdir fs.unlink Deno.remove Deno.removeSync"),
    (DeleteTree, "fs.remove fs.removeSync"),
    (DeleteMatches, "*rimraf *rimrafSync rimraf.sync del del.sync del.deleteSync del.deleteAsync"),
    (Empty, "*emptyDir *emptyDirSync"),
    (Write(0), "*writeFileSync fs.writeFile fs.truncate *truncateSync fs.createWriteStream Bun.write"),
    (Write(0), "Deno.writeTextFile Deno.writeTextFileSync Deno.writeFile"),
    (Write(1), "*copyFileSync fs.copyFile *renameSync fs.rename"),
    (Open, "fs.open fs.openSync"),
    (ChangeDir, "process.chdir Deno.chdir shelljs.cd zx.cd"),
    (RunFirst, "*execSync exec child_process.exec shelljs.exec *$ *execaCommand *execaCommandSync"),
    (Run, "*spawn *spawnSync *execFile *execFileSync *execa *execaSync Deno.Command"),
    (Nothing, "/pattern/.exec"),
    (Sql, "*query *execute *exec *run *prepare *raw *unsafe *sql *$executeRaw *$executeRawUnsafe *$queryRawUnsafe"),
    (Eval, "Function vm.runInThisContext vm.runInNewContext"),
    (Fetch, "fetch axios.get https.get http.get"),
    (Same, "String *promisify *fileURLToPath path.normalize fs.realpathSync .toString .trim .pathname"),
    (Join, "path.join path.posix.join"),
    (Resolve, "path.resolve"),
    (Sibling, "URL"),
    (Parent, "path.dirname"),
    (Glob, "*globSync glob.sync glob.glob"),
    (Names, "*readdirSync fs.readdir"),
    (JoinWords, ".join"),
    (Getenv, "Deno.env.get"),
    (Require, "require import"),
    (Open, "*readFileSync"),
    (Home, "os.homedir process.env.HOME Bun.env.HOME"),
    (Temp, "*mkdtemp *mkdtempSync Deno.makeTempDir"),
    (Cwd, "process.cwd Deno.cwd"),
    (Script, "__filename import.meta.url import.meta.filename import.meta.path"),
    (ScriptDir, "__dirname import.meta.dirname import.meta.dir"),
    (Args(2), "process.argv Bun.argv"),
    (Args(0), "Deno.args"),
    (Input, "process.stdin Bun.stdin Deno.stdin"),
];

#[rustfmt::skip]
const RUBY: Table = &[
    (Delete, "File.delete File.unlink FileUtils.rm *rm_f FileUtils.remove FileUtils.remove_file .unlink"),
    (DeleteTree, "*rm_rf *rm_r *rmtree .rmtree *remove_dir *remove_entry *remove_entry_secure"),
    (Write(0), "File.write IO.write File.binwrite File.truncate"),
    (Open, "File.open File.new"),
    (ChangeDir, "Dir.chdir FileUtils.cd FileUtils.chdir"),
    (Run, "system exec spawn sh Kernel.system Kernel.exec Process.spawn Open3.capture2 Open3.capture2e"),
    (Run, "Open3.capture3 Open3.popen3"),
    (RunFirst, "IO.popen"),
    (Sql, "*execute *exec *query *exec_query *execute_batch"),
    (Eval, "instance_eval"),
    (Fetch, "Net.HTTP.get URI.open"),
    (Open, "open"),
    (Same, "Pathname Pathname.new File.realpath .to_s .freeze .strip .chomp .squish"),
    (Join, "File.join"),
    (Expand, "File.expand_path .expand_path"),
    (Parent, "File.dirname .parent .dirname"),
    (Glob, "Dir.glob Dir"),
    (Names, "Dir.children"),
    (Children, ".children"),
    (JoinWords, ".join"),
    (Quote, "Shellwords.escape .shellescape"),
    (Getenv, "ENV.fetch"),
    (Home, "Dir.home ENV.HOME"),
    (Temp, "Dir.mktmpdir"),
    (Cwd, "Dir.pwd Dir.getwd"),
    (Script, "__FILE__ $0"),
    (ScriptDir, "__dir__"),
    (Args(0), "ARGV"),
    (Input, "STDIN $stdin ARGF gets"),
];

#[rustfmt::skip]
const PERL: Table = &[
    (Delete, "unlink"),
    (DeleteTree, "*rmtree *remove_tree .remove_tree"),
    (Write(0), "truncate write_file .spew"),
    (Open, "open"),
    (ChangeDir, "chdir"),
    (Run, "system exec"),
    (Sql, "$dbh.do $db.do ?.do *prepare"),
    (Fetch, "get LWP.Simple.get"),
    (Same, "path abs_path"),
    (Join, "*catdir *catfile"),
    (Parent, "*dirname"),
    (Glob, "glob"),
    (Home, "$ENV.HOME"),
    (Temp, "*tempdir"),
    (Cwd, "*getcwd *cwd"),
    (Script, "__FILE__ $0"),
    (ScriptDir, "$FindBin.Bin $FindBin.RealBin $Bin $RealBin"),
    (Args(0), "@ARGV $ARGV"),
    (Input, "STDIN"),
];

#[rustfmt::skip]
const PHP: Table = &[
    (Delete, "unlink File.delete"),
    (DeleteTree, "*deleteDirectory"),
    (Empty, "*cleanDirectory"),
    (Write(0), "file_put_contents"),
    (Write(1), "copy rename"),
    (Open, "fopen file_get_contents"),
    (ChangeDir, "chdir"),
    (RunFirst, "system exec shell_exec passthru popen proc_open"),
    (Sql, "*exec *query *prepare *statement *unprepared *multi_query mysqli_query pg_query"),
    (Fetch, "curl_exec"),
    (Same, "realpath trim stream_get_contents fgets"),
    (Parent, "dirname"),
    (Glob, "glob"),
    (Quote, "escapeshellarg"),
    (Getenv, "getenv"),
    (Home, "$_SERVER.HOME $_ENV.HOME"),
    (Cwd, "getcwd"),
    (Script, "__FILE__"),
    (ScriptDir, "__DIR__"),
    (Args(1), "$argv"),
    (Input, "STDIN"),
];
