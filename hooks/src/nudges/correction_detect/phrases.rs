//! How people say that a reply was wrong.

use crate::nudges::keyword::Phrases;

pub const REJECTIONS: Phrases = &[
    "wrong|incorrect $",
    "wrong [again] file|files|one|branch|function|folder|directory|dir|place|approach|answer|repo|way|\
     method|class|component|table|endpoint|test|version|package|module|thing|direction|line $",
    "wrong again",
    "no no",
    "stop $",
    "thats|its|this|that|theyre|those [is|was|are] [still|just|all|completely|totally|simply|plain] \
     [the] wrong|incorrect|backwards|false|nonsense|worse|mistaken",
    "thats|that [is|was] [still|really|just] not|isnt|wasnt",
    "thats the opposite",
    "this|it|its [is] [still] not|isnt|wasnt [at] [all] [quite|really|exactly] what|right|correct|it|how",
    "not what|how|where i|we",
    "not quite|that|those|there|right|correct|exactly $",
    "not quite what|right",
    "not like that|this",
    "not that|this one|file|way|function",
    "you|youve|u [have] [just|also|still|completely|totally|clearly|already|accidentally] missed|forgot|\
     forgotten|broke|broken|ignored|misunderstood|misread|skipped|overlooked|overwrote|messed|\
     screwed|hallucinated|invented|misspelled|reintroduced|didnt|havent|never|werent|shouldnt",
    "you [still] did|have|were|should not",
    "you left out|off",
    "you made * up",
    "you * * the wrong",
    "you got * wrong|backwards",
    "you|youve [just] deleted|removed|dropped|reverted|wiped|clobbered my",
    "youre|you [are] [still] wrong|mistaken|ignoring|missing|overcomplicating|overthinking|hallucinating|guessing",
    "youre|you [are] not listening|following|supposed|reading",
    "you were supposed|meant to",
    "you keep",
    "why did|would you [just] delete|remove|change|touch|revert|rewrite|drop|ignore|skip|edit|modify|overwrite|do",
    "why are you [still] editing|changing|touching|using|rewriting|deleting",
    "i didnt|never ask|asked|say|said|tell|told|want|mean",
    "i did not ask|say|tell|want|mean",
    "undo|revert that $",
    "dont do that",
    "who told|asked you",
    "stop changing|adding|editing|touching|doing|rewriting|guessing|making|apologizing|apologising|ignoring",
    "not the|that|this * $ the|i|use|but",
    "you did it again",
    "you just * * again $",
    "thats [still] the old|other|opposite",
    "thats [way] off",
    "this is [all] backwards",
    "you [just] changed|edited|touched|renamed|added|deleted|removed * * * i didnt|never|told|said",
];

pub const BARE_NO: Phrases = &[
    "no|nope|nah|noo|nooo|noooo $",
    "hmm|um|uh|ugh|wait|actually|sorry|well no|nope $",
    "no|nope|nah i|not|dont|thats|the|use|you|it|its|we|just|put|keep|do",
];

/// What follows a "no" that rejects nothing.
pub const CONTENT: Phrases = &[
    "^ no|nope|nah thanks|thank|thx|worries|problem|need|rush",
    "thats|its|that [is] fine|ok|okay|all|good|everything|enough|great|perfect",
    "looks|all|im|were good|fine|great|set|done",
    "nothing else|more",
    "not now|yet|needed|necessary",
    "go ahead",
    "youre|you [are|were] right",
    "never mind",
];

pub const NO_FAULT: Phrases = &[
    "not|isnt|wasnt [a|an|too|so|that|very|really|half] [big] problem|bad|issue|deal|urgent|important|\
     needed|necessary|priority|blocker|concern|surprising|your|ideal",
    "you didnt|never have|need to",
    "you shouldnt need|have to",
    "you never know",
    "can|could|will you keep",
    "as|like i said $ thanks",
    "i said id|ill|wed",
];

/// A reply that ends so has asked something, with or without a question mark.
pub const OFFERS: Phrases = &["let me know", "if you want|like|prefer", "if youd", "say the word"];

pub const RESTATED: Phrases = &[
    "^ i [already|just|clearly|literally|specifically|explicitly] said|meant",
    "i|ive [have] [already|just|clearly|literally|specifically|explicitly] told|asked you",
    "^ i [already|just|clearly|literally|specifically|explicitly|only] asked for|to",
    "^ i wanted * * not",
    "as|like i [already] said|asked|told",
    "not what i [had] asked|meant|wanted|said|want|need|requested|in",
    "what i [actually] meant|asked was|is",
    "i didnt|never ask|asked|say|said|tell|told",
    "how many times do|have|must i",
    "for the second|third|fourth|last|hundredth time $",
    "^ again $ dont|do|use|no|only|i|stop|not|never|please",
    "^ read|reread|re-read [again] my|what * again|said|wrote|asked|message|request",
    "^ you [still] missed|forgot|ignored|misunderstood|broke|didnt|havent",
    "^ thats|that [is] wrong|incorrect",
    "^ thats not right|correct|it|true",
    "^ i wanted it|them|this|that|a|an|the|you",
    "i told you",
];

