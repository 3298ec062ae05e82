//! The outside services that source code calls.

use std::collections::BTreeSet;
use std::path::Path;

use tenter::files;
use tenter::shell::is_among;
use tenter::web::Url;

use super::catalogue::Catalogue;

/// What may come just before an address that is requested.
const CALLS: &str = "fetch get post put patch delete head request urlopen axios got ky curl wget websocket eventsource \
    newrequest newrequestwithcontext getasync postasync getstringasync getfromjsonasync getforobject useswr ajax getjson";
const BASE_NAMES: &[&str] = &[
    "baseurl",
    "baseuri",
    "baseaddress",
    "apiurl",
    "apibase",
    "apiroot",
    "apihost",
    "endpoint",
    "webhook",
    "prefixurl",
];
const NAMESPACES: &str = "w3.org json-schema.org schema.org purl.org xmlsoap.org openxmlformats.org schemas.microsoft.com \
    schemas.android.com schemastore.org apache.org";

/// The services that the added lines of `text` use. `is_added` is given a line's number.
pub fn services(
    file: &Path,
    text: &str,
    is_added: impl Fn(usize) -> bool,
    catalogue: &Catalogue,
) -> BTreeSet<String> {
    let (extension, mut found) = (files::extension(file), BTreeSet::new());
    let (mut previous, mut is_in_imports) = ("", false);
    for (index, line) in code_lines(text, &extension).enumerate() {
        is_in_imports = line == "import (" || is_in_imports && line != ")";
        if (is_in_imports || may_use(line)) && is_added(index + 1) {
            let modules = imports(line, is_in_imports, &extension);
            found.extend(modules.iter().filter_map(|it| catalogue.by_import(it)).map(String::from));
            found.extend(addresses(line).filter_map(|(at, url)| {
                let is_namespace = NAMESPACES.split_whitespace().any(|it| url.is_within(it));
                let other = || {
                    (!is_namespace
                        && ["http://", "https://", "ws://", "wss://"]
                            .iter()
                            .any(|it| line[at..].starts_with(it))
                        && is_requested(previous, &line[..at]))
                    .then(|| catalogue.or_host(&url))?
                };
                // Google's scopes are written as addresses, and never requested.
                catalogue
                    .by_url(&url)
                    .filter(|_| !url.path.starts_with("/auth/") && !is_link(&line[..at]))
                    .map(String::from)
                    .or_else(other)
            }));
        }
        previous = line;
    }
    found
}

/// A quick test that most lines fail. Without a quote or a scheme, only an import can name a service.
fn may_use(line: &str) -> bool {
    let opening = line.trim_start_matches([' ', ',', ';']);
    line.bytes().any(|byte| matches!(byte, b'"' | b'\'' | b'`' | b'/'))
        || ["from", "import", "use", "using"].iter().any(|word| opening.starts_with(word))
}

/// Each line without its comment. One that is all comment is empty.
fn code_lines<'a>(text: &'a str, extension: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let has_hashes = is_among("py pyi rb sh bash zsh pl r ex exs ps1 jl", extension);
    let mark = if has_hashes {
        "#"
    } else if is_among("sql lua hs", extension) {
        "--"
    } else {
        "//"
    };
    let pairs = if has_hashes {
        [("\"\"\"", "\"\"\""), ("'''", "'''")]
    } else {
        [("/*", "*/"), ("<!--", "-->")]
    };
    let mut closer = None;
    text.lines().map(str::trim).map(move |line| {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            return "";
        }
        let mut quote = None;
        // Only these can open a comment or a string.
        for (at, c) in line
            .char_indices()
            .filter(|(_, c)| matches!(c, '#' | '-' | '/' | '<' | '"' | '\'' | '`'))
        {
            let rest = &line[at..];
            if quote.is_none()
                && let Some((open, end)) = pairs.iter().find(|(open, _)| rest.starts_with(open))
            {
                closer = Some(*end).filter(|end| !rest[open.len()..].contains(end));
                return &line[..at];
            } else if quote.is_none() && rest.starts_with(mark) && !line[..at].ends_with([':', '$'])
            {
                return &line[..at];
            } else if matches!(c, '"' | '\'' | '`') && !line[..at].ends_with('\\') {
                quote = if quote == Some(c) { None } else { quote.or(Some(c)) };
            }
        }
        line
    })
}

