//! Prompts that ask how a screen compares with a reference. `ui-state-nudge` answers one with a
//! note, and `ui-state-gate` with a block.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::prose::Prompt;
use crate::session_state;

/// The session's latest visual comparison prompt, as `ui-state-nudge` stored it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    /// `None` until there has been one.
    pub armed: Option<Timestamp>,
    /// Its start, fit to quote.
    pub prompt: String,
}
session_state!(Comparison in "visual-comparison", version 1);

impl Comparison {
    pub fn asked_now(prompt: &Prompt) -> Self {
        Self { armed: Some(Timestamp::now()), prompt: prompt.excerpt(160) }
    }
}

const COMPARING: &[&str] = &[
    "match|matches|matched|matching|mismatch*|compar*|parity|audit|auditing|regress*|discrepanc*",
    "differ|differs|differences|deviat*|diverg*|drift*|inconsisten*|identical|faithful*",
    "different from|than|to|between|on|in|now",
    "difference between",
    "whats|anything|spot different|off",
    "same as|in|on|across",
    "is|are|be|stays|stay|visually [exactly|still] the same $",
    "side by side",
    "pixel perfect|for|by",
    "line|lines|lined up with|to|against",
    "consistent|aligned|agree|agrees with|across|between",
    "check|verify|diff|review|validate|qa|hold|eyeball * * against|vs|versus",
    "off|wrong * vs|versus|against|from|relative",
    "close|closer|closely|true * to the|our figma|design|designs|mock|mocks|mockup|mockups|comp",
    "follow|follows the|our figma|design|designs|mock|mocks|mockup|mockups|comp",
    "before and|vs after",
    "visual pass|check|diff|qa|review",
    "break|broke|change|changed * * visually",
    "how close",
    "isnt|not what the design|designer|mock|mockup|figma",
];

/// These compare by eye, so any part of a screen is subject enough.
const LOOKING: &[&str] = &[
    "look|looks|looking|looked|appear|appears|renders|rendering|rendered * wrong|off|different|\
     differently|weird|broken|odd|funny|strange|bad|worse|incorrect|incorrectly|wonky|messed|washed",
    "doesnt|dont|not|isnt|longer|didnt * look|looks|looking * right|correct|like|same",
    "look|looks|looking nothing|exactly|just|more like",
    "look|looks [exactly] the same|way",
    "look|looks like the|it|our * figma|design|designs|mock|mocks|mockup|screenshot|reference|did|does",
    "does|do * * look right|correct|ok|okay",
    "colors|colours|color|colour|spacing|padding|font|fonts|alignment|layout|theme|styling \
     is|are|seems|seem|feels [all|way|slightly|still|totally] off|wrong",
    "somethings|something [is|looks|seems] off|wrong|weird with|in|on|about",
];

const VISUAL: &[&str] = &[
    "theme|themes|theming|mockup*|figma|zeplin|screenshot*|screengrab*|wireframe*|visual|visually",
    "dark|light|night|contrast mode|modes|variant|version|scheme",
    "dark and|or|vs light",
    "light and|or|vs dark",
    "mock up|ups",
    "as|with|against|to|like the mock|mocks $",
    "designer",
    "styling|css|palette|typography|pixel|pixels|storybook|spacing|padding|colors|colours|fonts",
    "design|designer comp|comps|mock|mocks|reference|handoff|system|tokens",
    "reference|attached image|picture|png",
];

/// Subjects that are visual unless the talk is of data or code.
const OFTEN_VISUAL: &[&str] = &[
    "design|designs|redesign|page|pages|homepage|layout|layouts|screen|screens|ui|comp|comps|styles",
    "color|colour|font|margins|hero|navbar",
];

const PARTS: &[&str] = &[
    "button|buttons|header|footer|sidebar|nav|modal|dialog|card|cards|menu|dropdown|icon|icons|logo|\
     banner|dashboard|site|website|form|tooltip|toolbar|component|chart|mobile|safari|firefox|view",
];

const DATA: &[&str] = &[
    "api|endpoint|database|db|sql|query|schema|json|csv|count|counts|total|totals|number|numbers|\
     data|price|prices|id|ids|url|urls|route|routes|regex|password|passwords|checksum|hash|results|\
     performance|perf|latency|speed|memory|security|xss|seo|permissions|architecture|algorithm|\
     struct|class|interface|types|logic|search|filter|timestamp|date|dates|docs|readme|load|cache",
];

const OTHER_SENSES: &[&str] = &[
    "feature|api|test|data parity",
    "regression|regressions test|tests|testing|suite|model",
    "audit log|logs|trail|table|event|events|page",
    "npm|cargo|security|pip|dependency audit",
    "pattern|exact|fuzzy|partial|regex|prefix|no match|matches|matching",
    "match statement|arm|arms|expression|history",
    "a|an matching",
    "compare|comparison page|table|button|view|feature|screen|function|tool|chart",
    "api|system|database|schema|software|class|technical|protocol design|designs",
    "design doc|docs|document|pattern|patterns|decision|decisions|proposal|review|goals|options",
    "man|wiki|docs|doc|next|per|memory|last|first page|pages",
    "page size|fault|faults|table|cache|number|token|count|load|views|object|objects|param",
    "memory|struct|directory|folder|file|keyboard|disk|repo|project|package|data|module layout|layouts",
    "visual studio|basic|mode",
    "editor|terminal|vim|vscode|syntax|zsh|common|main|recurring theme|themes",
    "base64|zero|struct|byte|pkcs7|aes padding",
    "css selector|selectors|modules",
    "match|matches|matching the|their|users * system|os",
];

/// Whether the prompt has both a visual subject and a comparing intent.
pub fn is_comparison(prompt: &Prompt) -> bool {
    if !prompt.request().has(COMPARING) && !prompt.request().has(LOOKING) {
        return false;
    }
    let said = prompt.request().except(OTHER_SENSES);
    let is_about_looks = !said.has(DATA);
    let has_subject = said.has(VISUAL) || is_about_looks && said.has(OFTEN_VISUAL);
    said.has(COMPARING) && has_subject
        || said.has(LOOKING) && (has_subject || is_about_looks && said.has(PARTS))
}