pub const FAILED_FIX: Phrases = &[
    "still [is|its] broken|failing|fails|fail|crashing|crashes|erroring|errors|wrong|happening|\
     happens|hangs|hanging|throws|throwing|red|occurs|panics|segfaults|leaking|leaks|flaky|blank|\
     missing|off|stuck|undefined|null|404|404s|500|500s|timing|times|breaks|complains|complaining",
    "still doesnt|dont|not|isnt|wont|cant|no|nothing",
    "still does|is not",
    "still [the] same|there",
    "still get|getting|got|see|seeing|shows|showing|gives|giving|says|returns|returning",
    "^ [exact|exactly] [the] same error|problem|issue|result|failure|crash|thing|bug|exception $",
    "^ same error|problem|issue|result|failure|crash|thing|bug as|again|after",
    "get|getting|got the [exact] same error|problem|issue|failure|crash",
    "^ [that|it|this] didnt work|help|fix|solve|change|do",
    "^ that|it|this did not|nothing",
    "^ that doesnt work|help|fix|solve|compile",
    "^ [it] doesnt work $",
    "your|that|the fix|change|patch|changes|solution|edit|suggestion didnt|doesnt|broke|breaks|failed|isnt",
    "your|that|the fix|change|patch did|does not|nothing",
    "^ that broke",
    "made it|things [even] worse",
    "^ nothing [has] changed $",
    "^ no luck|dice|change|difference|joy|good $",
    "^ [its] not fixed",
    "error|bug|problem|issue|crash persists|remains",
    "error|bug|problem|issue|crash is back",
    "^ now its|it [is] [even] worse|broken",
    "^ [its|it|tests] [is|are] broke|broken|failed|failing again $",
    "made|makes no difference",
    "didnt change anything|a",
    "^ [it] broke|crashed|failed again",
    "^ now * * doesnt|wont|isnt * at all",
];

pub const STILL_FINE: Phrases = &[
    "still not|dont|no|cant sure|know|decided|idea|decide|need|have",
    "if|whether|sure|that|while|when|should|will|can|must|may * * still",
    "still getting used|started",
    "what|whats|anything|which * still",
];

pub const LENGTH: Phrases = &[
    "too long|verbose|wordy|lengthy|detailed",
    "too much text|detail|details|information|info|explanation|reading|waffle|fluff",
    "too many words|details",
    "wall|walls of text",
    "^ [much|way] shorter $",
    "^ shorter please|pls|answer|answers|replies|version",
    "^ be|keep [it] [more] concise|brief|briefer|succinct|terse",
    "less verbose|wordy|text|words|fluff|waffle|rambling",
    "fewer words",
    "get to the point",
    "stop rambling|waffling|overexplaining|explaining",
    "cut the fluff|waffle|preamble",
    "not|aint reading all",
    "dont need an|the|a [whole] essay|novel|lecture",
    "didnt read",
];

pub const LONG_THINGS: Phrases = &[
    "take|takes|taking|took|wait|waits|run|runs|running|for|lives|hangs [way|far|much] too long",
    "function|method|file|line|lines|name|names|title|string|timeout|query|url|path|class|label|input|\
     password|test|tests|log|logs|logging|logger|output|build|token|value|field|message|delay|list|\
     header|text|description|filename|readme|component|animation [is|are|gets|was] [way|far|a] [bit] too",
    "if|when|whether * * too",
    "log|logs|logging|logger|output|build|code less verbose",
];

pub const JARGON: Phrases = &[
    "jargon|buzzwords|gibberish|technobabble",
    "too technical|abstract|academic",
    "^ [in] plain|simple|normal english|words|language|terms [please|pls] $",
    "that|it|again in plain|simple|simpler|normal|laymans english|words|language|terms",
    "^ simpler [please|pls] $",
    "^ [in] english please|pls",
    "speak|talk [plain] english|plainly|normally",
    "like a [normal] human|person $",
    "dumb it|that down",
    "you lost me",
    "over my head",
    "dont|didnt|cant understand|follow|get [a] [word] [of] [any] [of] [what] you|your",
    "dont|didnt|cant understand|follow a|any [word] of that|this",
    "no idea what you|youre|that|any",
    "so|too many acronyms|abbreviations",
    "what does [any] [of] that even mean",
    "^ eli5 $",
];