fn imports(line: &str, is_in_list: bool, extension: &str) -> Vec<String> {
    let quoted = |text: &str| text.split(['"', '\'']).nth(1).map(String::from);
    let words: Vec<_> = line.split([' ', ',', ';']).filter(|it| !it.is_empty()).take(20).collect();
    match words[..] {
        ["import", "type", ..] => Vec::new(),
        ["from", module, "import", name, ..] => vec![format!("{module}.{name}")],
        ["import" | "use" | "using", ref names @ ..]
            if !line.contains(['"', '\'', '=']) && !is_among("js jsx ts tsx mjs", extension) =>
        {
            names.iter().take_while(|it| **it != "as").map(|it| it.replace('\\', "/")).collect()
        }
        ["import" | "export" | "}" | "require", ..]
            if words[0] == "import" || words[0] == "require" || line.contains(" from ") =>
        {
            Vec::from_iter(quoted(line))
        }
        _ if is_in_list => Vec::from_iter(quoted(line)),
        _ => ["require(", "import("]
            .iter()
            .filter_map(|call| quoted(line.split_once(call)?.1))
            .collect(),
    }
}

/// What has a scheme or fills a string by itself, and where it starts.
fn addresses(line: &str) -> impl Iterator<Item = (usize, Url)> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`()<>,".contains(c);
    line.split(is_gap).filter(|word| word.contains('.')).filter_map(move |word| {
        let at = word.as_ptr().addr() - line.as_ptr().addr();
        let is_string = line[..at].ends_with(['"', '\'', '`'])
            && line[at + word.len()..].starts_with(['"', '\'', '`']);
        let start = word.find("http").filter(|_| word.contains("://")).unwrap_or(0);
        let address = word[start..].split(['$', '{']).next()?;
        (is_string || word.contains("://")).then(|| Some((at + start, Url::parse(address)?)))?
    })
}

/// Whether the code before an address passes it to a request or makes it a base URL.
fn is_requested(previous: &str, before: &str) -> bool {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
    let is_continued = before.len() < 3 && previous.ends_with(['(', '=', ':', ',', '\\']);
    let lead = format!("{} {before}", if is_continued { previous } else { "" }).to_lowercase();
    let words = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|it| it.len() > 1)
            .map(|it| it.replace('_', ""))
            .collect::<Vec<_>>()
    };
    let (start, arguments) = lead.rsplit_once('(').unwrap_or_default();
    // After a key, what `get` is given is a default value.
    let callee = words(start.split('<').next().unwrap_or(start))
        .pop()
        .filter(|it| !(arguments.contains(')') || it == "get" && arguments.contains(',')));
    let is_base = |name: &String| BASE_NAMES.iter().any(|it| name.contains(it));
    !is_link(before)
        && (callee.is_some_and(|it| is_among(CALLS, &it))
            || words(&lead).iter().any(|it| is_among("curl wget", it))
            || words(&lead).iter().rev().take(4).any(is_base))
}

/// Whether the code before an address makes it one for a person to follow, in markup or a message.
fn is_link(before: &str) -> bool {
    let attribute = before.trim_end_matches(['"', '\'', '`', '{']);
    let last = before.strip_suffix(' ').and_then(|it| it.rsplit([' ', '"', '\'', '`', '(']).next());
    attribute.ends_with("href=")
        || attribute.ends_with(" src=")
        || last.is_some_and(|it| is_among("see at from visit to on in", &it.to_lowercase()))
}
