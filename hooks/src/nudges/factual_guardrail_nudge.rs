use tenter::prelude::*;
use tenter::prose::{Prompt, Prose};

use super::keyword::{self, Nudge, Phrases, Rule, When, nudge_settings};

hook! {
    /// Discourages invented facts.
    ///
    /// A request to summarise, research, look up, fact-check or cite, or a question of fact, gets a
    /// note: support each claim with a source opened in this session, keep quotations exact, and
    /// say so when the answer is not known. Plain coding requests get none.
    name: "factual-guardrail-nudge",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Who wrote the first version of make, and when?"}"#,
    run: |ctx| keyword::run(ctx, ctx.settings::<Settings>().tuning(), RULES, Nudge::say),
}

nudge_settings!("factual-guardrail-nudge", cooldown = 3, {});

const SUMMARIES: Phrases = &[
    "^ summarise|summarize|summarising|summarizing|sumarize|recap|paraphrase",
    "^ sum [it|this|that|them] up $",
    "^ sum up what|this|that|these",
    "^ sum up the * article|paper|thread|discussion|post|findings|report|docs|rfc|points",
    "^ [a] [quick|short|brief] summary|tldr|tl;dr|rundown|synopsis|gist of|on|for|this|that",
    "give|write|get|need|want|make|have [me|us] a|an|the * summary|recap|tldr|synopsis|rundown|digest of|on|about",
    "give me a|the * summary|recap|tldr|synopsis|rundown|gist|highlights",
    "the gist of",
    "key|main takeaways|findings|arguments|conclusions",
    "key|main points of|from|in",
    "^ boil|condense|distill|distil * article|paper|thread|report|post|rfc|transcript",
    "^ write|draft|prepare|put [up|together] a|an * summary|recap|synopsis of|on|about",
    "summary|recap please|pls",
];

const RESEARCH: Phrases = &[
    "^ research|researching|google",
    "do|did|doing [some|a|the|your] [quick|little|more|bit] [of] research|digging|reading",
    "^ look|looking [it|this|that|them] up",
    "^ lookup what|who|when|whether|if|how|which",
    "^ read up on",
    "^ search|check|look|browse [on] [the] web|internet|online",
    "^ find out who|when|whether",
    "^ find out what|which|how|if * latest|official|current|people|others|license|licence|companies",
    "^ find|get|list|gather [me] * sources|papers|studies|articles|citations|benchmarks|statistics|stats|evidence on|about|for|that|comparing|showing|of",
    "any|there [good|published|recent|real] papers|studies|research|evidence|articles|benchmarks on|about|that|showing|comparing|for",
    "literature review|survey|search|overview|summary|on|about|say|says",
    "is|are this|that|these|the claim|claims|statement|quote|statistic * accurate|true|correct|right|real",
    "state of the art",
    "prior art",
    "^ dig|look into how|what|whether * * handle|handles|do|does|use|uses and|for|report",
    "how [do] other|others|big|most [companies|teams|people|projects] handle|do|solve|approach",
];

const SOURCES: Phrases = &[
    "factcheck*|citation|citations",
    "fact check|checking|checked",
    "cite|citing",
    "check the|my|these|your facts",
    "with|include|provide|list|show|give [me] [your|some|the] [links] [to] sources $",
    "with references $",
    "your source|sources for|on",
    "your source|sources $",
    "a|any|the source|sources for|on that|this $",
    "a|any|the source|sources|reference for|on that|this|the claim|number|figure|statistic|quote",
    "^ sources|source please $",
    "back that|this|it up with",
    "verify|check|confirm|validate * claim|statistic|statistics|quote|quotation|facts",
    "verify|check|confirm * * is|are [actually|really|still] true|accurate",
    "^ quote [me] the|what|from",
    "exact quote|quotation|wording",
    "where did you read|hear",
    "where|whered [did] you get|find|read that|this|those",
    "need|want|find|get|give [me] [some|a] [reliable|primary|real|good] sources|references for the claim|claims|that|this",
    "link me to",
    "links|link to [the|your] sources|source $",
    "check|verify|confirm * * against|in|with the official",
    "check|verify|confirm that|this|those number|numbers|figure|figures|date|dates",
    "dont make anything|things|stuff up",
];

const QUESTIONS: Phrases = &[
    "who [originally|first|actually] wrote|invented|created|designed|founded|authored|coined|said|\
     discovered|developed|proposed|maintains|acquired|came|popularized|popularised|won",
    "^ who|whos [is|was|are|were] the * author|authors|creator|creators|founder|ceo|maintainer|maintainers|inventor",
    "^ who|whos [is] behind",
    "^ who made|built|owns|started",
    "^ when did|was|were",
    "^ when does|is|will * * eol|released|release|expire|end",
    "when * * was|were [first] released|introduced|invented|founded|published|deprecated|standardized",
    "^ [in] what|which year",
    "is it|that|this [actually|really|still|even] true",
    "is that|this [actually|really|still] accurate",
    "is it [really] the case that",
    "true or false",
    "^ according to",
    "i|ive heard|read that|somewhere",
    "what does|do|did * * say|says about|on|regarding",
    "what does|do|did * * rfc|spec|standard|docs|documentation|paper|study|law|license|research * say|recommend|require",
    "what the * rfc|spec|standard|docs|documentation|paper|study|law|research * say|says",
    "what|whats [is|was] the history|origin|origins|etymology|population|capital of|behind",
    "tell me [about] the history|origin|origins of",
    "what|whats|which [is] the latest|newest|current [stable|lts] version|release|lts of",
    "what|which [the] [node|python|rust|java|go] version|release * introduced|added|removed|dropped|deprecated|stabilized",
    "^ in what|which version|release",
    "^ what|which license|licence is|does",
    "^ how many people|users|companies|developers|downloads|stars * use|uses|does|have|has",
    "market share",
    "^ where does|did the name|term|word|phrase|quote",
    "^ what does * stand for",
];

