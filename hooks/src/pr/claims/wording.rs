//! The phrases by which a description's sentences are told apart.

use tenter::runs::Kind;

pub const SUCCESSES: &[(Kind, &[&str])] = &[
    (
        Kind::Test,
        &[
            "tests|specs|suite|suites|pytest|jest|vitest [all|are|is|now|still] [all|now|still] pass|passes|passed|passing|green|succeed|succeeded",
            "test|tests and|lint|build * pass|passed|passing|green",
            "cargo|npm|go|yarn|pnpm|make test [is] passes|passed|green|succeeds",
            "all|every * test|tests [is|are] pass|passes|passed|passing|green",
            "passes|passed [all|the] [existing|full|unit] tests|suite",
            "no|zero|0 test failures",
            "no|zero|0 failing|failed tests",
            "with|and|had|saw no|zero failures",
        ],
    ),
    (
        Kind::Build,
        &[
            "build|builds|compilation [is|are|now|still] [now|still] green|passes|pass|passed|passing|succeeds|succeeded|successful|clean",
            "builds|compiles|built|compiled cleanly|successfully|fine",
            "builds|compiles with|without [no|any] errors|warnings",
        ],
    ),
    (
        Kind::Types,
        &[
            "typecheck|typechecks|typechecking|tsc|mypy|pyright [is|now|still] pass|passes|passed|passing|clean|green",
            "type check|checks|checking [is|now|still] pass|passes|passed|passing|clean|green",
            "no|zero type errors",
        ],
    ),
    (
        Kind::Lint,
        &[
            "lint|linter|linters|linting|clippy|eslint|ruff [is|are|now|still] pass|passes|passed|passing|clean|green",
            "no|zero lint|clippy|eslint errors|warnings",
        ],
    ),
];

/// What follows a command that is said to succeed.
pub const PASSES: &[&str] =
    &["[all|both] [is|are|now|still] pass|passes|passed|passing|green|clean|succeeds|succeed|ok"];
/// A whole clause, in a sentence about tests.
pub const ALL_PASSING: &[&str] =
    &["[and] all [are] pass|passed|passing|green [locally]", "no|zero failures"];
pub const TESTING: &[&str] =
    &["test|tests|spec|specs|suite|suites|pytest|jest|vitest|nextest|rspec|phpunit|mocha"];
pub const RUNNING: &[&str] = &["pass|passes|passed|passing|green|ok|ran|run|runs|suite|executed"];
pub const OTHER_SENSES: &[&str] = &[
    "pass|passes|passed|passing a|an|the|their|its|it|them|null|through|along|around|to|into|explicit|only|vacuously",
    "build|lint pass that|which|over|for",
];
/// What can follow "pass" where it means "succeed".
pub const AFTER_PASSING: &str = "in on with without now again and for after under as too at all via using both unchanged \
    unmodified here against across fine ok clean green every each existing full unit tests since so even there";
pub const FINISHING: &[&str] =
    &["finish*|complet*|build|builds|built|compil*|load|loads|start|starts|boots|parses|done|now"];
pub const CLEAN: &[&str] =
    &["no|zero|without * failures|failing|failed|errors|warnings|changes|regressions"];
pub const NEGATIONS: &[&str] =
    &["not|no|never|dont|doesnt|didnt|cannot|cant|couldnt|wont|unable|havent|some|most"];
pub const EXCEPTIONS: &[&str] = &["except|apart|aside|besides", "other than", "all but"];
/// No local run could bear these out.
pub const ELSEWHERE: &[&str] = &["ci|pipeline|actions|jenkins|buildkite|circleci|staging"];

pub const SUPPOSED: &[&str] = &[
    "should|will|would|must|may|might|could|expect|expected|if|unless|until|once|when|whenever|whether|ensure|ensures|\
     require|requires|please|goal|target|aim|estimate|estimated",
    "make|makes sure",
    "check|verify|confirm that",
];
pub const CONDITIONS: &[&str] =
    &["if|once|when|unless|until|verify|confirm|check|run", "to test|verify"];
pub const PAST: &[&str] = &[
    "before|previously|formerly|originally|currently|reported|reports",
    "used to",
    "on main|master|trunk",
    "without the|this fix|change|patch",
];
pub const EXAMPLES: &[&str] = &["example|examples|sample|format|fixture|eg|e.g", "looks like"];

