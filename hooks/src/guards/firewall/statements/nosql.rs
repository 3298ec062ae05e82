//! MongoDB's shell, Redis and Cypher.

use super::tokens::{Kind, SCRIPT, Token, starts, tokenize};

pub fn mongo(text: &str) -> Option<String> {
    let tokens = tokenize(text, SCRIPT);
    (1..tokens.len()).find_map(|at| {
        let [dot, method, open, args @ ..] = &tokens[at..] else { return None };
        (dot.is(".") && open.is("(")).then_some(())?;
        let collection = match &tokens[..at] {
            [.., name, close] if close.is(") ]") && matches!(name.kind, Kind::Quoted(_)) => {
                name.text
            }
            [.., db, dot, name] if db.is("db )") && dot.is(".") => name.text,
            _ => "",
        };
        let collection = if collection.is_empty() {
            "a collection".into()
        } else {
            format!("the collection {collection}")
        };
        let unfiltered = starts(args, &["{", "}"]) || starts(args, &[")"]);
        let just_one = starts(args, &["{", "}", ","])
            && args[3..].iter().take(4).any(|token| token.is("true 1"));
        match (method.text, args) {
            ("dropDatabase", _) => Some("drops the database".into()),
            ("drop", _) => Some(format!("drops {collection}")),
            ("dropCollection", _) => Some("drops a collection".into()),
            ("deleteMany", _) if unfiltered => {
                Some(format!("deletes every document of {collection}"))
            }
            ("remove", _) if starts(args, &["{", "}"]) && !just_one => {
                Some(format!("deletes every document of {collection}"))
            }
            ("updateMany", _) if unfiltered => {
                Some(format!("overwrites every document of {collection}"))
            }
            ("runCommand" | "adminCommand", [_, command, ..]) => match command.text {
                "dropDatabase" => Some("drops the database".into()),
                "drop" => Some("drops a collection".into()),
                _ => None,
            },
            _ => None,
        }
    })
}

/// One command to a line.
pub fn redis(text: &str) -> Option<String> {
    text.lines().find_map(|line| {
        let line = line.to_ascii_lowercase();
        let mut words = line
            .split(|c: char| c.is_whitespace() || "'\"\\(),;".contains(c))
            .filter(|word| !word.is_empty());
        let command = match words.next()? {
            "eval" => words
                .skip_while(|word| !word.ends_with("call"))
                .find(|word| word.starts_with("flush"))?,
            command => command,
        };
        match command {
            "flushall" => Some("deletes every key of every database".into()),
            "flushdb" => Some("deletes every key of the database".into()),
            _ => None,
        }
    })
}

pub fn cypher(text: &str) -> Option<String> {
    tokenize(text, SCRIPT).split(|token| token.is(";")).find_map(|query| {
        if starts(query, &["drop", "database"])
            || starts(query, &["create", "or", "replace", "database"])
        {
            let name = query.iter().skip_while(|token| !token.is("database")).nth(1)?;
            return Some(format!("drops the database {}", name.text));
        }
        let before = &query[..query.iter().position(|token| token.is("delete"))?];
        // A brace holds properties to match, unless it opens a subquery.
        let narrows =
            |pair: &[Token]| pair[1].is("where limit") || pair[1].is("{") && !pair[0].is("call )");
        let sweeps = !starts(query, &["explain"])
            && before.iter().any(|token| token.is("match"))
            && !before.windows(2).any(narrows);
        sweeps.then(|| match before.windows(2).find(|pair| pair[0].is(":")) {
            Some(label) => format!("deletes every match of :{}", label[1].text),
            None => "deletes everything in the graph".into(),
        })
    })
}