/// These are statements or instructions when they are not asked.
const IF_ASKED: Phrases = &[
    "according to",
    "^ is|are|was|has * * [still] maintained|deprecated|discontinued|abandoned|eol|acquired",
    "^ did * * really|actually say|write|invent|buy|drop|remove|switch|rewrite|move",
    "^ source|sources $",
];

/// A request for one of these, with one of the documents below, is a request for a summary.
const DIGESTS: Phrases = &[
    "summary|overview|gist|rundown|takeaways|highlights|tldr|digest|condense|distill|skim",
    "short|condensed version",
    "main|key point|points|idea|ideas",
    "^ what|whats * * * about $",
    "what * * say|says|claim|claims|argue|argues|conclude|concludes",
];

const DOCUMENTS: Phrases = &[
    "article|articles|paper|papers|rfc|pep|whitepaper|thread|transcript|postmortem|announcement|essay|\
     chapter|talk|study|pdf|spec|book",
    "blog post",
    "meeting|release notes",
    "incident|annual|research report",
];

const QUESTION_WORDS: Phrases = &[
    "^ what|whats|which|who|whos|when|where|why|how|is|are|was|were|did|does|do|has|have",
    "^ tell me|us",
    "^ remind me",
    "^ curious|wondering",
];

/// What makes a question one about the world.
const WORLD: Phrases = &[
    "originally|official|officially|invent*|founded|founder|coined|announce*|acquir*|history|historically|\
     company|companies|licensed|license|licence|gdpr|hipaa|law|legal|legally|rfc|cve|popular|popularity|\
     adoption|percentage|statistics|studies|eol|lts|standardi*|decade|released|famous|inventor|creator",
    "been a standard|around",
    "end of life",
    "actually|really|ever say|said|faster|slower|true|happen",
    "named after",
    "come|came out",
    "how old",
];

/// What makes it one about the work at hand.
const AT_HAND: Phrases = &[
    "our|we|my|here|us|should|repo|branch|commit|function|file|lock|memory|git|field|table|page|add",
];

fn asks_about_the_world(prompt: &Prompt) -> bool {
    let asks = |it: Prose| it.opens_with(QUESTION_WORDS) && it.has(WORLD) && !it.has(AT_HAND);
    prompt.request().has(WORLD)
        && prompt.request().sentences().any(|it| asks(it.after("so|and|btw|hey|also|ok")))
}

const OTHER_SENSES: Phrases = &[
    "look [it|them] up * * by|in|from [the|a|their|its|our] id|key|name|email|db|database|cache|map|\
     table|dict|index|redis|hashmap|registry|slug|token|session",
    "look up the|a|each|that [current] user|users|row|record|key|value|id|session|customer|order|entry",
    "jwt|jwts|token|tokens|oidc|aud|exp|sub|iss|role|scope|audience|issuer|insurance claim|claims",
    "citation|citations|cite field|fields|component|model|table|parser|style|format|button|tag|key|keys|list|count",
    "research page|folder|branch|tab|module|directory|notes|team|mode|agent",
    "google login|oauth|auth|sign|maps|analytics|cloud|fonts|sheets|drive|calendar|api|play|sso",
    "summarize|summarise function|method|endpoint|button|command|helper|step",
    "summary of * * cart|order|orders|totals",
    "summary|overview|digest|highlights field|column|page|card|section|component|endpoint|tab|property",
    "article|articles|book|thread|chapter|pdf|spec model|table|page|card|component|class|pool|file|list",
    "who created|wrote|owns * record|row|order|post|comment|ticket|item|document|account",
    "quote the * path|paths|variable|variables|string|strings|argument|arguments|values|identifiers|names|keys",
];

const RULES: &[Rule] = &[Rule {
    id: "facts",
    when: &[
        When::Anywhere(SUMMARIES),
        When::Anywhere(RESEARCH),
        When::Anywhere(SOURCES),
        When::Anywhere(QUESTIONS),
        When::Asked(IF_ASKED),
        When::Both(DOCUMENTS, DIGESTS),
        When::Test(asks_about_the_world),
    ],
    not_counting: OTHER_SENSES,
    text: "This asks for facts. Support each claim with a source that you opened in this session, \
        or leave it out. Keep quotations exact. Where you do not know, say so.",
    ..Rule::ALWAYS
}];
