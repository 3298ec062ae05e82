//! The phrases of a prompt that only tells the model to carry on.

pub const GO_AHEADS: &[&str] = &[
    "continue|contine|contiue|countinue|continu|cont|proceed|next|retry|resume|onward|onwards|\
     again|more|another|go|rerun",
    "keep [on] going|working|moving|trying|rolling|chugging|pushing",
    "keep at it",
    "keep it up|going|coming|moving",
    "keep em|them coming",
    "carry|move|moving|press|push|crack on|along|ahead|forward",
    "go on|ahead",
    "go for it",
    "do it|that|so",
    "do the rest",
    "try|run [it|that] again",
    "one more [time|try]",
    "finish [it] [up|off] $",
    "dont stop",
    "pick [it] [back] up where you|we left off",
    "keep on $",
    "ship it",
    "get on with it",
];

/// What may stand beside one.
pub const COURTESY: &[&str] = &[
    "please|pls|plz|thanks|thx|ty|ok|okay|k|kk|yes|yeah|yep|yup|y|ya|sure|alright|right|great|good|\
     cool|nice|perfect|fine|awesome|now|then|and|just|so|lets|claude|lgtm|well|cheers|ah|oh|hmm",
    "thank you",
    "sounds|looks|all good|great|right|fine",
    "can|could|would you",
    "you can|may",
    "[on|onto|with|do|to] [to] [the] next [one|step|task|item|file|phase|part|batch]",
    "another one",
    "once more",
    "with it|that|this",
    "with the rest|plan|work",
    "[from] where you|we left off",
    "as planned",
    "working",
];
