mod library;

use tenter::prelude::*;

use super::keyword::{self, Phrases, Rule, When, nudge_settings};

hook! {
    /// Steers UI work to the component library that the project already uses.
    ///
    /// It needs shadcn's `components.json`, between the working directory and the repository's root
    /// or in a workspace package. A prompt to build a dialog, a dropdown or the like then gets a
    /// note that lists up to 15 installed components, and says to reuse one or add one before
    /// writing a primitive. In `text`, `{installed}` is filled in.
    name: "shadcn-nudge",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Add a confirmation dialog to the delete button."}"#,
    run: check,
}

nudge_settings!("shadcn-nudge", cooldown = 10, {});

const MAX_LISTED: usize = 15;

const BUILDING: Phrases = &[
    "^ add|build|create|make|implement|design|scaffold|put|insert|include|wire|throw|whip|code|write|\
     give|replace|swap|convert|turn|wrap|use|show|display|render|redo|rebuild|redesign|drop|stick|slap|\
     open|pop|split|move|group|set|hook|introduce|adding|building|creating|making|generate|change",
    "need|needs|want|wants|like|have|get|use a|an|some",
    "i|we need|want",
    "should be|have|open|show|get|use|become a|an",
    "how do|can|would|should i|we add|build|create|make",
    "a|an new",
    "^ do|prototype|mock a|an|up",
];

const COMPONENTS: Phrases = &[
    "dialog|dialogs|modal|modals|dropdown|dropdowns|popover|popovers|popup|tooltip|tooltips|accordion|\
     accordions|combobox|datepicker|carousel|toast|toasts|snackbar|drawer|sidebar|navbar|menubar|\
     breadcrumb|breadcrumbs|checkbox|checkboxes|slider|textarea|avatar|avatars|badge|badges|button|\
     buttons|card|cards|tabs|tabbed|form|datatable|collapsible|stepper|spinner|multiselect|menu|typeahead",
    "drop down",
    "combo box",
    "data|sortable|filterable|paginated|responsive table|tables|grid",
    "table component|view|ui",
    "table * * sorting|sortable|pagination|filters|filtering",
    "date|time|range|color|colour picker",
    "command palette",
    "radio group|groups",
    "toggle switch|group",
    "a|an [mode|theme|dark] [mode] toggle|switch for|to|in|on|that",
    "progress bar|indicator",
    "loading skeleton|skeletons",
    "skeleton loader|loaders|loading|placeholder|placeholders|state",
    "select box|input|field|component|menu",
    "a [multi|searchable] select for|to|with",
    "text|search|otp|password|email input|inputs|box|bar",
    "side|bottom|over|out sheet|panel",
    "alert banner|component|box",
    "pagination controls|component|bar",
    "calendar component|view|widget|picker",
    "tab bar|switcher|navigation",
    "a|an sheet|input|alert|calendar|skeleton|separator|picker|select|switch|toggle that|for|with|to|on|in|where|so",
    "pagination under|below|at|ui|buttons",
    "table showing|listing|displaying",
];

const OTHER_SENSES: Phrases = &[
    "credit|debit|graphics|sd|sim|network|gift|trello|jira|wild|model|test card|cards",
    "card number|numbers|payment|payments|details",
    "browser|chrome|open|use|with|to|of|convert tabs instead|to|for|not|in|with",
    "tabs * spaces",
    "spaces * tabs",
    "normal|canonical|short|long|the|any|some|closed form of",
    "normal|canonical|short|long|closed|multipart form",
    "form data|encoded|urlencoded|feed",
    "ci|coverage|build|readme|npm|license|shields badge|badges",
    "badge|badges * readme",
    "avatar|badge|card|menu|form url|urls|column|upload|count|query|model|service|api|id",
    "sentry|log breadcrumb|breadcrumbs",
    "form validation|submission|handler|state|submit|schema",
    "button|buttons|dialog|modal|card|menu|tooltip text|label|color|colour|copy|styles|title|handler|wording",
    "make|change|move|use|open|set|show the|this|that [submit|save|login|cancel|delete] button|form|card|menu|sidebar|navbar|modal|dialog",
];

/// Work on a component that is there already, or on no screen at all.
const NOT_BUILDING: Phrases = &[
    "add|write|create * test|tests for|to|that|covering",
    "make sure",
    "cli|terminal|tui|migration|sql|postgres|tkinter|swiftui",
    "script|flag|argument|endpoint|spreadsheet|workflow|git",
];

const RULES: &[Rule] = &[Rule {
    id: "component",
    when: &[When::Both(BUILDING, COMPONENTS)],
    not_counting: OTHER_SENSES,
    unless: NOT_BUILDING,
    text: "This project uses shadcn/ui. Installed: {installed}. Before you write a primitive of your \
        own, reuse an installed component, or add one with the shadcn CLI or, if they are connected, \
        its MCP tools.",
    ..Rule::ALWAYS
}];

fn check(ctx: &Context) -> Result<Verdict> {
    keyword::run(ctx, ctx.settings::<Settings>().tuning(), RULES, |nudge, rule| {
        let Some(mut names) = library::installed(ctx) else { return Ok(Verdict::PASS) };
        // Those that the prompt speaks of must not be the ones cut off.
        names.sort_by_cached_key(|name| !nudge.prompt.request().has(&[format!("{name}*")]));
        let installed = match names.len().checked_sub(MAX_LISTED) {
            _ if names.is_empty() => "none found".into(),
            None | Some(0) => names.join(", "),
            Some(more) => format!("{} and {more} more", names[..MAX_LISTED].join(", ")),
        };
        nudge.say_with(rule, &[("{installed}", &installed)])
    })
}
