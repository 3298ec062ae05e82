//! How people report a fault, and its end.

use crate::nudges::keyword::Phrases;

pub const FAULTS: Phrases = &[
    "get|getting|got|gets|see|seeing|hit|hitting|hits|gives|giving|throws|throwing|threw|raises|\
     raising|shows|showing|spits|into|says * *error|errors|*exception|exceptions",
    "this|that|these|following|same|weird|strange|cryptic|intermittent|random *error|errors|*exception",
    "fix|debug|diagnose|resolve|investigate|solve|causing|causes|explain * *error|errors|*exception|failure|failures",
    "*error|*exception when|whenever|after|while|on|in|at|during|from|is|says|means|keeps|pops",
    "heres|here [is] the * error|exception|trace",
    "stacktrace|traceback|backtrace|segfault*|sigsegv|sigabrt|sigkill|oomkilled|crashloopbackoff|npe|\
     deadlocks|deadlocking|deadlocked|econnrefused|econnreset|enoent|eacces|eaddrinuse|etimedout|eperm|eresolve",
    "stack trace",
    "segmentation fault",
    "core dump|dumped",
    "null pointer",
    "out of memory",
    "memory leak",
    "permission|access denied",
    "connection refused|reset",
    "module|command not found",
    "cannot|cant find|resolve|read module|property|properties|symbol|package",
    "is not a function",
    "undefined reference|symbol",
    "get|getting|got|gives|giving|throws|throwing|seeing|returning|returns [me] [a|an] [random|intermittent] \
     400|401|403|404|405|413|422|429|500|502|503|504|401s|403s|404s|500s|502s|503s|504s",
    "i get|got when|whenever|on|after|every",
    "im|am|keep|started getting when|whenever|on|in|from|after|every",
    "exits|exited|exiting|dies with [exit] code|status",
    "this|that error message|code",
    "what does * * *error|*exception * mean",
];

/// A sentence that opens so is a task, and a symptom in it is one to provide for.
pub const TASKS: Phrases = &[
    "^ add|create|write|make|implement|build|refactor|rename|handle|set|use|return|throw|raise|log|show|\
     document|remove|update|change|wrap|replace|move|convert|give|design|generate|ensure|test|mock|\
     simulate|catch|retry|send|alert|print|define|extract|skip|mark|improve|list|count|configure",
];

pub const SYMPTOMS: Phrases = &[
    "*error|*exception|throws|throwing|threw|complains|complaining|500s|502s|404s|oom|ooms",
    "fail in|on|when|with|locally|randomly|intermittently",
    "cannot|unable borrow|find|read|resolve|connect|import|open|assign|infer|load|to",
    "is not an|defined|assignable|iterable|callable",
    "theres|found|weird|strange [a] bug",
    "returns|returning|getting [a] null|undefined|nan|none here|when|instead|for|even",
    "crash|crashes|crashed|crashing|panics|panicked|panicking|hangs|hanging|freezes|freezing|froze|\
     fails|failing|errored|erroring|dies|died|broke",
    "build|test|tests|ci|deploy|deployment|install|pipeline|job|migration|it|compile|compilation \
     [just|has|have|all|now|still|randomly|sometimes] failed|fail|breaks|errors",
    "failed with|to",
    "blows|blew|blowing up",
    "errors|times|timing out",
    "is|are|its|seems [now|still|completely|totally] broken",
    "doesnt|dont|wont|isnt|arent|not|stopped|longer|didnt [even] work|works|working|compile|compiles|\
     compiling|loading|starting|responding|connecting|rendering|firing",
    "wont|doesnt [even] start|boot|build|load|connect|launch|install|render|fire",
    "infinite loop|recursion",
    "blank|white screen $",
];

pub const PUZZLEMENT: Phrases = &[
    "why * * * fail|break|hang|throw|throwing|panic|die|freeze|breaking|undefined|nan|leak|leaking",
    "^ debug|debugging|troubleshoot|diagnose this|the|why|it|my|a|an|that",
    "whats|what [is] [going|went] wrong",
    "whats|what [is] causing",
    "cant figure out why",
    "no idea why",
];

/// Faults that are wished for, guarded against or gone.
pub const NO_FAULT: Phrases = &[
    "*error|errors|*exception|crash|failure handling|handler|handlers|boundary|boundaries|page|pages|type|\
     types|class|classes|enum|codes|state|states|logging|reporting|reporter|reports|tracking|toast|\
     banner|rate|variant|hierarchy|messages|response|responses|recovery|course|analytics|component|text|copy",
    "if|when|whenever|unless|case|until * * fails|fail|crashes|panics|hangs|dies|errors|times|failed|throws $",
    "^ if|unless * * fails|crashes|panics|hangs|dies|errors|times|failed|throws",
    "should|must|shouldnt|never|cannot|wont|doesnt|dont|not|without|longer|stopped|of \
     crash|crashes|crashing|panics|panicking|failing|fails|hangs|hanging|throws|throwing",
    "throw|raise|return|show|log|add|display|emit|print|report|catch|handle|wrap|create|define * *error|errors|*exception|stacktrace|traceback",
    "log|print|include|hide|strip|capture * stack trace",
    "so|sure|ensure|assert|that|verify [that] [it|the] * fails|throws|raises|returns|panics|returning",
    "a|the failing test|case first|for|that",
    "write|add a failing",
    "fails|failing fast|gracefully|closed|open|loudly",
    "no|zero|without [more|any] *error|errors|*exception|crash|crashes",
    "*error|errors|*exception|crash|crashes|segfault|leak [is|are|has|have] gone|fixed|resolved|disappeared|went|stopped",
    "that|this|it|you fixed|solved|resolved the * *error|errors|*exception|crash|segfault|leak",
    "with [a|an] clear|helpful|descriptive|custom|proper|friendly|better|typed|nice *error|errors|*exception",
    "typo|spelling|grammar|lint|linting error|errors",
    "handle|handles|catch|simulate|mock [the|a] connection|permission|access refused|reset|denied",
    "*error message|messages|field|path|case|cases|format|object|log|logs|string|value|code|budget",
];

pub const FIXED: Phrases = &[
    "that|it|this|you fixed|solved|resolved|did it|the|things",
    "^ [that|it|this] worked",
    "^ [that|it|this|everything|all] works $",
    "works|working|passes|pass|passing|builds|compiles|runs|green|fixed|good|loads [fine|great|perfectly] now|again",
    "now it|its|everything works|working|passes|builds|compiles|runs",
    "works|worked perfectly|great|fine|like",
    "^ [its|thats|problem|issue|bug|all] fixed|solved|resolved|sorted $",
    "^ its working",
    "that was it|the",
    "did the trick",
    "*error|errors|*exception|crash|crashes|segfault|leak|bug|problem|issue [is|are|has|have] gone|fixed|resolved|disappeared|went",
    "no more *error|errors|crash|crashes",
    "no longer crashes|fails|hangs|crashing|failing",
    "all green",
];

pub const NOT_FIXED: Phrases = &[
    "not|isnt|arent|never|nothing|doesnt|didnt|stopped * working|works|worked|fixed|solved|passing|green|gone|resolved",
    "still|if|whether|until|once|sure|hope|hopefully|almost|but",
];
