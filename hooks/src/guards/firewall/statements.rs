//! Finds the statement that loses data in the text given to a database client.

mod nosql;
mod sql;
#[cfg(test)]
mod tests;
mod tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sql,
    Mongo,
    Redis,
    Cypher,
}

/// A phrase for the first statement that loses data, such as "drops the table users".
pub fn destructive(dialect: Dialect, text: &str) -> Option<String> {
    let text = text.trim_start_matches('\u{feff}');
    let phrase = match dialect {
        Dialect::Sql => sql::loss(text),
        Dialect::Mongo => nosql::mongo(text),
        Dialect::Redis => nosql::redis(text),
        Dialect::Cypher => nosql::cypher(text),
    }?;
    Some(tenter::text::excerpt(&phrase.replace(tenter::shell::unknown::is_unknown, "…"), 120))
}

/// The files that an SQL client is told to read: `\i`, `.read`, `source`, `@` and the like.
pub fn included_files(text: &str) -> Vec<String> {
    let tokens = tokens::tokenize(text.trim_start_matches('\u{feff}'), tokens::STANDARD);
    let commands = tokens.iter().filter(|token| token.kind == tokens::Kind::ClientCommand);
    let files = commands.filter_map(|command| {
        if command.text.starts_with('@') {
            // SQL*Plus supplies the extension, and what follows the name are arguments.
            let file = command.text.trim_start_matches('@').split_whitespace().next()?;
            let has_extension = std::path::Path::new(file).extension().is_some();
            return Some(if has_extension { file.to_owned() } else { format!("{file}.sql") });
        }
        let (name, rest) = command.text.split_once([' ', '\t'])?;
        let includes =
            r"\i \ir \include \include_relative \. \source .read source !source !load !run";
        includes.split(' ').find(|known| known.eq_ignore_ascii_case(name))?;
        Some(rest.trim().trim_matches(['\'', '"']).to_owned())
    });
    files.filter(|file| !file.is_empty()).collect()
}
