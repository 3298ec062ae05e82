//! The programs that only read, and the arguments with which they do more.

use tenter::shell::{Call, Flags, GitCall, is_among};

use super::{git, scripts};

enum Reads {
    Always,
    /// Unless one of these flags is given.
    Unless(&'static str),
    /// With no more than so many operands, since the next is a file to write.
    UpTo(usize),
    /// When its first operand is one of these.
    Verbs(&'static str),
    When(fn(&Call, &Flags) -> bool),
}
use Reads::*;

/// Programs, their flags that take a value, and when they only read. Writes that
/// [`effects`](tenter::shell::effects) knows, such as `sort -o` and `tee FILE`, are caught before.
#[rustfmt::skip]
const READERS: &[(&str, &str, Reads)] = &[
    ("cat tac head tail more nl od hexdump strings zcat bzcat xzcat zgrep zipinfo readelf objdump nm ldd", "", Always),
    ("ls eza exa lsd stat du df wc pwd realpath readlink basename dirname which whereis type locate", "", Always),
    ("grep egrep fgrep ag ack diff cmp comm md5sum sha1sum sha256sum sha512sum shasum cksum b2sum md5 tokei", "", Always),
    ("cut tr paste join column fold fmt rev expand unexpand numfmt jq seq expr bc tee", "", Always),
    ("echo printf true false : test [ [[ (( sleep wait cd pushd popd dirs read mapfile readarray let", "", Always),
    ("export local declare readonly unset set shopt shift break continue return exit", "", Always),
    ("whoami id groups uname uptime nproc free ps pgrep lsof printenv locale getconf sw_vers dig nslookup", "", Always),
    ("less", "", Unless("-o -O --log-file --LOG-FILE")),
    ("bat batcat", "", Unless("--pager --generate-config-file")),
    ("man", "", Unless("-P -H --pager --html")),
    ("tree", "-L -I -P", Unless("-o -R")),
    ("file", "", Unless("-C --compile")),
    ("rg", "-e -g -t -T -f", Unless("--pre --hostname-bin")),
    ("sort", "-k -t -S", Unless("--compress-program")),
    ("base64 base32 shuf iconv", "-f -t -n -w", Unless("-o --output")),
    ("yq", "-o -p", Unless("-i -s --inplace --in-place --split-exp")),
    ("date", "-d -r -f -v -I? --date", When(date)),
    ("fd fdfind", "-e -t -E -d", When(|call, flags| call.delegates || !flags.has("-x -X --exec --exec-batch"))),
    ("uniq", "-f -s -w --check-chars --skip-chars --skip-fields", UpTo(1)),
    ("xxd", "-c -g -l -s -o", UpTo(1)),
    ("hostname", "", UpTo(0)),
    ("command", "", When(|_, flags| flags.has("-v -V"))),
    ("env exec", "", UpTo(0)),
    ("xargs", "-n -d -L -P -I", UpTo(0)),
    ("unzip", "", When(|_, flags| flags.has("-l -p -t -v -Z"))),
    ("gzip gunzip xz bzip2 zstd", "", When(|_, flags| flags.has("-c -l -t --stdout --list") && !flags.has("-o --rm"))),
    ("tar", "-f", When(tar)),
    ("find", "", When(find)),
    ("sed gsed", "-e -f -i? -l --expression --file", When(scripts::sed)),
    ("awk gawk mawk nawk", "-F -v -f -e -i", When(scripts::awk)),
    ("curl", "-o -D -H -X -d -u -A -e -b -c -w -m -x -r -F -T -K --output --dump-header --request --header", When(curl)),
    ("wget", "-O -U -T -t -o -a --output-document", When(wget)),
    ("git", "", When(|call, flags| GitCall::of(call).map_or(flags.operands.is_empty(), |it| git::only_reads(call, &it)))),
    ("gh", "-R -X -H -q -t -f -F --repo --method --header --jq --template --field --raw-field", When(gh)),
    ("tenter", "", When(tenter)),
    ("npm pnpm", "", Verbs("ls list view info why explain outdated")),
    ("pip pip3", "", Verbs("list show freeze")),
    ("go", "", When(go)),
    ("cargo", "", When(cargo)),
    ("cloc", "", Unless("--out --report-file --sql --strip-comments --ignored --counted --found --categorized --extract-with")),
    ("python python3", "", When(|call, _| call.args.starts_with(&["-m".into(), "json.tool".into()]))),
    ("json.tool", "--indent", UpTo(1)),
];

/// They do nothing themselves, and what they run is judged in its own right.
const WRAPPERS: &str = "sh bash dash zsh eval source . env command builtin exec timeout gtimeout time nice stdbuf xargs";
const HAS_VERSION: &str = "node npm pnpm yarn bun deno python python3 pip pip3 uv poetry ruby perl php java cargo rustc \
    gcc clang make docker gh bash sed tar";
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /sbin /usr/sbin /opt/homebrew/bin";
/// With these set, a reader runs another program.
const STEERING: &str =
    "PATH LD_PRELOAD BASH_ENV LESSOPEN GIT_EXTERNAL_DIFF GIT_SSH GIT_SSH_COMMAND GIT_CONFIG_COUNT";

pub fn is_sink(path: &str) -> bool {
    is_among("- /dev/null /dev/stdout /dev/stderr /dev/tty", path) || path.starts_with("/dev/fd/")
}

pub fn is_wrapper(call: &Call) -> bool {
    call.delegates && (call.is_function || is_among(WRAPPERS, call.program()))
}

pub fn only_reads(call: &Call) -> bool {
    let program = call.program();
    // A script that bears a reader's name is not that reader.
    let is_the_real_one = call
        .command
        .rsplit_once('/')
        .is_none_or(|(folder, _)| is_among(SYSTEM_FOLDERS, folder) || program == crate::MANAGER);
    let is_steered = |(name, value): &(String, String)| {
        is_among(STEERING, name)
            || name.ends_with("PAGER") && !is_among("cat less", value) && !value.is_empty()
    };
    if call.command.is_empty() {
        return true;
    }
    if !call.is_local() || !is_the_real_one || call.env.iter().any(is_steered) {
        return false;
    }
    if is_wrapper(call) {
        return program != "time" || !Flags::leading(&call.args, "-f").0.has("-o --output");
    }
    if matches!(&call.args[..], [only] if asks_version(program, only)) {
        return true;
    }
    let Some((_, valued, reads)) = READERS.iter().find(|(names, ..)| is_among(names, program))
    else {
        return false;
    };
    let flags = Flags::parse(&call.args, valued);
    match reads {
        Always => true,
        Unless(names) => !flags.has(names),
        UpTo(most) => flags.operands.len() <= *most,
        Verbs(verbs) => flags.operand(0).is_some_and(|verb| is_among(verbs, verb)),
        When(test) => test(call, &flags),
    }
}

fn asks_version(program: &str, flag: &str) -> bool {
    match flag {
        "--version" => is_among(HAS_VERSION, program),
        "-v" => is_among("node npm pnpm yarn bun ruby perl php make docker", program),
        "-V" => is_among("python python3 pip pip3 uv poetry cargo rustc deno", program),
        _ => false,
    }
}

/// An operand that is no format sets the clock.
fn date(_: &Call, flags: &Flags) -> bool {
    !flags.has("-s --set")
        && (flags.has("-j") || flags.operands.iter().all(|it| it.starts_with('+')))
}

fn go(call: &Call, flags: &Flags) -> bool {
    let does_more = |arg: &str| {
        is_among(
            "w u mod toolexec",
            arg.trim_start_matches('-').split('=').next().unwrap_or_default(),
        )
    };
    flags.operand(0).is_some_and(|verb| is_among("version doc env list", verb))
        && !call.args.iter().any(|arg| arg.starts_with('-') && does_more(arg))
}

/// Unless it is told not to, Cargo writes a lockfile that is missing or out of date.
fn cargo(_: &Call, flags: &Flags) -> bool {
    flags.operand(0).is_some_and(|verb| is_among("tree metadata", verb))
        && flags.has("--locked --frozen --no-deps")
}

fn find(call: &Call, _: &Flags) -> bool {
    let has = |names| call.args.iter().any(|arg| is_among(names, arg));
    !has("-delete -fprint -fprint0 -fprintf -fls")
        && (call.delegates || !has("-exec -execdir -ok -okdir"))
}

fn tar(call: &Call, flags: &Flags) -> bool {
    let is_old_style =
        |first: &str| first.contains('t') && first.chars().all(|c| "tvfzjJ".contains(c));
    (flags.has("-t --list") || call.args.first().is_some_and(|it| is_old_style(it)))
        && !flags.has("-I --to-command --use-compress-program --checkpoint-action --index-file")
}

fn is_get(method: Option<&tenter::shell::Arg>) -> bool {
    method.is_none_or(|method| is_among("GET HEAD", &method.to_uppercase()))
}

fn curl(_: &Call, flags: &Flags) -> bool {
    let sends = flags.iter().any(|(flag, _)| flag == "-d" || flag.starts_with("--data"));
    let does_more = "-O -F -T -K -c -Q --remote-name --remote-name-all --form --form-string --upload-file --json --config \
        --cookie-jar --quote --trace --trace-ascii --stderr --etag-save --libcurl --hsts --alt-svc";
    is_get(flags.value("-X --request"))
        && (!sends || flags.has("-G --get"))
        && !flags.has(does_more)
        && flags.values("-o -D --output --dump-header").all(|path| is_sink(path))
}

fn wget(_: &Call, flags: &Flags) -> bool {
    let does_more = "-o -a -b -e -r -m --output-file --append-output --background --execute --recursive --mirror \
        --post-data --post-file --method --save-cookies";
    (flags.has("--spider") || flags.value("-O --output-document").is_some_and(|path| is_sink(path)))
        && !flags.has(does_more)
}

fn gh(_: &Call, flags: &Flags) -> bool {
    match (flags.operand(0).unwrap_or_default(), flags.operand(1).unwrap_or_default()) {
        // Fields turn the request into a POST, unless the method is given.
        ("api", _) => {
            let method = flags.value("-X --method");
            is_get(method)
                && (method.is_some() || flags.count("-f -F --field --raw-field --input") == 0)
        }
        ("search" | "status" | "help" | "version", _) => true,
        (topic, verb) => {
            let topics = "pr issue repo run workflow release gist label cache project ruleset org secret variable auth";
            is_among(topics, topic) && is_among("view list ls status diff checks", verb)
        }
    }
}

fn tenter(_: &Call, flags: &Flags) -> bool {
    match flags.operand(0).unwrap_or_default() {
        "research" => flags.operand(1).is_none_or(|action| action != "off"),
        verb => is_among("list explain log stats check scan sessions", verb),
    }
}