/// Said of the tests that a change adds or touches.
pub const CHANGING: &[&str] = &[
    "add|adds|added|adding|new|wrote|written|include|includes|introduces|remove|removes|removed|delete|deletes|deleted|drop|drops|\
     update|updates|updated|rename|renames|renamed|move|moves|moved|migrate|migrates|migrated|port|ports|ported|convert|converts|\
     converted|fix|fixes|fixed|skip|skips|enable|enables|flaky|rewrite|rewrites|rewrote|split|splits|covered",
];
pub const LIMITS: &[&str] = &[
    "timeout|timeouts|limit|limits|limited|max|maximum|minimum|cap|caps|capped|ttl|interval|default|defaults|retry|retries|\
     debounce|debounced|throttle|throttled|every|threshold|budget|expire|expires|expiry|delay|delays|backoff|configured|setting|\
     chunk|chunks|buffer|window|quota|deadline|sleep|sleeps|wait|waits|poll|polls|polling|animation|transition|fade|fades|lasts|grace|allow|\
     allows|rejects|rejected|allocation|request|requests|floor|cached|lifetime|jitter",
    "time|times|timed out",
    "up to",
    "at most|least",
];
/// The last word before a figure that is a bound.
pub const BOUNDS: &str =
    "under over above below within exceeds exceeding beyond last past first next";
/// Words that a number completes as a name.
pub const NUMBERED: &str = "iso rfc http node python java php ruby react vue angular django rails postgres windows ios android \
    version edition phase stage step tier level status error issue";
pub const DETERMINERS: &str = "the these those our its their old legacy";
/// The HTTP statuses that tests are named after.
pub const STATUSES: &str = "301 302 304 400 401 403 404 405 409 413 422 429 500 502 503 504";
pub const ROUGHLY: &str = "about around roughly approximately approx. nearly almost";
pub const MEASURING: &[&str] = &[
    "took|takes|taking|measured|measures|benchmark|benchmarks|benchmarked|latency|p50|p90|p95|p99|median|mean|average|averages|\
     faster|slower|smaller|larger|lighter|drop|drops|dropped|fell|falls|shrinks|shrank|shrunk|grows|grew|saves|saved|saving|\
     cut|cuts|reduce|reduces|reduced|improves|improved|speeds|bundle|binary|gzipped|gzip|minified|weighs|rss|peak|peaks|\
     startup|elapsed|runtime|footprint",
    "down to|from",
    "build|response|load|query|run|wall|start|render|compile time|times",
    "image|package|build|output|total size",
    "memory use|usage",
    "before * after",
];

pub const DEFERRING: &[&str] = &[
    "in|for|as|to [a|an|the] followup|followups",
    "in|for|as|to [a|an|the] follow up|ups",
    "followup|up [pr|change] will",
    "in|for|to [a|an|the] later|future|separate|subsequent|another|next pr|prs|change|patch",
    "in|for|to [a|an] later|future iteration",
    "in|for|to [a|an|the] later|future|separate|subsequent|another|next pull request",
    "will|ill|well be|add|do|fix|handle|address|tackle|revisit|clean|remove|come|follow * later|separately|afterwards",
    "left|leave|leaving * for later $",
    "for|as|is|are future work",
    "future work $",
    "deferred|postponed for now",
    "deferred|postponed for|until|to [a|the] later|future|next release|version|milestone|sprint",
];
/// Said of work that is put off, and as often of what a program does later.
pub const WAITING: &[&str] =
    &["is|are|was|were|been deferred|postponed $", "deferred|postponed for|until|to later $"];
pub const WORK: &[&str] = &[
    "support|refactor|refactoring|rewrite|redesign|docs|documentation|tests|testing|fix|fixes|feature|features|\
     implementation|investigation|rest|remainder|remaining",
    "this|that|other|further work",
];
/// The heading of a section that lists such work.
pub const LEFT_OVER: &[&str] = &[
    "followup|followups|todo|deferred|remaining|limitations|scope|future",
    "follow up|ups",
    "next steps",
    "not done|included",
];
pub const NOT_DEFERRING: &[&str] = &[
    "follow up to|on|email|emails|question|questions|request|requests|message|messages|call|calls|query",
    "later by",
    "followup to|on",
    "no|nothing * deferred|followup|future|later|up",
    "enables|allows|unblocks|simplifies|eases future work",
    "landed|merged|shipped|done|added|fixed in a separate pr",
];
pub const NOTING: &[&str] =
    &["noted|commented", "left|added|posted|wrote|put|see|leaving * note|notes|comment|comments"];

pub const IMAGE_TITLES: &[&str] = &[
    "[ui] screenshots",
    "screenshot $",
    "screenshot before|after|of|if|s",
    "screen shots|recording|recordings",
];
pub const IMAGE_REFERENCES: &[&str] = &[
    "see|attached|following|per|in [the] [attached] screenshot|screenshots below|above",
    "see|attached [the] [attached] screenshot|screenshots",
    "screenshot|screenshots [is|are] below|above|attached|included",
    "screenshot|screenshots shows|show the|a|an|how|what|that|it|both",
];
pub const WAIVERS: &[&str] =
    &["n a", "na|none|no|nothing", "not applicable|needed|relevant|included|attached"];
